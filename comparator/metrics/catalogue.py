"""Each metric, defined once for training, folds, rows, slices and ranking.

A metric gives its value and each row's influence: the delta method's term, whose mean over a new
sample is the value's error. An undefined value is NaN here, and None with a finding in a verdict.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from comparator.arrays import Array, Floats
from comparator.metrics import kappa
from comparator.metrics.rows import Rows

Measured = tuple[float, Floats]
Form = Literal["label", "score", "probabilities", "ranking"]


@dataclass(frozen=True)
class Metric:
    needs: Form
    measure: Callable[[Rows], Measured]
    of_table: Callable[[Array], Array] | None = None  # where the confusion counts are all it depends on
    ordinal: bool = False
    is_mean: bool = False  # of one term a row
    has_influence: bool = True

    def __call__(self, rows: Rows) -> Measured:
        with np.errstate(invalid="ignore", divide="ignore"):
            return self.measure(rows)

    def negated(self) -> "Metric":
        def measure(rows: Rows) -> Measured:
            value, influence = self.measure(rows)
            return -value, -influence

        return replace(self, measure=measure)

    def value(self, rows: Rows) -> float:
        if self.of_table is None:
            return self(rows)[0]
        return float(self.of_table(kappa.observed(rows.truth, rows.label, len(rows.scale.labels))))


def _from_table(value: Callable[[Array], Array], slope: Callable[[Array], Array], ordinal: bool = False) -> Metric:
    """`slope` is the derivative of `value` by each cell's share of the rows."""

    def measure(rows: Rows) -> Measured:
        counts = kappa.observed(rows.truth, rows.label, len(rows.scale.labels))
        shares = counts / len(rows)
        slopes = np.where(counts > 0, slope(shares), 0.0)
        return float(value(counts)), (slopes - (slopes * shares).sum())[rows.truth, rows.label]

    return Metric("label", measure, value, ordinal)


def _margins(table: Array) -> tuple[Array, Array, Array]:
    """For each class: rows that are it, rows called it, and rows rightly called it."""
    return table.sum(-1), table.sum(-2), table.diagonal(axis1=-2, axis2=-1)


def _mean_ratio(top: Array, bottom: Array) -> Array:
    """The mean over the classes that occur."""
    return np.asarray((top / np.where(bottom > 0, bottom, 1)).sum(-1) / (bottom > 0).sum(-1))


def _kappa_slope(shares: Array, power: int) -> Array:
    true, called, _ = _margins(shares)
    cost = kappa.weights(len(shares), power)
    by_chance = np.add.outer(cost @ called, true @ cost)
    return np.asarray(((1 - kappa.kappa(shares, power)) * by_chance - cost) / (true @ cost @ called))


def _accuracy(table: Array) -> Array:
    true, _, right = _margins(table)
    return np.asarray(right.sum(-1) / true.sum(-1))


def _balanced_accuracy(table: Array) -> Array:
    true, _, right = _margins(table)
    return _mean_ratio(right, true)


def _balanced_accuracy_slope(shares: Array) -> Array:
    true, _, right = _margins(shares)
    return np.asarray((np.eye(len(shares)) - (right / true)[:, None]) / true[:, None] / (true > 0).sum())


def _macro_f1(table: Array) -> Array:
    true, called, right = _margins(table)
    return _mean_ratio(2 * right, true + called)


def _macro_f1_slope(shares: Array) -> Array:
    true, called, right = _margins(shares)
    dilution = 2 * right / (true + called) ** 2
    return np.asarray((np.diag(2 / (true + called)) - np.add.outer(dilution, dilution)) / (true + called > 0).sum())


def _mcc(table: Array) -> Array:
    true, called, right = _margins(table.astype(float))
    total = true.sum(-1)
    true_spread, called_spread = total**2 - (true**2).sum(-1), total**2 - (called**2).sum(-1)
    covariance = right.sum(-1) * total - (true * called).sum(-1)
    # One class called every time scores 0, as in scikit-learn.
    spread = np.where(true_spread > 0, true_spread, np.nan) * np.where(called_spread > 0, called_spread, 1)
    return np.asarray(covariance / np.sqrt(spread))


