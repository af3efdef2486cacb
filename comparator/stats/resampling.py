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
        return np.array([self.metric.value(rows.take(part).take(chosen)) for part in self.structure.each_repeat])

    @cached_property
    def noises(self) -> dict[Quantity, Noise]:
        """From a bootstrap of the independent units."""
        structure, rng = self.structure, np.random.default_rng(self.options.seed)
        drawn = np.empty((2, self.draws, structure.repeats))
        for draw in self.options.progress(range(self.draws), "Resampling"):
            times = np.bincount(rng.integers(structure.units, size=structure.units), minlength=structure.units)
            chosen = np.repeat(np.arange(structure.rows), structure.by_row(times))
            drawn[:, draw] = [self._by_repeat(side, chosen) for side in self._sides]
        defined = np.isfinite(drawn).all(axis=(0, 2))  # a draw may hold none of a rare class
        before, after = drawn[:, defined] if defined.mean() > 1 - _MOST_UNDEFINED else drawn
        folds = structure.each_fold() if structure.count > 1 else []
        old, new = (np.array([self.metric.value(side.take(fold)) for fold in folds]) for side in self._sides)
        return {
            "baseline": self._noise(before, old),
            "candidate": self._noise(after, new),
            "change": self._noise(after - before, new - old),
        }

    def _noise(self, drawn: Array, fold_scores: Array) -> Noise:
        structure = self.structure
        freedom = max(structure.units - 1, 1)
        scale = structure.units / freedom
        between = float(fold_scores.var(ddof=1)) / structure.folds if len(fold_scores) else 0.0
        pooled, single = float(drawn.mean(1).var(ddof=1)), float(drawn.var(0, ddof=1).mean())
        return Noise.of(scale * pooled, freedom, scale * single, between, structure)

    def permutation(self) -> Permutation:
        structure, rng = self.structure, np.random.default_rng(self.options.seed)
        steps = self.options.progress(range(self.draws), "Permuting")
        null = np.array([self._change(rng.random(structure.units) < 0.5) for _ in steps])
        reach = abs(self._change(np.zeros(structure.units, dtype=bool))) * (1 - 1e-9)
        return Permutation(sampled_p(null, reach), "sampled", null)

    def _change(self, swapped_units: Array) -> float:
        form, (baseline, candidate) = self.metric.needs, self._sides
        old, new = baseline.predicted(form), candidate.predicted(form)
        swapped = np.tile(self.structure.by_row(swapped_units), self.structure.repeats)
        if old.ndim > 1:
            swapped = swapped[:, None]
        before = self._by_repeat(baseline.with_predicted(form, np.where(swapped, new, old)))
        after = self._by_repeat(baseline.with_predicted(form, np.where(swapped, old, new)))
        return float((after - before).mean())
