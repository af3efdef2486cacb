"""Every segment one or two columns deep, and a quick look at which of them lose most.

Each column is cut into a few bins. A segment's totals are then sums over a small table, and not over the rows.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, pairwise
from math import comb

import numpy as np

from comparator.arrays import Array, spread_out
from comparator.evidence.feature import Feature

_QUANTILES = np.array([0, 1 / 48, *(np.arange(1, 12) / 12), 47 / 48])
_MOST_VALUES = 200  # a column with no more has a bin for each, since numbers may be codes
_FEW_VALUES, _MOST_WORDS_CROSSED = 12, 50
_COARSE = ((1 / 2,), (1 / 3, 2 / 3), (1 / 4, 1 / 2, 3 / 4))  # where numbers are cut, beside a second column
_MOST_CROSSED = 40
_SCREENED_ROWS = 300_000
_PLAIN = 2.0  # standard errors
Span = tuple[int, int]  # the first and last bin


@dataclass(frozen=True)
class Binned:
    name: str
    feature: Feature
    bins: Array  # of each row. The one before last holds empty cells, and the last holds rare words
    count: int
    alone: list[Span]
    crossed: list[Span]

    @staticmethod
    def of(name: str, feature: Feature, fewest: int) -> "Binned | None":
        """None for a column in which no part can be told from the rest."""
        empty = np.isnan(feature.values)
        distinct, sizes = np.unique(feature.values[~empty], return_counts=True)
        if not feature.is_ordered:
            starts = distinct[sizes >= max(fewest, len(empty) // _MOST_VALUES)]
        else:
            starts = distinct[_quantile_starts(sizes)] if len(distinct) > _MOST_VALUES else distinct
        count = len(starts) + 2
        bins = (np.searchsorted(starts, feature.values, "right") - 1).astype(np.uint8)
        if not feature.is_ordered:
            bins[~np.isin(feature.values, starts)] = count - 1
        bins[empty] = count - 2
        sizes = np.bincount(bins, minlength=count)
        alone, crossed = (
            [span for span in dict.fromkeys(spans) if fewest <= sizes[span[0] : span[1] + 1].sum() < len(bins)]
            for spans in _spans(sizes[:-1], feature.is_ordered, len(distinct))
        )
        return Binned(name, feature, bins, count, alone, crossed) if alone else None

    def holds(self, span: Span) -> Array:
        return np.asarray((span[0] <= self.bins) & (self.bins <= span[1]))

    def members(self, spans: list[Span]) -> Array:
        """Spans by bins: 1 where the span holds the bin."""
        first, last = np.array(spans, dtype=int).reshape(-1, 2).T
        places = np.arange(self.count)
        return np.asarray((first[:, None] <= places) & (places <= last[:, None]), dtype=float)


def _quantile_starts(sizes: Array) -> Array:
    """Where each bin begins, among values of these sizes. A very common value, such as zero, is a bin by itself."""
    most = sizes.sum() / 12
    capped, common = np.minimum(sizes, most).cumsum(), np.flatnonzero(sizes > most)
    starts = np.unique([*np.searchsorted(capped, _QUANTILES * capped[-1], "right"), *common, *(common + 1)])
    return np.asarray(starts[starts < len(sizes)])


def _spans(sizes: Array, is_ordered: bool, values: int) -> tuple[list[Span], list[Span]]:
    """Those that are tried alone, and beside another column. The last of `sizes` is of the empty cells."""
    singles = [(place, place) for place in range(len(sizes))]
    if not (is_ordered and values):
        return singles, [singles[place] for place in np.sort(np.argsort(-sizes, kind="stable")[:_MOST_WORDS_CROSSED])]
    filled = sizes[:-1]
    starts = range(len(filled)) if len(filled) <= 2 * _FEW_VALUES else _quantile_starts(filled).tolist()
    ranges = [(start, end - 1) for start, end in combinations([*starts, len(filled)], 2)]
    return [*singles, *ranges], [*(singles if values <= _FEW_VALUES else singles[-1:]), *_coarse(filled)]


def _coarse(sizes: Array) -> Iterator[Span]:
    """Halves, thirds and quarters, and all that lies to one side of any of their edges."""
    below = np.append(0, sizes.cumsum()) / sizes.sum()
    for shares in _COARSE:
        edges = sorted({0, len(sizes), *(int(np.abs(below - share).argmin()) for share in shares)})
        yield from ((start, end - 1) for start, end in pairwise(edges))
        for edge in edges[1:-1]:
            yield from ((0, edge - 1), (edge, len(sizes) - 1))


@dataclass(frozen=True, eq=False)
class Segment:
    conditions: tuple[tuple[Binned, Span], ...]

    def rows(self) -> Array:
        return np.asarray(np.logical_and.reduce([column.holds(span) for column, span in self.conditions]))


@dataclass(frozen=True)
class _Family:
    """The segments of one column, or of one pair."""

    columns: tuple[Binned, ...]
    spans: tuple[list[Span], ...]
    members: tuple[Array, ...]

    @staticmethod
    def of(*columns: Binned) -> "_Family":
        spans = tuple(column.alone if len(columns) == 1 else column.crossed for column in columns)
        return _Family(columns, spans, tuple(c.members(own) for c, own in zip(columns, spans, strict=True)))

    def totals(self, rows: Array | slice, gains: Array, squares: Array) -> Array:
        """Each segment's rows, gains and squared gains."""
        shape = tuple(column.count for column in self.columns)
        cells = self.columns[0].bins[rows].astype(np.intp)
        if len(shape) == 2:
            cells *= shape[1]
            cells += self.columns[1].bins[rows]
        size = int(np.prod(shape))
        table = np.array([np.bincount(cells, weights, size) for weights in (None, gains, squares)]).reshape(3, *shape)
        by_span = table @ self.members[-1].T
        return np.asarray(by_span if len(shape) == 1 else self.members[0] @ by_span).reshape(3, -1)

    def segment(self, place: int) -> Segment:
        places = np.unravel_index(place, [len(own) for own in self.spans])
        return Segment(tuple((c, own[int(at)]) for c, own, at in zip(self.columns, self.spans, places, strict=True)))


