"""Give two sides' rows one time order."""

from dataclasses import replace

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.predictions import Predictions
from comparator.evidence.timeline import Timeline, as_text

_REMEDY = "Predict the same times with both or, if that column is not the rows' own time, state --column time=none."


def are_of_the_runs(first: Array, second: Array) -> bool:
    """Times that the sides never share say when each was scored, and not when a row is from."""
    return first.dtype == second.dtype and first[0] != second[0] and not np.isin(first, second).any()


def _one_after_the_other(first: Array, second: Array) -> bool:
    """Unlike the same days in another time zone."""
    return first.dtype.kind == "M" and bool(first.max() < second.min() or second.max() < first.min())


def check_same_span(first: Predictions, second: Predictions, names: tuple[str, str]) -> None:
    if first.time is None or second.time is None or np.array_equal(first.time, second.time):
        return
    spans = [np.unique(first.time), np.unique(second.time)]
    if len(spans[0]) != len(spans[1]) and not are_of_the_runs(*spans):
        old, new = (f"{len(span):,} times from {' to '.join(as_text(span[[0, -1]]))}" for span in spans)
        raise InputError(f"{names[0]} has {old}, and {names[1]} has {new}. {_REMEDY}")


def by_time(first: Predictions, second: Predictions) -> tuple[Predictions, Predictions]:
    """Rows with no IDs pair by their time, and then by their order."""
    if first.time is None or second.time is None or np.array_equal(first.time, second.time):
        return first, second
    if are_of_the_runs(first.time, second.time) and np.array_equal(first.truth.values, second.truth.values):
        return first, second
    old, new = (
        side.take(np.lexsort((time,) if side.repeat is None else (time, side.repeat)))
        for side, time in ((first, first.time), (second, second.time))
    )
    return old, new


def with_one_time(first: Predictions, second: Predictions, names: tuple[str, str]) -> tuple[Predictions, Predictions]:
    """Of rows that are already joined. Time belongs to the rows, so one side's serves both."""
    if first.time is None or second.time is None:
        dated = second if first.time is None else first
        return _timed_as(first, dated), _timed_as(second, dated)
    if np.array_equal(first.time, second.time):
        return first, _timed_as(second, first)
    rows = len(first) // first.repeats
    # Only the order is compared, since each side may write its dates in its own way.
    differ = Timeline.of(first.time[:rows]).point != Timeline.of(second.time[:rows]).point
    if are_of_the_runs(first.time, second.time) and (differ.any() or _one_after_the_other(first.time, second.time)):
        return replace(first, time=None, series=None), replace(second, time=None, series=None)
    if differ.any():
        raise InputError(f"The time differs between {' and '.join(names)} in {first.examples(differ)}. {_REMEDY}")
    return first, _timed_as(second, first)


def _timed_as(side: Predictions, dated: Predictions) -> Predictions:
    if dated.time is None or dated.series is None:
        return side
    return replace(side, time=np.resize(dated.time, len(side)), series=np.resize(dated.series, len(side)))


def in_given_order(sides: list[Predictions], names: list[str]) -> list[Predictions]:
    """Where the design is in time and no column says when, the folds and then the rows are taken in their order."""
    rows = len(sides[0]) // sides[0].repeats
    fold = next((side.fold[:rows] for side in sides if side.fold is not None), np.zeros(rows))
    orders = [np.lexsort((side.position[:rows], fold)) for side in sides]
    if not np.array_equal(orders[0], orders[-1]):
        raise InputError(
            f"{' and '.join(names)} list their rows in different orders, so the order in time is not known. "
            "Add a time column, or sort both by time."
        )
    group = next((side.group[:rows] for side in sides if side.group is not None), np.zeros(rows, dtype=np.int8))
    dated = replace(sides[0], time=np.argsort(orders[0]) + 1.0, series=group)
    return [_timed_as(side, dated) for side in sides]
