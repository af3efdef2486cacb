"""Rows that a table of predictions holds more than once. Counted as so many rows, they would make noise look real."""

from collections.abc import Iterator, Mapping

import numpy as np

from comparator.arrays import Array, spread_out
from comparator.errors import InputError, LacksEvidence
from comparator.evidence.design import Design
from comparator.evidence.findings import Finding, finding
from comparator.evidence.guesses import Reading
from comparator.evidence.predictions import DuplicateIds, Predictions
from comparator.options import Options
from comparator.sources.study_names import names_a_stage, names_data_sets, names_schemes
from comparator.sources.tables.mixtures import mixture, telling_apart
from comparator.sources.tables.table import Table
from comparator.text import listing

_MOST_TRIED, _MOST_SETTINGS = 30, 50
_FEWEST_ROWS = 10  # fewer can be alike by chance


def why_ids_recur(
    error: DuplicateIds, table: Table, read: Predictions, used: Mapping[str, str], unused: list[str], options: Options
) -> InputError:
    assert read.ids
    name = used.get("id", "ID")
    keys = [used[role] for role in ("id", "repeat", "seed") if role in used]
    parts = telling_apart(table, keys, unused) if "id" in used else []
    if schemes := [name for name in unused if names_schemes(name) and len(table.rows_by(name)) > 1]:
        return mixture(table, schemes[:1], name, options)
    each_once = len(np.unique(read.ids.keys))
    if parts and len(table.rows_by(parts[0])) * each_once <= 2 * len(table):
        return mixture(table, parts, name, options)
    rounds = read.fold if read.repeat is None else None
    if rounds is not None and len(np.unique(read.ids.keys * read.folds + rounds)) == len(read):
        share = len(read) / read.folds / each_once
        design = Design("independent", paired=False) if share == 1 else Design("shuffle", test_fraction=round(share, 2))
        what = "each is a training on one test set" if share == 1 else "they are shuffled splits"
        advice = f"They are in different folds. If {what}, state {Reading('design', str(design))}."
    else:
        group = f"{Reading('column', f'group={name}')} --column id=none"
        advice = f"If {name} names a patient or user with several rows, state {group}." if "id" in used else ""
    return InputError(f"{error} Their column is {name}. Keep one prediction an ID, or add a repeat column. {advice}")


def check_rows_are_distinct(
    table: Table, read: Predictions, used: Mapping[str, str], unused: list[str], options: Options
) -> Iterator[Finding]:
    """With no IDs, only the truth can show that rows recur."""
    if table.metadata:
        return
    for name in (name for name in unused if names_data_sets(name) or names_schemes(name) or names_a_stage(name)):
        parts = table.rows_by(name)
        if not 1 < len(parts) <= len(table) / _FEWEST_ROWS:
            continue
        truths = [np.sort(read.truth.values[rows]) for rows in parts.values()]
        if read.ids is None and (names_schemes(name) or all(np.array_equal(truths[0], own) for own in truths)):
            raise mixture(table, [name], "example", options)
        if names_data_sets(name):
            message = f"The rows of every {name} ({listing(parts, 5)}) are pooled, so the larger ones count for more."
            yield finding("data-sets-pooled", message, f"To count each as one, give {Reading('across', name)}.")
    if read.ids is None and read.time is None:
        for name in unused[:_MOST_TRIED]:  # such as a setting, for each value of which all rows were predicted again
            if _has_few_values(table, name) and _folds_are_alike(read.truth.values, table.columns[name].factorize()[0]):
                raise mixture(table, [name], "example", options)
    if (
        read.ids is None
        and read.fold is not None
        and read.time is None
        and not options.design
        and _folds_are_alike(read.truth.values, read.fold)
    ):
        raise LacksEvidence(
            f"Every {used['fold']} of {table.name} has the same truth in the same order. If each is a training on one "
            "test set, state --design seeds. If they are different rows, state --design kfold."
        )


def _has_few_values(table: Table, name: str) -> bool:
    cells = table.columns[name]
    return bool(cells.notna().all() and 1 < cells.iloc[spread_out(len(cells), 1000)].nunique() <= _MOST_SETTINGS)


def _folds_are_alike(truth: Array, fold: Array) -> bool:
    """Sorted rows, or rows that take the classes in turn, give equal folds too."""
    sizes = np.bincount(fold)
    if len(sizes) < 2 or np.ptp(sizes) or sizes[0] < _FEWEST_ROWS:
        return False
    truths = truth[np.argsort(fold, kind="stable")].reshape(len(sizes), -1)
    first, classes = truths[0], len(np.unique(truths[0]))
    is_sorted = np.count_nonzero(np.diff(first)) < classes < len(first) / 2
    in_turn = classes < len(first) / 2 and np.array_equal(first[classes:], first[:-classes])
    return bool((truths == first).all()) and not (is_sorted or in_turn)
