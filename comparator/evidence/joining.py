"""Join two sides' predictions row by row, refusing any that do not match."""

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.guesses import Reading
from comparator.evidence.predictions import Ids, Predictions, in_source_order
from comparator.evidence.scale import Column
from comparator.evidence.shared_time import by_time, check_same_span, with_one_time

NEW_DATA = "Or score both models on the same new rows: --data holdout.parquet --target COLUMN."


def join(first: Predictions, second: Predictions, names: tuple[str, str]) -> tuple[Predictions, Predictions]:
    check_same_span(first, second, names)
    if not (first.ids and second.ids):
        first, second = by_time(*(in_source_order(side) if side.ids else side for side in (first, second)))
    if first.folds == second.folds == 1:  # on one test set, repeats are seeds, and their numbers may differ
        _check_alike(first.one_repeat(), second.one_repeat(), names)
    else:
        _check_alike(first, second, names)
    return with_one_time(first, second, names)


def _check_alike(first: Predictions, second: Predictions, names: tuple[str, str]) -> None:
    both = " and ".join(names)
    if first.repeats != second.repeats:
        raise InputError(f"{both} have {first.repeats} and {second.repeats} repeats. Use the same splits for both.")
    if first.ids and second.ids:
        if not np.array_equal(first.ids.keys, second.ids.keys):
            raise InputError(
                f"The IDs of {both} are unmatched; only in {names[0]}: {_unmatched(first, second.ids)}; "
                f"only in {names[1]}: {_unmatched(second, first.ids)}. Predict the same rows with both. {NEW_DATA}"
            )
        remedy = "Score both against the same truth."
    else:
        remedy, spare = f"Add an id column to both. {NEW_DATA}", first.spare_id
        if spare and spare in (second.spare_id, *second.columns.values()):
            remedy += f" If {spare} tells the rows apart, state {Reading('column', f'id={spare}')}."
        if len(first) != len(second):
            raise InputError(f"{both} have {len(first):,} and {len(second):,} rows, and no IDs to join. {remedy}")

    if (differ := _unequal(first.truth, second.truth)).any():
        raise InputError(f"The truth differs between {both} in {first.examples(differ)}. {remedy}")
    if first.folds > 1 and second.folds > 1 and (differ := regrouped(first.fold, second.fold)).any():
        raise InputError(
            f"{both} put {first.examples(differ)} in different folds, so their folds are not pairs. "
            "Retrain one on the other's splits."
        )
    if (differ := regrouped(first.group, second.group)).any():
        raise InputError(f"{both} put {first.examples(differ)} in different groups. Give both the same groups.")
    if (differ := _reweighted(first.weight, second.weight)).any():
        raise InputError(
            f"{both} weigh {first.examples(differ)} differently, so their scores mean different things. "
            "Give both the same weights, or leave them out with --column weight=none."
        )
    for column in first.slices.keys() & second.slices.keys():
        if (differ := _unequal(first.slices[column], second.slices[column])).any():
            raise InputError(f"{column} differs between {both} in {first.examples(differ)}. Correct one of them.")


def _unequal(first: Column, second: Column) -> Array:
    if first.words is None and second.words is None:
        if first.is_continuous or second.is_continuous:  # one may have been saved in single precision
            return ~np.isclose(first.values, second.values, rtol=2e-7, atol=0)
        return np.asarray(first.values != second.values)
    if first.words == second.words:
        return np.asarray(first.values != second.values)
    return np.asarray(first.as_given() != second.as_given())


def regrouped(first: Array | None, second: Array | None) -> Array:
    """The rows that two labellings group differently, whatever they call the groups."""
    if first is None or second is None or np.array_equal(first, second):
        return np.zeros(1, dtype=bool)
    return np.asarray(_leaders(first) != _leaders(second))


def _leaders(labels: Array) -> Array:
    """For each row, the first row that has its label."""
    _, first_row, label_of_row = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(first_row[label_of_row])


def _unmatched(side: Predictions, others: Ids) -> str:
    assert side.ids
    return side.examples(~np.isin(side.ids.keys, others.keys))


def _reweighted(first: Array | None, second: Array | None) -> Array:
    """Only proportions matter, and one side may have been saved to a few digits."""
    if first is None or second is None:
        return np.zeros(1, dtype=bool)
    return np.asarray(~np.isclose(first / first.mean(), second / second.mean(), rtol=1e-3, atol=1e-5))
