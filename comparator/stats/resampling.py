"""Noise and a permutation test for a user's own metric, which has no influence values to go by."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from comparator.arrays import Array
from comparator.evidence.joining import Structure
from comparator.metrics.catalogue import Metric
from comparator.metrics.rows import Rows
from comparator.stats.exact import Permutation, sampled_p
from comparator.stats.noise import Noise

Progress = Callable[[range, str], Iterable[int]]


def by_repeat(rows: Rows, metric: Metric, structure: Structure, chosen: Array | slice = slice(None)) -> Array:
    return np.array([metric.value(rows.take(part).take(chosen)) for part in structure.each_repeat])


def bootstrap(
    sides: tuple[Rows, Rows], metric: Metric, structure: Structure, draws: int, seed: int, progress: Progress
) -> list[Noise]:
    """The noise of the baseline, the candidate and their difference."""
    rng = np.random.default_rng(seed)
    drawn = np.empty((2, draws, structure.repeats))
    for draw in progress(range(draws), "Resampling"):
        times = np.bincount(rng.integers(structure.units, size=structure.units), minlength=structure.units)
        chosen = np.repeat(np.arange(structure.rows), times if structure.group is None else times[structure.group])
        drawn[:, draw] = [by_repeat(side, metric, structure, chosen) for side in sides]
    folds = structure.each_fold() if structure.folds * structure.repeats > 1 else []
    scores = np.array([[metric.value(side.take(fold)) for fold in folds] for side in sides])

    def noise(draws: Array, fold_scores: Array) -> Noise:
        scale = structure.units / max(structure.units - 1, 1)
        between = float(fold_scores.var(ddof=1)) / structure.folds if folds else 0.0
        pooled, single = float(draws.mean(1).var(ddof=1)), float(draws.var(0, ddof=1).mean())
        return Noise.of(scale * pooled, max(structure.units - 1, 1), scale * single, between, structure)

    return [*map(noise, drawn, scores), noise(drawn[1] - drawn[0], scores[1] - scores[0])]


def swap_rows(
    sides: tuple[Rows, Rows], metric: Metric, structure: Structure, draws: int, seed: int, progress: Progress
) -> Permutation:
    form = "label" if metric.needs == "label" else "score" if metric.needs == "score" else "probabilities"
    first, second = (side.forms()[form] for side in sides)

    def change(swapped: Array) -> float:
        mask = np.tile(swapped if structure.group is None else swapped[structure.group], structure.repeats)
        mask = mask.reshape(-1, *[1] * (first.ndim - 1))
        mixed = (np.where(mask, second, first), np.where(mask, first, second))
        before, after = (
            by_repeat(replace(sides[0], scale=sides[0].scale, **{form: x}), metric, structure) for x in mixed
        )
        return float((after - before).mean())

    rng = np.random.default_rng(seed)
    null = np.array([change(rng.random(structure.units) < 0.5) for _ in progress(range(draws), "Permuting")])
    reach = abs(change(np.zeros(structure.units, dtype=bool))) * (1 - 1e-9)
    return Permutation(sampled_p(null, reach), "sampled", null)
