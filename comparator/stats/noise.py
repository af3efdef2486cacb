"""How far a metric pooled over predictions would move with new rows and new training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from comparator.arrays import Array
from comparator.evidence.structure import Structure
from comparator.metrics.metric import Metric
from comparator.metrics.rows import Rows
from comparator.stats.spread import Spread

Quantity = Literal["baseline", "candidate", "change"]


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
            # Seeds and rows are crossed. Part of the seeds' spread is luck on single rows, which `pooled` has already.
            seeds = structure.repeats
            on_single_rows = (single - pooled) * seeds / max(seeds - 1, 1)
            return Noise(pooled, freedom, max(between - on_single_rows, 0.0) / seeds, max(seeds - 1, 1))
        excess = max(between - single, 0.0) / structure.fresh_repeats
        return Noise(pooled, freedom, excess, structure.fresh_repeats * (structure.folds - 1))

    def with_seeds(self, sides: Sequence[tuple["Noise", int]]) -> "Noise":
        """Add each side's training noise, given with its count of seeds. A lone seed is taken to vary as others do."""
        seeded = [(noise, seeds) for noise, seeds in sides if seeds > 1]
        parts = [noise.training * (1 + seeds * (len(sides) - len(seeded))) for noise, seeds in seeded]
        if not (total := sum(parts)):
            return self
        inverse = sum((part / total) ** 2 / (seeds - 1) for part, (_, seeds) in zip(parts, seeded, strict=True))
        return replace(self, training=total, training_freedom=1 / inverse)

    def spread(self, value: float) -> Spread:
        total = self.rows + self.training
        if not total:
            return Spread(value, 0.0, 1.0)
        inverse = (self.rows / total) ** 2 / self.rows_freedom + (self.training / total) ** 2 / self.training_freedom
        return Spread(value, total**0.5, 1 / inverse)  # Satterthwaite's degrees of freedom

    def with_more_rows(self, times: float, structure: Structure) -> "Noise":
        """Models that train on more rows also vary less. On one test set, the models stay as they are."""
        training = self.training if structure.folds == 1 else self.training / times
        return replace(self, rows=self.rows / times, rows_freedom=self.rows_freedom * times, training=training)

    def with_more_repeats(self, times: float) -> "Noise":
        return replace(self, training=self.training / times, training_freedom=self.training_freedom * times)


@dataclass(frozen=True)
class Influences:
    by_repeat: Array  # the metric's value in each
    by_row: Array  # repeats by rows

    @staticmethod
    def of(rows: Rows, metric: Metric, structure: Structure) -> "Influences":
        parts = structure.of_side(len(rows)).each_repeat
        values, influence = zip(*(metric.measure(rows.take(part)) for part in parts), strict=True)
        return Influences(np.array(values), influence[0][None] if len(values) == 1 else np.array(influence))

    @property
    def value(self) -> float:
        return float(self.by_repeat.mean()) + 0.0  # never -0.0

    def averaged(self) -> "Influences":
        return Influences(self.by_repeat.mean(keepdims=True), self.by_row.mean(0, keepdims=True))

    def minus(self, other: "Influences") -> "Influences":
        return Influences(self.by_repeat - other.by_repeat, self.by_row - other.by_row)

    def noise(self, structure: Structure) -> Noise:
        structure = structure.of_side(self.by_row.size)
        units, influence, repeated = structure.units, self.by_row, structure.repeats > 1
        if units < 2:
            return Noise(0.0, 1.0)
        scale = units / (units - 1) / structure.rows**2
        squares = np.square(structure.by_unit(influence.mean(0) if repeated else influence[0]))
        pooled = single = float(squares.sum()) * scale
        if repeated:
            single = float(np.mean([np.square(structure.by_unit(part)).sum() for part in influence])) * scale
        # Where a few rows hold most of the variance, it is only as well known as those few allow.
        squares /= squares.sum() or 1
        freedom = 1 / (1 / (units - 1) + max(float(np.square(squares, out=squares).sum()) - 3 / units, 0.0))

        if structure.fold is None:
            between = float(self.by_repeat.var(ddof=1)) if repeated else 0.0
        else:
            folds = structure.fold.reshape(influence.shape)
            between = float(np.mean([_between(fold, part) for fold, part in zip(folds, influence, strict=True)]))
        return Noise.of(pooled, freedom, single, between, structure)


def _between(fold: Array, influence: Array) -> float:
    totals, shares = np.bincount(fold, influence) / len(fold), np.bincount(fold) / len(fold)
    return float(totals @ totals / (1 - shares @ shares)) if shares.max() < 1 else 0.0