def _mcc_slope(shares: Array) -> Array:
    true, called, _ = _margins(shares)
    if np.count_nonzero(called) == 1:
        return np.zeros_like(shares)
    true_spread, called_spread = 1 - true @ true, 1 - called @ called
    direct = (np.eye(len(shares)) - np.add.outer(called, true)) / np.sqrt(true_spread * called_spread)
    return np.asarray(direct + _mcc(shares) * np.add.outer(true / true_spread, called / called_spread))


def _mean(losses: Array) -> Measured:
    mean = float(losses.mean())
    losses -= mean
    return mean, losses


def _errors(rows: Rows) -> Floats:
    return np.subtract(rows.score, rows.target, dtype=float)


def _mse(rows: Rows) -> Measured:
    return _mean(_errors(rows) ** 2)


def _rmse(rows: Rows) -> Measured:
    mse, influence = _mse(rows)
    return mse**0.5, influence / (2 * mse**0.5 or 1)


def _r2(rows: Rows) -> Measured:
    mse, of_error = _mse(rows)
    variance, of_variance = _mean((rows.target - rows.target.mean(dtype=float)) ** 2)
    unexplained = mse / variance if np.ptp(rows.target) else float("nan")
    return 1 - unexplained, (unexplained * of_variance - of_error) / variance


def _log_loss(rows: Rows) -> Measured:
    given = rows.probabilities[np.arange(len(rows)), rows.truth].astype(float)
    return _mean(-np.log(np.maximum(given, np.finfo(float).eps)))


def _brier(rows: Rows) -> Measured:
    chances = rows.probabilities
    squares = np.einsum("ij,ij->i", chances, chances, dtype=float) - 2 * chances[np.arange(len(rows)), rows.truth] + 1
    return _mean(squares / 2 if chances.shape[1] == 2 else squares)  # scikit-learn's convention


def _auc(rows: Rows) -> Measured:
    """With more than two classes, the mean of each one against the rest."""
    if len(rows.scale.labels) == 2:
        return _binary_auc(rows.truth == 1, rows.probabilities[:, 1] if len(rows.probabilities) else rows.score)
    present = np.flatnonzero(np.bincount(rows.truth))
    total, influence = 0.0, np.zeros(len(rows))
    for position in present:
        value, part = _binary_auc(rows.truth == position, rows.probabilities[:, position])
        total, influence = total + value, influence + part
    return total / len(present), influence / len(present)


def _binary_auc(positive: Array, scores: Array) -> Measured:
    """The influences are DeLong's placement values."""
    _, tie = np.unique(scores, return_inverse=True)
    ups = np.bincount(tie, weights=positive)
    downs = np.bincount(tie) - ups
    beaten = (np.cumsum(downs) - downs / 2) / downs.sum()
    beaten_by = 1 - (np.cumsum(ups) - ups / 2) / ups.sum()
    auc = float((beaten * ups).sum() / ups.sum())
    share = positive.mean()
    return auc, np.where(positive, ((beaten - auc) / share)[tie], ((beaten_by - auc) / (1 - share))[tie])


def _kappa(power: int) -> Metric:
    return _from_table(partial(kappa.kappa, power=power), partial(_kappa_slope, power=power), ordinal=power > 0)


METRICS = {
    "kappa": _kappa(2),
    "kappa_linear": _kappa(1),
    "kappa_unweighted": _kappa(0),
    "accuracy": _from_table(_accuracy, lambda shares: np.eye(len(shares))),
    "balanced_accuracy": _from_table(_balanced_accuracy, _balanced_accuracy_slope),
    "macro_f1": _from_table(_macro_f1, _macro_f1_slope),
    "mcc": _from_table(_mcc, _mcc_slope),
    "auc": Metric("ranking", _auc),
    "log_loss": Metric("probabilities", _log_loss, is_mean=True),
    "brier": Metric("probabilities", _brier, is_mean=True),
    "mse": Metric("score", _mse, ordinal=True, is_mean=True),
    "rmse": Metric("score", _rmse, ordinal=True),
    "mae": Metric("score", lambda rows: _mean(np.abs(_errors(rows))), ordinal=True, is_mean=True),
    "r2": Metric("score", _r2, ordinal=True),
}
LOSSES = ("mse", "rmse", "mae", "log_loss", "brier")
