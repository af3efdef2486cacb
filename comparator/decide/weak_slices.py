"""Search for the segments in which the candidate is worse."""

from dataclasses import dataclass

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.pairs import Pairs
from comparator.evidence.shared_features import shared_features
from comparator.results.breakdown import Range, WeakSlice
from comparator.stats.method import Method, MethodOnRows
from comparator.stats.segment_test import SegmentTest, skew_of
from comparator.stats.segments import Binned, Screen, Segment, Span
from comparator.text import without_credentials

MOST_FOUND = 5
_FEWEST_ROWS, _LEAST_SHARE = 20, 0.005
_JUDGED = 8  # of each depth, in each round
_SECOND_COLUMN = 1.1  # how many times further a segment must stand out, to be worth another condition


@dataclass(frozen=True)
class SliceSearch:
    columns: tuple[str, ...] = ()
    found: tuple[WeakSlice, ...] = ()


def search_slices(method: Method, pairs: Pairs) -> SliceSearch:
    if not isinstance(method, MethodOnRows):
        raise InputError(
            f"Slices can be searched only where predictions or per-example scores give {method.metric.name}. "
            "Log them for both sides, or leave out --search-slices."
        )
    rows, gains = method.structure.rows, method.row_gains()
    fewest = max(_FEWEST_ROWS, round(_LEAST_SHARE * rows))
    screen = Screen(shared_features(pairs.lined_up, rows), gains, fewest)
    if not screen.columns:
        raise InputError(
            f"There is no column to search: it takes one that describes the rows, with {fewest:,} or more in a part. "
            "Save such columns beside the predictions, name them in slices= when logging, or leave out --search-slices."
        )
    depths = [depth for depth in (1, 2) if screen.count(depth)]
    alpha, skew = method.options.alpha / len(depths), skew_of(method.structure.by_unit(gains))
    tests = {depth: SegmentTest(alpha / screen.count(depth), skew) for depth in depths}
    found, free = list[WeakSlice](), np.ones(rows, dtype=bool)
    while len(found) < MOST_FOUND and (worst := _worst(screen, method, tests, free)):
        segment, weak = worst
        found.append(weak)
        screen.leave_out(taken := segment.rows() & free)
        free &= ~taken
    # A plain error has other units, so slices that were judged on one are ordered apart.
    found.sort(key=lambda each: (each.metric != method.metric.name, -abs(each.difference.value or 0.0)))
    return SliceSearch(tuple(column.name for column in screen.columns), tuple(found))


def _worst(
    screen: Screen, method: MethodOnRows, tests: dict[int, SegmentTest], free: Array
) -> tuple[Segment, WeakSlice] | None:
    """A segment must be worse as a whole, and in the rows that no earlier one holds, which must be most of it."""
    ranked = {
        segment: loss / _SECOND_COLUMN ** (depth - 1)
        for depth in tests
        for loss, segment in screen.worst(depth, _JUDGED)
    }
    for segment in sorted(ranked, key=ranked.__getitem__, reverse=True):
        rows, test = segment.rows(), tests[len(segment.conditions)]
        own = rows & free
        if 2 * own.sum() < rows.sum() or ((own != rows).any() and not test.if_worse(method.on_segment(own))):
            continue
        if change := test.if_worse(part := method.on_segment(rows)):
            conditions = {column.name: _condition(column, span) for column, span in segment.conditions}
            levels = part.summary("baseline").value, part.summary("candidate").value
            return segment, WeakSlice(conditions, part.metric.name, part.structure.rows, *levels, change)
    return None


def _condition(binned: Binned, span: Span) -> str | Range | None:
    feature, held = binned.feature, binned.feature.values[binned.holds(span)]
    low, high = float(held.min()), float(held.max())
    if np.isnan(low):
        return None
    if not feature.is_ordered:
        return without_credentials(str(feature.shown(low)))
    is_open_below, is_open_above = np.nanmin(feature.values) == low < high, low < high == np.nanmax(feature.values)
    return Range(None if is_open_below else feature.shown(low), None if is_open_above else feature.shown(high))
