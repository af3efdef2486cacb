"""Predictions from a table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.design import Claim, Design
from comparator.evidence.findings import finding
from comparator.evidence.fold_scores import MAX_FOLDS, from_zero
from comparator.evidence.guesses import Reading
from comparator.evidence.predictions import DuplicateIds, Predictions, in_order
from comparator.evidence.scale import Column, Scale
from comparator.evidence.side import Evidence, Side
from comparator.metrics.names import TRAINING, words
from comparator.options import Options
from comparator.policy import Policy
from comparator.sources.fold_names import label_of, squash
from comparator.sources.records import check_format, task_claim
from comparator.sources.tables import columns
from comparator.sources.tables.column_words import plainly_the_truth
from comparator.sources.tables.describing import features_of
from comparator.sources.tables.ids import as_text, read_ids
from comparator.sources.tables.key_columns import find_column, fold_column, split_column
from comparator.sources.tables.picking import rows_of_model
from comparator.sources.tables.recurring import check_rows_are_distinct, why_ids_recur
from comparator.sources.tables.role_guesses import fill_gaps, guesses_about, pass_over_few_groups
from comparator.sources.tables.role_values import settle
from comparator.sources.tables.roles import Roles, find_roles
from comparator.sources.tables.table import Table, is_row_number
from comparator.sources.tables.timing import Timing
from comparator.sources.tables.wide import with_one_model
from comparator.text import counted, listing, numbers_first

_MOST_TRIED = 50
_LIKE_WEIGHTS = ("weight", "weights", "sampleweights", "rowweight", "caseweight")


def read_predictions(table: Table, side: Side, pick: str | None, options: Options) -> Evidence:
    check_format(table.metadata.get("format", 1), table.name)
    slices = {name: table.slice_column(name) for name in options.all_slices}
    # A slice has no other role, unless it is the only truth.
    truths = ["y_true"] if "y_true" in table.columns else list(filter(plainly_the_truth, table.columns))
    apart = [own for own in slices.values() if own and [own] != truths]
    options = replace(options, policy=Policy(), slices=(*apart, *table.metadata.get("slices", ())))
    if not options.design and table.known.design and not table.known.design.is_grid:
        options = replace(options, design=table.known.design)
    table, options = with_one_model(held_out(rows_of_model(table, pick, options), options), pick, options)
    timing = Timing.of(table, options)
    roles = find_roles(table, replace(options, slices=(*options.slices, *timing.columns)))
    used, findings = roles.named, fill_gaps(table, roles)
    _take_a_shuffled_index_as_id(table, roles, options)

    def subject(role: str) -> str:
        return f"{used[role]} in {table.name}"

    truth = columns.labels(table.columns[used["y_true"]], subject("y_true"))
    dropped = (*table.dropped, *settle(table, roles, truth, options), *pass_over_few_groups(table, roles, options))
    for role, name in (("fold", fold_column(table, options)), ("repeat", find_column(table, "repeat", options))):
        used |= {role: name} if name else {}
    if seed := find_column(table, "seed", options):
        used["seed"] = seed
    if "id" not in used and "group" in used and not table.metadata and table.columns[used["group"]].is_unique:
        used["id"] = used.pop("group")
        roles.guessed.add("id")
    cells = {role: table.columns[name] for role, name in used.items()}
    fold, repeat = (
        numbered(cells[role], subject(role), role == "fold" and not options.choosing) if role in cells else None
        for role in ("fold", "repeat")
    )
    labels = table.metadata.get("labels") or columns.stated_order(cells["y_true"])
    read = Predictions(
        truth=truth,
        position=np.arange(len(truth.values), dtype=np.int32),
        line=None if "id" in cells else table.lines,
        predicted=columns.labels(cells["y_pred"], subject("y_pred")) if "y_pred" in cells else None,
        score=columns.numbers(cells["y_score"], subject("y_score")) if "y_score" in cells else None,
        probabilities=_probabilities(
            table, list(roles.chances.values()) or [n for r, n in used.items() if r == "proba"]
        ),
        probability_classes=tuple(roles.chances),
        ids=replace(read_ids(cells["id"], subject("id")), forgotten=used["id"] in table.hashed)
        if "id" in cells
        else None,
        fold=fold,
        repeat=repeat,
        group=read_ids(cells["group"], subject("group")).keys if "group" in cells else None,
        weight=columns.weights(cells["weight"], subject("weight")) if "weight" in cells else None,
        slices={name: slice_column(table.columns[own]) for name, own in slices.items() if own},
        scale=Scale.stated(labels) if labels else None,
        score_kind=table.metadata.get("scores"),
        thresholds=options.thresholds.get("both"),
    )
    if "seed" in cells and cells["seed"].nunique() > 1:
        read = _with_seeds(read, numbered(cells["seed"], subject("seed")))
    read = timing.applied(read, table)
    used |= {role: name for role, name in (("time", timing.time), ("cutoff", timing.cutoff)) if name}
    keys = used | {f"proba_{label}": name for label, name in roles.chances.items()}
    unused = [name for name in table.columns if name not in (*keys.values(), *slices.values(), *timing.series)]
    findings += [finding("passed-over", f"{side.name}: {note}") for note in dropped]
    findings += check_rows_are_distinct(table, read, used, unused, options)
    spare = None if read.ids else next((name for name in unused[:_MOST_TRIED] if _could_be_ids(table, name)), None)
    read = replace(read, columns=dict(used), spare_id=spare)
    if options.search_slices:
        describing = [*unused, *filter(None, slices.values()), *timing.series]
        read = replace(read, features=features_of(table, describing, timing.time))
    try:
        read = in_order(read, side.name, options.design)
    except DuplicateIds as error:
        raise why_ids_recur(error, table, read, used, unused, options) from None
    if "weight" not in used and "weight" not in options.columns:
        weights = (name for name in unused if squash(name) in _LIKE_WEIGHTS)
        findings += [finding("weights-unused", f"{side.name}: the column {name} is not used.") for name in weights]
    return Evidence(
        side=replace(side, layout=counted(len(read), "prediction"), keys=keys),
        predictions=read,
        passed_over=(*dropped, *(f"{name}: not used; --slice can." for name in unused)),
        task=task_claim(table.metadata.get("task", {}), table.name),
        design=Claim(Design("time", read.folds), "rows") if timing.cutoff and read.repeats == 1 else None,
        guesses=(*guesses_about(table, roles, unused, options), *timing.guesses),
        findings=tuple(findings),
    )


def held_out(table: Table, options: Options) -> Table:
    name = table.spelt("is_train") or split_column(table, options)
    chosen = map(table.spelt, (*options.all_slices, *options.choosing))
    if name is None or name == fold_column(table, options) or name in chosen:
        return table
    codes, parts = table.columns[name].factorize()
    marks = {"true", "1", "yes"} if name == table.spelt("is_train") else TRAINING
    trained = [bool(marks.intersection(words(str(part)))) for part in parts]
    if trained.count(False) != 1:
        kept = [str(part) for part, is_trained in zip(parts, trained, strict=True) if not is_trained]
        choices = " or ".join(str(Reading("where", f"{name}={part}")) for part in sorted(kept)[:4])
        remedy = f"Choose one part that was held out, with {choices}." if kept else "Give rows that were held out."
        raise InputError(f"{name} in {table.name} holds {listing(parts)}. {remedy}")
    training = np.array([*trained, False])[codes]
    note = f"{counted(int(training.sum()), 'training row')} are left out."
    return replace(table.where(~training), dropped=(*table.dropped, note)) if training.any() else table


def _could_be_ids(table: Table, name: str) -> bool:
    if table.columns[name].dtype.kind == "f":
        return False
    cells = table.columns[name][:2000].astype(str)
    return cells.is_unique and not (is_row_number(name) or cells.str.fullmatch(r"-?\d*\.\d+(?:e-?\d+)?").any())


def _take_a_shuffled_index_as_id(table: Table, roles: Roles, options: Options) -> None:
    """An index that was saved with some rows of a larger table says which they are. One that counts them does not."""
    first = next(iter(table.columns))
    if is_row_number(first) and not ("id" in roles.named or "id" in options.columns or table.known.maker == "caret"):
        index = table.columns[first]
        if (
            index.notna().all()
            and not pd.to_numeric(index, errors="coerce").is_monotonic_increasing
            and index.is_unique
        ):
            roles.named["id"] = first
            roles.guessed.add("id")


def numbered(series: "pd.Series[Any]", subject: str, whole: bool = False) -> Array:
    """Labels counted from zero, in their own order. With `whole`, their numbers may have no gaps."""
    codes, distinct = pd.factorize(series)
    if len(distinct) > MAX_FOLDS:
        raise InputError(f"{subject} has {len(distinct):,} values; the limit is {MAX_FOLDS:,}. Check that column.")
    labels = [label_of(label) for label in distinct]
    ordered = sorted({label for label in labels if label is not None}, key=numbers_first)
    if codes.min() < 0 or None in labels:
        raise InputError(f"{subject} is empty in some rows. Fill in every row.")
    is_counted = whole and len(ordered) > 1 and any(isinstance(label, int) for label in ordered)
    if is_counted and from_zero(ordered) != tuple(range(len(ordered))):
        raise InputError(f"{subject} holds {listing(ordered, 30)}. Give every fold, numbered from 0 or 1 without gaps.")
    place = {label: index for index, label in enumerate(ordered)}
    return np.array([place[label] for label in labels if label is not None], dtype=np.int32)[codes]


def _with_seeds(read: Predictions, seeds: Array) -> Predictions:
    """Seeds that each predict every row are repeats. A fresh seed for each fold tells nothing more."""
    if read.repeat is not None or (
        read.fold is not None and len(np.unique(seeds * read.folds + read.fold)) == read.folds
    ):
        return read
    return replace(read, repeat=seeds)


def _probabilities(table: Table, held: list[str]) -> Array | None:
    if not held:
        return None
    chances = np.empty((len(table.columns[held[0]]), len(held)))
    for place, name in enumerate(held):
        chances[:, place] = columns.numbers(table.columns[name], f"{name} in {table.name}")
    if chances.min() < 0 or chances.max() > 1 + 1e-6 or (len(held) > 1 and np.abs(chances.sum(1) - 1).max() > 0.03):
        raise InputError(
            f"{listing(held)} in {table.name} are not probabilities: each must be from 0 to 1, and a row's must "
            f"sum to 1. Convert them, or state {Reading('column', f'y_score={held[-1]}')} --column proba=none."
        )
    return np.minimum(chances, 1, out=chances)


def slice_column(series: "pd.Series[Any]") -> Column:
    codes, distinct = pd.factorize(as_text(series).fillna("").replace("", "(empty)"))
    return columns.words_of(codes, list(distinct))
