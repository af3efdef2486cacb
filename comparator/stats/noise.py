"""How far a metric pooled over predictions would move with new rows and new training."""

from dataclasses import dataclass, replace

import numpy as np

from comparator.arrays import Array
from comparator.evidence.joining import Structure
from comparator.metrics.catalogue import Metric
from comparator.metrics.rows import Rows
from comparator.stats.spread import Spread

# Settled on the development worlds of docs/calibration.md.
LEAST_ALLOWANCE, NO_SKILL_ALLOWANCE = 1.1, 1.7


@dataclass(frozen=True)
class Noise:
    """Variances from the draw of the rows and from training, each with its degrees of freedom."""

    rows: float
    rows_freedom: float
    training: float = 0.0
    training_freedom: float = 1.0

    @staticmethod
    def of(pooled: float, freedom: float, single: float, between: float, structure: Structure) -> "Noise":
        """`pooled` is the rows' variance over all repeats, and `single` that in one.

        `between` is the variance that the folds of one repeat suggest: what exceeds `single` is training noise.
        """
        if structure.folds == 1:
            return Noise(pooled, freedom, between / structure.repeats, max(structure.repeats - 1, 1))
        excess = max(between - single, 0.0) / structure.repeats
        return Noise(pooled, freedom, excess, structure.repeats * (structure.folds - 1))

    def spread(self, value: float) -> Spread:
        total = self.rows + self.training
        if not total:
            return Spread(value, 0.0, 1.0)
        inverse = (self.rows / total) ** 2 / self.rows_freedom + (self.training / total) ** 2 / self.training_freedom
        return Spread(value, total**0.5, 1 / inverse)  # Satterthwaite's degrees of freedom

    def with_more(self, rows: float = 1, repeats: float = 1) -> "Noise":
        """After multiplying the rows or the repeats."""
        return replace(
            self,
            rows=self.rows / rows,
            rows_freedom=self.rows_freedom * rows,
            training=self.training / repeats,
            training_freedom=self.training_freedom * repeats,
        )


def from_influence(values: Array, influence: Array, structure: Structure) -> Noise:
    """`values` has one entry a repeat, and `influence` one row a repeat."""
    units, rows = structure.units, structure.rows
    if units < 2:
        return Noise(0.0, 1.0)
    scale = units / (units - 1) / rows**2
    squares = np.square(structure.by_unit(influence.mean(0) if structure.repeats > 1 else influence[0]))
    pooled = single = float(squares.sum()) * scale
    if structure.repeats > 1:
        single = float(np.mean([np.square(structure.by_unit(part)).sum() for part in influence])) * scale
    # Where a few rows hold most of the variance, it is only as well known as those few allow.
    squares /= squares.sum() or 1
    freedom = 1 / (1 / (units - 1) + max(float(np.square(squares, out=squares).sum()) - 3 / units, 0.0))

    if structure.fold is None:
        between = float(values.var(ddof=1)) if structure.repeats > 1 else 0.0
    else:
        folds = structure.fold.reshape(influence.shape)
        between = float(np.mean([_between(fold, part) for fold, part in zip(folds, influence, strict=True)]))
    return Noise.of(pooled, freedom, single, between, structure)


def _between(fold: Array, influence: Array) -> float:
    totals, shares = np.bincount(fold, influence) / len(fold), np.bincount(fold) / len(fold)
    return float(totals @ totals / (1 - shares @ shares)) if shares.max() < 1 else 0.0


def allowance(sides: tuple[Rows, Rows], metric: Metric) -> float:
    """The factor on the rows' variance, since each row also trains the other folds' models.

    That matters little for a model that has converged on a real signal. It matters more the less skill
    the model has and, for a loss, the more its predictions are shrunk: docs/statistics.md has the reasons.
    """
    skills, slopes = zip(*(_fit(rows.sample(), metric) for rows in sides), strict=True)
    unskilled = NO_SKILL_ALLOWANCE * (1 - max(min(skills), 0) / 2) ** 2
    shrunk = (2 - 1 / max(sum(slopes) / 2, 1)) ** 2 if metric.needs in ("score", "probabilities") else 1
    return float(max(LEAST_ALLOWANCE, unskilled, shrunk))


def _fit(rows: Rows, metric: Metric) -> tuple[float, float]:
    """The correlation of truth and prediction, and the slope of the one on the other."""
    truth = rows.target if metric.needs == "score" else rows.truth
    if metric.needs == "label":
        predicted = rows.label
    elif metric.needs == "score" or not len(rows.probabilities):
        predicted = rows.score
    else:
        predicted = rows.probabilities @ np.arange(len(rows.scale.labels))
    x, y = predicted - predicted.mean(dtype=float), truth - truth.mean(dtype=float)
    xx, xy, yy = float(x @ x), float(x @ y), float(y @ y)
    return (xy / xx**0.5 / yy**0.5, xy / xx) if xx and yy else (0.0, 0.0)
