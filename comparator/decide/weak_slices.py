"""Search for the segments in which the candidate is worse."""

from dataclasses import dataclass, replace

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.pairs import Pairs
from comparator.evidence.shared_features import shared_features
from comparator.options import Options
from comparator.results.breakdown import Range, WeakSlice
from comparator.stats.choice import choose_method
from comparator.stats.rows import RowMethod
from comparator.stats.segment_test import ByRows, SegmentTest
from comparator.stats.segments import Binned, Screen, Segment, Span

MOST_FOUND = 5
_FEWEST_ROWS, _LEAST_SHARE = 20, 0.005
_ONE_CLASS = 0.95
_JUDGED = 8  # of each depth, in each round
_SECOND_COLUMN = 1.1  # how many times further a segment must stand out, to be worth another condition


@dataclass(frozen=True)
class SliceSearch:
    columns: tuple[str, ...] = ()
    found: tuple[WeakSlice, ...] = ()


def search_slices(pairs: Pairs, options: Options) -> SliceSearch:
    method = choose_method(pairs, pairs.metrics[0], replace(options, rule="calibrated"))
    if not isinstance(method, ByRows):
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
    tests = {
        depth: SegmentTest.of(method.structure.by_unit(gains), options.alpha / len(depths) / screen.count(depth))
        for depth in depths
    }
    found, free = list[WeakSlice](), np.ones(rows, dtype=bool)
    while len(found) < MOST_FOUND and (worst := _worst(screen, method, tests, free)):
        segment, weak = worst
        found.append(weak)
        screen.leave_out(taken := segment.rows() & free)
        free &= ~taken
    found.sort(key=lambda each: -abs(each.difference.value or 0.0))
    return SliceSearch(tuple(column.name for column in screen.columns), tuple(found))


def _worst(
    screen: Screen, method: ByRows, tests: dict[int, SegmentTest], free: Array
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
        if 2 * own.sum() < rows.sum() or ((own != rows).any() and not test.if_worse(_part(method, own))):
            continue
        if change := test.if_worse(part := _part(method, rows)):
            conditions = {column.name: _condition(column, span) for column, span in segment.conditions}
            levels = part.summary("baseline").value, part.summary("candidate").value
            return segment, WeakSlice(conditions, part.metric.name, part.structure.rows, *levels, change)
    return None


def _part(method: ByRows, rows: Array) -> ByRows:
    """Kappa, F1 and AUC say nothing of rows that are all of one class, however wrong they are."""
    if isinstance(method, RowMethod) and method.metric.needs in ("label", "ranking"):
        truth = method.baseline.truth[: len(rows)][rows]
        if method.metric.standard_name != "accuracy" and np.bincount(truth).max() >= _ONE_CLASS * len(truth):
            return method.on_plain_errors().where(rows)
    return method.where(rows)


def _condition(binned: Binned, span: Span) -> str | Range | None:
    feature, held = binned.feature, binned.feature.values[binned.holds(span)]
    low, high = float(held.min()), float(held.max())
    if np.isnan(low):
        return None
    if not feature.is_ordered:
        return str(feature.shown(low))
    is_open_below, is_open_above = np.nanmin(feature.values) == low < high, low < high == np.nanmax(feature.values)
    return Range(None if is_open_below else feature.shown(low), None if is_open_above else feature.shown(high))
