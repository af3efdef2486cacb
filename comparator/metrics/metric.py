"""What a metric is: the one owner of its name, direction, sign, range and formula.

A formula gives the value and each row's influence: the delta method's term, whose mean over a new
sample is the value's error. An undefined value is NaN here, and None with a finding in a verdict.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np

from comparator.arrays import Array, Floats
from comparator.metrics import kappa
from comparator.metrics.rows import Form, Rows, TaskKind

Measured = tuple[float, Floats]
Formula = Callable[[Rows], Measured]

ANY_TASK: tuple[TaskKind, ...] = ("ordinal", "binary", "classes", "regression")
WITH_CLASSES: tuple[TaskKind, ...] = ("ordinal", "binary", "classes")
WITH_NUMBERS: tuple[TaskKind, ...] = ("ordinal", "binary", "regression")
ORDERED: tuple[TaskKind, ...] = ("ordinal", "binary")
BINARY: tuple[TaskKind, ...] = ("binary",)


@dataclass(frozen=True)
class Metric:
    name: str  # as the user calls it
    higher_is_better: bool  # after the sign is applied
    needs: Form = "label"
    formula: Formula | None = field(default=None, compare=False)  # None where it can only be logged
    tasks: tuple[TaskKind, ...] = ANY_TASK
    bounds: tuple[float, float] = (-inf, inf)
    aliases: tuple[str, ...] = ()
    standard_name: str = ""  # in the catalogue, whatever the spelling or sign; empty for any other metric
    sign: int = 1
    direction_stated: bool = False
    undirected: bool = False  # only named so far: the evidence must say which way is better
    of_table: Callable[[Array], Array] | None = field(default=None, compare=False)  # from confusion counts alone
    has_influence: bool = True  # without it, the metric is resampled
    is_mean: bool = False  # of one term a row
    follows_mse: bool = False  # it depends on the predictions only through their mean squared error
    scale_free: bool = False  # stretching the predictions changes nothing
    of_positive: bool = False  # it speaks of the positive class
    of_own_calls: bool = False  # it is a share of the rows that the model itself picks, however few
    of_series: bool = False  # it needs each row's time, and libraries differ in how they define it
    needs_by_task: Mapping[TaskKind, Form] = field(default_factory=dict, compare=False)

    def __str__(self) -> str:
        return self.name if self.undirected else f"{self.name}:{'max' if self.higher_is_better else 'min'}"

    @property
    def is_loss(self) -> bool:
        """Whether lower is better before the sign is applied."""
        return self.higher_is_better == (self.sign < 0)

    def called(self, name: str) -> "Metric":
        return replace(self, name=name)

    def negated(self) -> "Metric":
        low, high = self.bounds
        return replace(self, higher_is_better=not self.higher_is_better, sign=-self.sign, bounds=(-high, -low))

    def for_task(self, task: TaskKind) -> "Metric":
        return replace(self, needs=self.needs_by_task[task]) if task in self.needs_by_task else self

    def measure(self, rows: Rows) -> Measured:
        assert self.formula, "only a metric that the rows give is measured"
        with np.errstate(invalid="ignore", divide="ignore"):
            value, influence = self.formula(rows)
            if rows.weights is not None and self.has_influence:
                influence = np.where(rows.weight > 0, influence * rows.weight / rows.weight.mean(), 0.0)
        return (value, influence) if self.sign > 0 else (-value, -influence)

    def value(self, rows: Rows) -> float:
        if self.of_table is None:
            return self.measure(rows)[0]
        with np.errstate(invalid="ignore", divide="ignore"):
            return float(self.of_table(confusion_counts(rows)))


def confusion_counts(rows: Rows) -> Array:
    return kappa.observed(rows.truth, rows.label, len(rows.classes), rows.weights)


def mean_of(terms: Floats, rows: Rows) -> Measured:
    """The terms become the influences, so as to spare a copy."""
    mean = rows.mean(terms)
    terms -= mean
    return mean, terms


def mean_score(rows: Rows) -> Measured:
    """For rows that each hold their own score or loss."""
    return mean_of(rows.score.astype(float), rows)
