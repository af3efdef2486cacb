"""Measure how a row moves the change through training, and not only through being tested.

A row pulls each model that trains on it towards its own truth. That costs nothing on the loss that the model minimises,
where small moves cancel, but it moves any other metric. Predictions show three directions in which a model could have
been pulled: its level, its slope, and towards the other model. The metric's slope along each is measured directly.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from comparator.arrays import Array, Floats
from comparator.metrics.metric import Metric
from comparator.metrics.rows import Rows

# Settled on the development tables of docs/calibration.md.
_UNSEEN_DIRECTIONS = 1.5  # a model has more ways to move than its level and slope
_MOST_OF_ITS_OWN, _MOST_WITH_THE_OTHER = 9.0, 3.0


@dataclass(frozen=True)
class Pull:
    """Each row's influence through training, with the model free to move in two directions or in all three."""

    level_and_slope: Floats
    every_way: Floats

    @staticmethod
    def on_change(baseline: Rows, candidate: Rows, metric: Metric) -> "Pull | None":
        """None where the predictions have no scores on the scale of the truth."""
        if metric.needs not in ("score", "label") or not (
            _has_scores(baseline, metric) and _has_scores(candidate, metric)
        ):
            return None
        old, new = _pull(baseline, candidate.score, metric), _pull(candidate, baseline.score, metric)
        return Pull(new.level_and_slope - old.level_and_slope, new.every_way - old.every_way)

    def summed(self, part: Array) -> "Pull":
        return Pull(*(np.bincount(part, own).astype(float) for own in (self.level_and_slope, self.every_way)))

    def factor(self, tested: Floats) -> float:
        """The variance of both influences together, over that of the influence through being tested."""
        variance = float(tested.var())
        if not (variance > 0 and np.isfinite(self.every_way).all()):
            return 1.0
        own, every = (float((tested + pull).var()) / variance for pull in (self.level_and_slope, self.every_way))
        return max(min(1 + _UNSEEN_DIRECTIONS * (own - 1), _MOST_OF_ITS_OWN), min(every, _MOST_WITH_THE_OTHER))


def _has_scores(rows: Rows, metric: Metric) -> bool:
    """Labels that stand in for scores do not show how near each row is to a cut."""
    return metric.needs == "score" or len(np.unique(rows.score)) > len(rows.classes)


def _pull(rows: Rows, others: Array, metric: Metric) -> Pull:
    residuals = np.subtract(rows.target, rows.score, dtype=float)
    # Labels change in jumps, so their slope needs a step that takes many rows over a cut.
    step = 0.2 * float(rows.score.std()) if metric.needs == "label" else 0.08 * rows.mean(np.abs(residuals))
    value_of = _as_function_of_scores(rows, metric)
    if rows.weights is not None:
        residuals *= rows.weight / rows.weight.mean()

    def along(direction: Floats) -> Floats:
        if not (step and direction.any()):
            return np.zeros(len(rows))
        slope = (value_of(rows.score + step * direction) - value_of(rows.score - step * direction)) / (2 * step)
        return np.asarray(slope * direction * residuals)

    level = np.ones(len(rows))
    slope = _at_right_angles(rows.score, [level], rows)
    towards_the_other = _at_right_angles(others - rows.score, [level, slope], rows)
    level_and_slope = along(level) + along(slope)
    return Pull(level_and_slope, level_and_slope + along(towards_the_other))


def _at_right_angles(values: Array, directions: list[Floats], rows: Rows) -> Floats:
    """What the directions leave of the values, at unit size. It is zero where they leave only rounding."""
    left = values.astype(float)
    size = rows.mean(left**2)
    for direction in directions:
        left -= rows.mean(left * direction) * direction
    rest = rows.mean(left**2)
    return np.asarray(left / rest**0.5) if rest > 1e-12 * size else np.zeros(len(rows))


def _as_function_of_scores(rows: Rows, metric: Metric) -> Callable[[Array], float]:
    if metric.needs == "score":
        return lambda scores: metric.value(rows.with_predicted("score", scores))
    # The model's own cuts are not known. These give each class as many rows as it did.
    below = np.cumsum(np.bincount(rows.label, minlength=len(rows.classes)))[:-1]
    ordered = np.concatenate([[-np.inf], np.sort(rows.score), [np.inf]])
    cuts = (ordered[below] + ordered[below + 1]) / 2
    return lambda scores: metric.value(rows.with_predicted("label", _cut(scores, cuts)))


def _cut(scores: Array, cuts: Array) -> Array:
    """With the few cuts that grades have, this is several times faster than a search."""
    labels = np.zeros(len(scores), dtype=np.int16)
    for cut in cuts:
        labels += scores > cut
    return labels
