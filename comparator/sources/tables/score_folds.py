"""Which fold each row of a table of scores is of."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from comparator.errors import InputError
from comparator.evidence.guesses import Reading
from comparator.metrics.directions import is_cost, is_measure
from comparator.metrics.names import SUMMARIES, VALIDATION, words
from comparator.options import Options
from comparator.sources.fold_names import label_of, says_fold, squash
from comparator.sources.study_names import counts_rounds, names_a_stage
from comparator.sources.tables import time_columns, timing
from comparator.sources.tables.key_columns import find_column, fold_column, given_column, split_column
from comparator.sources.tables.mixtures import mixture
from comparator.sources.tables.score_values import as_scores, holds_lists
from comparator.sources.tables.table import Table, is_row_number
from comparator.text import counted, listing

ROW_NUMBER, ONE_FOLD = "row number", "one fold"  # columns that are added to rows which name no fold
_SUMMARIES = SUMMARIES | {"median", "std", "sd", "stdev", "stddev", "deviation", "se", "sem"}
_SUMMARIES |= {"var", "variance", "min", "max", "sum", "total", "oof", "all", "pooled"}
_PERIODS = {"year", "season", "month", "week", "period", "window"}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan"
_LIST = re.compile(rf"(?:array\()?[\[(][\s,]*(?:(?:{_NUMBER})[\s,]+)+(?:{_NUMBER})[\s,]*[\])]\)?")
_NUMPY_SCALAR = re.compile(r"np\.float\d+\(([^)]*)\)")
_MOST_UNNAMED_FOLDS = 200


def names_its_folds(table: Table, options: Options) -> bool:
    return bool(
        table.has_a_column_a_fold
        or table.known.rows_are_folds
        or fold_column(table, options)
        or find_column(table, "seed", options)
    )


def by_window(table: Table, options: Options) -> Table | None:
    """The table of a backtest, with a score for each cutoff or date. Those are its folds, unless it numbers them."""
    if options.turned_off("time") or (options.design and options.design.kind != "time"):
        return None
    cutoff = time_columns.cutoff_column(table, options)
    if fold_column(table, options):
        return table if cutoff else None
    dated = time_columns.dated_columns(table)
    name = (
        cutoff or given_column(table, "time", options) or next((n for n in dated if squash(n) in ("date", "ds")), None)
    )
    period = next((each for each in table.columns if _counts_periods(table, each)), None)
    if not (name := name or period) or names_its_folds(table, options):
        return None
    if name == period and (blank := len(table) - sum(map(len, table.rows_by(name).values()))):
        note = f"{counted(blank, 'row')} with no {name} are taken for summaries, and left out."
        table = replace(
            table.where(np.sort(np.concatenate([*table.rows_by(name).values()]))), dropped=(*table.dropped, note)
        )
    others = {other: column for other, column in table.columns.items() if other != name}
    return replace(table, columns={"fold": timing.as_labels(table, name), **others})


def _counts_periods(table: Table, name: str) -> bool:
    parts = set(words(name))
    is_named = bool(parts & _PERIODS) and parts <= _PERIODS | VALIDATION | {"fold", "id"}
    return is_named and all(isinstance(label_of(cell), int) for cell in table.rows_by(name))


def without_summaries(table: Table, options: Options) -> Table:
    """Leave out rows such as Mean and Std, which say so in place of a fold."""
    first = next(iter(table.columns))
    fold = (
        fold_column(table, options) or find_column(table, "seed", options) or (first if is_row_number(first) else None)
    )
    if fold is None:
        return table
    found = []
    for cell, opening in zip(table.columns[fold].tolist(), table.columns[first].tolist(), strict=True):
        label = label_of(cell)
        text = str(opening if label is None else label)
        found.append(text if not isinstance(label, int) and _SUMMARIES.intersection(words(text)) else None)
    if not any(found) or all(found):
        return table
    note = f"the summary rows {listing(dict.fromkeys(filter(None, found)))} are not folds."
    return replace(table.where([text is None for text in found]), dropped=(*table.dropped, note))


def with_folds(table: Table, options: Options) -> Table:
    """One model's rows. Where they name no folds, only a library's shape or the user can say that they are folds."""
    if table.has_a_column_a_fold or fold_column(table, options) or find_column(table, "seed", options):
        return table
    is_vouched = bool(options.design or options.across or table.known.rows_are_folds)
    if lists := _lists_of_scores(table):
        if not (is_vouched or all(map(says_fold, lists))):
            raise InputError(
                f"{listing(lists)} in {table.name} holds a list in each cell. If that is a score for each fold, state "
                "--design kfold. If it is one for each seed on one test set, state --design seeds."
            )
        return _a_row_an_item(table, lists, options)
    keys = list(filter(None, (find_column(table, "metric", options), split_column(table, options))))
    cells = pd.DataFrame({name: table.columns[name].astype(str) for name in keys} | {"": 0}, index=table.index)
    place = cells.groupby(list(cells.columns)).cumcount()
    if place.any() and (stages := [n for n in table.columns if names_a_stage(n) and len(table.rows_by(n)) > 1]):
        if options.across:
            raise mixture(table, stages[:1], "data set", options)
        raise InputError(f"{table.name} has a score for each {stages[0]}, and those are no folds. Save one a fold.")
    if not is_vouched:
        raise _no_folds(table, int(place.max()) + 1)
    if not (options.design or table.known.rows_are_folds):  # of a data set, for which their mean is enough
        added = {ROW_NUMBER: place, ONE_FOLD: pd.Series(0, table.index)}
        return replace(table, columns=table.columns | added).stating(fold=ONE_FOLD, seed=ROW_NUMBER)
    return (
        _without_unnamed_summaries(_numbered(table, place, options)) if not keys else _numbered(table, place, options)
    )


def _numbered(table: Table, place: "pd.Series[Any]", options: Options) -> Table:
    role = "seed" if options.design and options.design.has_one_test_set else "fold"
    return replace(table, columns=table.columns | {ROW_NUMBER: place}).stating(**{role: ROW_NUMBER})


def _as_list(cell: Any) -> list[Any] | None:
    if isinstance(cell, tuple):
        return list(cell) if len(cell) > 1 and all(isinstance(item, int | float) for item in cell) else None
    text = _NUMPY_SCALAR.sub(r"\1", str(cell).strip())
    return re.findall(_NUMBER, text) if _LIST.fullmatch(text) else None


def _lists_of_scores(table: Table) -> list[str]:
    """Where some say that they are of folds, the others are of something else, such as classes."""
    lists = [name for name, column in table.columns.items() if _as_list(column.iloc[0])]
    of_folds = list(filter(says_fold, lists))
    has_plain_scores = any(is_measure(name) and not is_cost(name) for name in table.columns if name not in lists)
    others = [name for name in lists if "class" not in words(name) and (is_measure(name) or not has_plain_scores)]
    return of_folds or others


def _a_row_an_item(table: Table, lists: list[str], options: Options) -> Table:
    frame = pd.DataFrame(table.columns).reset_index(drop=True)
    labels = [
        name for name in frame if name not in lists and not holds_lists(frame[name]) and as_scores(frame[name]) is None
    ]
    items = {name: frame[name].astype(object).map(_as_list) for name in lists}
    sizes = pd.DataFrame({name: own.map(lambda cell: len(cell or ())) for name, own in items.items()})
    if not sizes.all(axis=None) or (sizes.nunique(axis=1) > 1).any():
        raise InputError(f"{listing(lists)} in {table.name} must hold a list of as many scores in each row. Mend them.")
    long = frame[labels].assign(**items).explode(lists)
    place = long.groupby(level=0).cumcount().reset_index(drop=True)
    return _numbered(replace(table, columns=Table.of(long.reset_index(drop=True), table.name).columns), place, options)


def _without_unnamed_summaries(table: Table) -> Table:
    """A table that was saved without its index may end in a mean, and a deviation, that nothing marks."""
    scores = [own for name in table.columns if is_measure(name) and (own := as_scores(table.columns[name])) is not None]
    for extra in (2, 1):
        if len(table) < extra + 3 or not scores:
            continue
        folds, mean = np.array(scores)[:, :-extra], np.array(scores)[:, -extra]
        is_plain = len(scores) > 1 or mean[0] != round(mean[0], 3)  # a round number can equal a mean by chance
        if is_plain and np.ptp(folds, axis=1).any() and np.allclose(folds.mean(1), mean, rtol=0, atol=1.01e-4):
            note = f"the last {'two rows are' if extra == 2 else 'row is'} a summary of the others, and no fold."
            return replace(table.where(slice(-extra)), dropped=(*table.dropped, note))
    return table


def _no_folds(table: Table, count: int) -> InputError:
    has = f"Its columns are: {listing(table.columns, 30)}."
    if not any(as_scores(column) is not None for column in table.columns.values()):
        return InputError(f"{table.name} has no scores, and no truth beside a prediction. {has} Save one or the other.")
    if count == 1:
        return InputError(
            f"{table.name} has one score for each model, such as a mean, and that cannot show how much it varies. "
            "Save each fold's score, or the predictions."
        )
    if counter := next((name for name in table.columns if counts_rounds(name)), None):
        fold, seed = (Reading("column", f"{role}={counter}") for role in ("fold", "seed"))
        advice = f"If {counter} numbers the folds, state {fold}. If it numbers seeds on one test set, state {seed}."
    elif named := [
        name for name in table.columns if len(table.rows_by(name)) == count and as_scores(table.columns[name]) is None
    ]:
        sets, fold = Reading("across", named[0]), Reading("column", f"fold={named[0]}")
        advice = f"If each {named[0]} is a data set, give {sets}. If it is a fold, state {fold}."
    elif count <= _MOST_UNNAMED_FOLDS:
        advice = "If each row is a fold, state --design kfold. If it is a seed on one test set, state --design seeds."
    else:
        advice = "For predictions, name the truth with --column y_true=NAME."
    return InputError(f"{table.name} has no fold column beside a score. {has} {advice}")
