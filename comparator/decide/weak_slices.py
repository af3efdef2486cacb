"""Search for the segments in which the candidate is worse."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.features import shared_features
from comparator.evidence.pairs import Pairs
from comparator.options import Options
from comparator.results.breakdown import Range, WeakSlice
from comparator.stats.choice import choose_method
from comparator.stats.examples import ExampleMethod
from comparator.stats.rows import RowMethod
from comparator.stats.segments import Binned, Screen, Segment, Span
from comparator.stats.spread import Estimate, Spread

MOST_FOUND = 5
_FEWEST_ROWS, _LEAST_SHARE = 20, 0.005
_JUDGED = 8  # of each depth, in each round
_SECOND_COLUMN = 1.1  # how many times further a segment must stand out, to be worth another condition
_NORMAL = 1e9  # degrees of freedom
ByRows = RowMethod | ExampleMethod


@dataclass(frozen=True)
class Search:
    columns: tuple[str, ...] = ()
    found: tuple[WeakSlice, ...] = ()


def search_slices(pairs: Pairs, options: Options) -> Search:
    method = choose_method(pairs, pairs.metrics[0], replace(options, rule="calibrated"))
    if not isinstance(method, ByRows):
        raise InputError(
            f"Slices can be searched only where predictions or per-example scores give {method.metric.name}. "
            "Log them for both sides, or leave out --search-slices."
        )
    rows = method.structure.rows
    fewest = max(_FEWEST_ROWS, round(_LEAST_SHARE * rows))
    screen = Screen(shared_features(pairs.lined_up, rows), method.row_gains(), fewest)
    if not screen.columns:
        raise InputError(
            f"There is no column to search: it takes one that describes the rows, with {fewest:,} or more in a part. "
            "Save such columns beside the predictions, name them in slices= when logging, or leave out --search-slices."
        )
    depths = [depth for depth in (1, 2) if screen.count(depth)]
    alphas = {depth: options.alpha / len(depths) / screen.count(depth) for depth in depths}
    found, free = list[WeakSlice](), np.ones(rows, dtype=bool)
    while len(found) < MOST_FOUND and (worst := _worst(screen, method, alphas, free, fewest)):
        found.append(worst[1])
        screen.leave_out(taken := worst[0].rows() & free)
        free &= ~taken
    sign = 1 if method.metric.higher_is_better else -1
    found.sort(key=lambda each: sign * (each.difference.value or 0.0))
    return Search(tuple(column.name for column in screen.columns), tuple(found))


def _worst(
    screen: Screen, method: ByRows, alphas: dict[int, float], free: Array, fewest: int
) -> tuple[Segment, WeakSlice] | None:
    """A segment must be worse as a whole, and in the rows that no earlier one holds."""
    ranked = [
        (loss / _SECOND_COLUMN ** (depth - 1), segment)
        for depth in alphas
        for loss, segment in screen.worst(depth, _JUDGED)
    ]
    for _, segment in sorted(ranked, key=lambda each: -each[0]):
        rows, alpha = segment.rows(), alphas[len(segment.conditions)]
        own = rows & free
        if 2 * own.sum() < max(rows.sum(), 2 * fewest) or not (change := _if_worse(part := method.where(own), alpha)):
            continue
        if (own != rows).any() and not (change := _if_worse(part := method.where(rows), alpha)):
            continue
        conditions = {column.name: _condition(column, span) for column, span in segment.conditions}
        levels = part.summary("baseline").value, part.summary("candidate").value
        return segment, WeakSlice(conditions, part.structure.rows, *levels, change)
    return None


def _if_worse(part: ByRows, alpha: float) -> Estimate | None:
    """So far out, a few rows could carry an interval. The sum of the gains must also be one that swaps seldom reach."""
    structure, gains = part.structure, part.structure.by_unit(part.row_gains())
    if not gains.sum() < ndtri(alpha / 2) * float(gains @ gains) ** 0.5:
        return None
    change = part.change()
    # That test allows for the tails of the rows, but not for how little a few seeds or periods tell.
    estimate = (change if structure.has_seeds or structure.timeline else _normal(change)).estimate(alpha)
    return estimate if estimate.gain(part.metric.higher_is_better)[1] < -part.options.margin else None


def _normal(change: Spread) -> Spread:
    return replace(change, freedom=_NORMAL, skew=0.0, extremes=tuple(map(_normal, change.extremes)))


def _condition(binned: Binned, span: Span) -> str | Range | None:
    held, column = binned.column.values[binned.holds(span)], binned.column
    low, high = float(held.min()), float(held.max())
    if np.isnan(low):
        return None
    if column.words:
        return str(column.words[int(low)])
    if low == high:
        return Range(low, high)
    return Range(None if span[0] == 0 else low, None if span[1] == binned.count - 3 else high)
