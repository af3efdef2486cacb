"""Metrics of predicted numbers."""

from dataclasses import dataclass

import numpy as np

from comparator.arrays import Array, Floats
from comparator.metrics.metric import Formula, Measured, mean_of
from comparator.metrics.rows import Rows


def errors(rows: Rows) -> Floats:
    return np.subtract(rows.score, rows.target, dtype=float)


def mse(rows: Rows) -> Measured:
    return mean_of(errors(rows) ** 2, rows)


def rmse(rows: Rows) -> Measured:
    squared, influence = mse(rows)
    return squared**0.5, influence / (2 * squared**0.5 or 1)


def mae(rows: Rows) -> Measured:
    return mean_of(np.abs(errors(rows)), rows)


def mape(rows: Rows) -> Measured:
    """A fraction. Where a truth is 0 it is undefined, and not scikit-learn's 1e15."""
    relative = np.abs(errors(rows) / np.where(rows.target != 0, rows.target, np.nan))
    return mean_of(relative if rows.weights is None else np.where(rows.weight > 0, relative, 0.0), rows)


def pinball(quantile: float) -> Formula:
    def measure(rows: Rows) -> Measured:
        excess = errors(rows)
        return mean_of(np.maximum((1 - quantile) * excess, -quantile * excess), rows)

    return measure


def r2(rows: Rows) -> Measured:
    squared, of_error = mse(rows)
    variance, of_variance = mean_of((rows.target - rows.mean(rows.target)) ** 2, rows)
    if not (np.ptp(rows.target) and variance):
        return float("nan"), np.full(len(rows), np.nan)
    unexplained = squared / variance
    return 1 - unexplained, (unexplained * of_variance - of_error) / variance


@dataclass(frozen=True)
class _Standardised:
    values: Floats
    deviation: float

    @staticmethod
    def of(values: Array, rows: Rows) -> "_Standardised":
        centred = values - rows.mean(values)
        deviation = rows.mean(centred**2) ** 0.5 if np.ptp(values) else float("nan")
        return _Standardised(centred / deviation, deviation)


def _correlation(first: _Standardised, second: _Standardised, rows: Rows) -> Measured:
    products = first.values * second.values
    value = rows.mean(products)
    return value, products - value * (first.values**2 + second.values**2) / 2


def pearson(rows: Rows) -> Measured:
    return _correlation(_Standardised.of(rows.target, rows), _Standardised.of(rows.score, rows), rows)


def spearman(rows: Rows) -> Measured:
    """Pearson's correlation of the ranks. A row also moves the rank of every row above it."""
    true_place, called_place = (np.unique(each, return_inverse=True)[1] for each in (rows.target, rows.score))
    true, called = (_Standardised.of(_mid_ranks(place, rows), rows) for place in (true_place, called_place))
    value, influence = _correlation(true, called, rows)
    for place, own, other in ((true_place, true, called), (called_place, called, true)):
        slopes = (other.values - value * own.values) / own.deviation
        by_place = np.bincount(place, slopes if rows.weights is None else slopes * rows.weight / rows.weight.mean())
        above = (by_place.sum() - np.cumsum(by_place) + by_place / 2)[place] / len(rows)
        influence += above - rows.mean(above)
    return value, influence


def _mid_ranks(place: Array, rows: Rows) -> Floats:
    """As shares of the total weight, with ties given their mean rank."""
    totals = rows.totals(place)
    return np.asarray(((np.cumsum(totals) - totals / 2) / totals.sum())[place])
