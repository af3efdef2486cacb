"""Metrics of the confusion table. Leading axes of a table hold many tables at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from comparator.arrays import Array
from comparator.metrics import kappa
from comparator.metrics.metric import Measured
from comparator.metrics.rows import Rows

Average = Literal["positive", "macro", "weighted", "over true classes"]


@dataclass(frozen=True)
class TableFormula:
    value: Callable[[Array], Array]
    slope: Callable[[Array], Array]  # the value's derivative by each cell's share, up to a constant

    def __call__(self, rows: Rows) -> Measured:
        classes = len(rows.classes)
        cells = kappa.cells(rows.truth, rows.label, classes)
        counts = kappa.counts(cells, classes, rows.weights)
        shares = counts / counts.sum()
        slopes = np.where(counts > 0, self.slope(shares), 0.0)
        return float(self.value(counts)), (slopes - (slopes * shares).sum()).take(cells)


class Margins(NamedTuple):
    """For each class: rows that are it, rows called it, and rows rightly called it."""

    true: Array
    called: Array
    right: Array

    @staticmethod
    def of(table: Array) -> "Margins":
        return Margins(table.sum(-1), table.sum(-2), table.diagonal(axis1=-2, axis2=-1))


class Count(NamedTuple):
    """A count of rows for each class, as so many times each margin and the total."""

    true: int = 0
    called: int = 0
    right: int = 0
    total: int = 0

    def of(self, margins: Margins) -> Array:
        total = margins.true.sum(-1, keepdims=True)
        counts = self.true * margins.true + self.called * margins.called + self.right * margins.right
        return np.asarray(counts + self.total * total)


class Rate(NamedTuple):
    """One count over another, for each class. With nothing to divide by it is 0, as in scikit-learn."""

    top: Count
    bottom: Count

    def averaged(self, average: Average) -> TableFormula:
        return TableFormula(partial(self._value, average=average), partial(self._slope, average=average))

    def _value(self, table: Array, average: Average) -> Array:
        margins = Margins.of(table)
        rates = _divided(self.top.of(margins), self.bottom.of(margins))
        return np.asarray((rates * _class_shares(margins, average)).sum(-1))

    def _slope(self, shares: Array, average: Average) -> Array:
        margins = Margins.of(shares)
        bottom = self.bottom.of(margins)
        rates = _divided(self.top.of(margins), bottom)
        scale = _divided(_class_shares(margins, average), bottom)
        by_true = scale * (self.top.true - rates * self.bottom.true)
        by_called = scale * (self.top.called - rates * self.bottom.called)
        by_right = scale * (self.top.right - rates * self.bottom.right)
        if average == "weighted":  # a row also adds to its own class's share
            by_true = by_true + rates
        return np.asarray(np.diag(by_right) + np.add.outer(by_true, by_called))


PRECISION = Rate(Count(right=1), Count(called=1))
RECALL = Rate(Count(right=1), Count(true=1))
F1 = Rate(Count(right=2), Count(true=1, called=1))
SPECIFICITY = Rate(Count(total=1, true=-1, called=-1, right=1), Count(total=1, true=-1))


def _divided(top: Array, bottom: Array) -> Array:
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf))


def _class_shares(margins: Margins, average: Average) -> Array:
    if average == "positive":
        return np.asarray(np.arange(margins.true.shape[-1]) == 1)
    if average == "weighted":
        sizes = margins.true
    else:
        sizes = (margins.true + margins.called if average == "macro" else margins.true) > 0
    return np.asarray(sizes / sizes.sum(-1, keepdims=True))


def _accuracy(table: Array) -> Array:
    true, _, right = Margins.of(table)
    return np.asarray(right.sum(-1) / true.sum(-1))


def _kappa_slope(shares: Array, power: int) -> Array:
    true, called, _ = Margins.of(shares)
    cost = kappa.weights(len(shares), power)
    by_chance = np.add.outer(cost @ called, true @ cost)
    return np.asarray(((1 - kappa.kappa(shares, power)) * by_chance - cost) / (true @ cost @ called))


def _mcc(table: Array) -> Array:
    true, called, right = Margins.of(table.astype(float))
    total = true.sum(-1)
    true_spread = np.where(np.count_nonzero(true, axis=-1) > 1, total**2 - (true**2).sum(-1), np.nan)
    # One class called every time scores 0, as in scikit-learn.
    called_spread = np.where(np.count_nonzero(called, axis=-1) > 1, total**2 - (called**2).sum(-1), np.inf)
    covariance = right.sum(-1) * total - (true * called).sum(-1)
    return np.asarray(covariance / np.sqrt(true_spread * called_spread))


def _mcc_slope(shares: Array) -> Array:
    true, called, _ = Margins.of(shares)
    if np.count_nonzero(called) == 1:
        return np.zeros_like(shares)
    true_spread, called_spread = 1 - true @ true, 1 - called @ called
    direct = (np.eye(len(shares)) - np.add.outer(called, true)) / np.sqrt(true_spread * called_spread)
    return np.asarray(direct + _mcc(shares) * np.add.outer(true / true_spread, called / called_spread))


def weighted_kappa(power: int) -> TableFormula:
    return TableFormula(partial(kappa.kappa, power=power), partial(_kappa_slope, power=power))


ACCURACY = TableFormula(_accuracy, lambda shares: np.eye(len(shares)))
MCC = TableFormula(_mcc, _mcc_slope)
