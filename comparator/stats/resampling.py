"""Noise and a permutation test for a metric that has no influence values to go by."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from comparator.arrays import Array
from comparator.evidence.structure import Structure
from comparator.metrics.metric import Metric
from comparator.metrics.rows import Rows
from comparator.options import Options
from comparator.stats.exact import Permutation, sampled_p
from comparator.stats.noise import Noise, Quantity
from comparator.stats.swaps import equally_long

_MOST_UNDEFINED = 0.05  # of the draws


@dataclass(frozen=True)
class Resampler:
    baseline: Rows
    candidate: Rows
    metric: Metric
    structure: Structure
    draws: int
    options: Options

    @cached_property
    def _sides(self) -> list[Rows]:
        """Where only the order counts, ranks: they can be swapped between models whatever their scales."""
        sides = [self.baseline, self.candidate]
        if not self.metric.scale_free:
            return sides
        return [side.with_predicted("ranking", np.searchsorted(np.sort(side.ranking), side.ranking)) for side in sides]

    def _by_repeat(self, rows: Rows, chosen: Array | slice = slice(None)) -> Array:
        parts = self.structure.of_side(len(rows)).each_repeat
        return np.array([self.metric.value(rows.take(part).take(chosen)) for part in parts])

    @cached_property
    def noises(self) -> dict[Quantity, Noise]:
        """From a bootstrap of the independent units."""
        structure, rng = self.structure, np.random.default_rng(self.options.seed)
        drawn = [np.empty((self.draws, len(side) // structure.rows)) for side in self._sides]
        for draw in self.options.progress(range(self.draws), "Resampling"):
            times = np.bincount(rng.integers(structure.units, size=structure.units), minlength=structure.units)
            chosen = np.repeat(np.arange(structure.rows), structure.by_row(times))
            for own, side in zip(drawn, self._sides, strict=True):
                own[draw] = self._by_repeat(side, chosen)
        defined = np.isfinite(np.hstack(drawn)).all(1)  # a draw may hold none of a rare class
        before, after = (own[defined] if defined.mean() > 1 - _MOST_UNDEFINED else own for own in drawn)
        old, new = map(self._by_fold, self._sides)
        if structure.has_seeds:
            change = self._noise(after.mean(1, keepdims=True) - before.mean(1, keepdims=True), np.empty(0))
        else:
            change = self._noise(after - before, new - old)
        return {"baseline": self._noise(before, old), "candidate": self._noise(after, new), "change": change}

    def _by_fold(self, side: Rows) -> Array:
        structure = self.structure.of_side(len(side))
        folds = structure.each_fold() if structure.count > 1 else []
        return np.array([self.metric.value(side.take(fold)) for fold in folds])

    def _noise(self, drawn: Array, fold_scores: Array) -> Noise:
        structure = self.structure.of_side(drawn.shape[1] * self.structure.rows)
        freedom = max(structure.units - 1, 1)
        scale = structure.units / freedom
        between = float(fold_scores.var(ddof=1)) / structure.folds if len(fold_scores) else 0.0
        pooled, single = float(drawn.mean(1).var(ddof=1)), float(drawn.var(0, ddof=1).mean())
        return Noise.of(scale * pooled, freedom, scale * single, between, structure)

    def totals(self, part: Array) -> dict[Quantity, Array]:
        """The sum of the influences in each part of the rows, by leaving it out."""
        parts = self.options.progress(range(int(part.max()) + 1), "Leaving out")
        without = np.array([[self._by_repeat(side, part != each).mean() for side in self._sides] for each in parts])
        whole = np.array([self._by_repeat(side).mean() for side in self._sides])
        before, after = ((whole - without) * (len(part) - np.bincount(part))[:, None]).T
        return {"baseline": before, "candidate": after, "change": after - before}

    def permutation(self) -> Permutation:
        structure, rng = self.structure, np.random.default_rng(self.options.seed)
        steps = self.options.progress(range(self.draws), "Permuting")
        null = np.array([self._change(rng.random(structure.units) < 0.5) for _ in steps])
        reach = abs(self._change(np.zeros(structure.units, dtype=bool))) * (1 - 1e-9)
        return Permutation(sampled_p(null, reach), "sampled", null)

    def _change(self, swapped_units: Array) -> float:
        form, (baseline, candidate) = self.metric.needs, equally_long(*self._sides)
        old, new = baseline.predicted(form), candidate.predicted(form)
        swapped = np.tile(self.structure.by_row(swapped_units), self.structure.repeats)
        if old.ndim > 1:
            swapped = swapped[:, None]
        before = self._by_repeat(baseline.with_predicted(form, np.where(swapped, new, old)))
        after = self._by_repeat(baseline.with_predicted(form, np.where(swapped, old, new)))
        return float((after - before).mean())