class Screen:
    """Ranks segments by their rows' gains. It proves nothing: whatever it puts first must still be judged."""

    def __init__(self, features: Mapping[str, Feature], gains: Array, fewest: int) -> None:
        binned = (Binned.of(name, column, fewest) for name, column in features.items())
        self.columns = [column for column in binned if column]
        sample = spread_out(len(gains), _SCREENED_ROWS)
        self._gains, self._sampled = gains, np.arange(len(gains))[sample]
        self._fewest = fewest * len(self._sampled) / len(gains)
        self._families = [_Family.of(column) for column in self.columns]
        self._totals = self._tally(self._families, sample)
        self._whole = self._sums(sample)
        strongest = sorted(range(len(self.columns)), key=lambda n: -self._losses(self._totals[n]).max())
        crossed = [self.columns[n] for n in sorted(strongest[:_MOST_CROSSED]) if self.columns[n].crossed]
        pairs = [_Family.of(*pair) for pair in combinations(crossed, 2)]
        self._families, self._totals = [*self._families, *pairs], [*self._totals, *self._tally(pairs, sample)]

    def count(self, depth: int) -> int:
        """How many segments of this depth could have come first, whatever the gains."""
        if depth == 1:
            return sum(len(column.alone) for column in self.columns)
        sizes = [len(column.crossed) for column in self.columns]
        return comb(sum(sizes), 2) - sum(comb(size, 2) for size in sizes)

    def worst(self, depth: int, most: int) -> list[tuple[float, Segment]]:
        """Each with how far it stands out."""
        found = []
        for family, totals in zip(self._families, self._totals, strict=True):
            if len(family.columns) == depth:
                losses = self._losses(totals)
                found += [(float(losses[at]), family, int(at)) for at in np.argsort(-losses)[:3] if losses[at] > 0]
        found.sort(key=lambda each: -each[0])
        return [(loss, family.segment(place)) for loss, family, place in found[:most]]

    def leave_out(self, chosen: Array) -> None:
        rows = self._sampled[chosen[self._sampled]]
        self._whole = self._whole - self._sums(rows)
        self._totals = [own - less for own, less in zip(self._totals, self._tally(self._families, rows), strict=True)]

    def _sums(self, rows: Array | slice) -> Array:
        gains = self._gains[rows]
        return np.array([len(gains), gains.sum()])

    def _tally(self, families: list[_Family], rows: Array | slice) -> list[Array]:
        gains = np.ascontiguousarray(self._gains[rows])
        squares = gains**2
        return [family.totals(rows, gains, squares) for family in families]

    def _losses(self, totals: Array) -> Array:
        """How far each segment stands out, in standard errors of the whole. Zero unless it plainly loses."""
        rows, gain, squares = totals
        usual = min(self._whole[1] / max(self._whole[0], 1), 0.0)  # a loss that all rows share marks no place
        loses = (rows >= self._fewest) & (gain < 0) & (gain**2 > _PLAIN**2 * squares)
        return np.where(loses, np.maximum(usual * rows - gain, 1e-300) / np.maximum(rows, 1) ** 0.5, 0.0)
