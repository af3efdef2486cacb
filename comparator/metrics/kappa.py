"""Weighted kappa from its O, W and E matrices. Leading axes hold many tables at once."""

from functools import lru_cache

import numpy as np

from comparator.arrays import Array, Floats


def observed(truth: Array, predicted: Array, classes: int, weight: Array | None = None) -> Array:
    """O: rows by true class and predicted class, both given as positions on the label scale."""
    if classes == 2 and weight is None:  # counting ones is several times faster than sorting rows into cells
        true, called, both = map(np.count_nonzero, (truth, predicted, truth & predicted))
        return np.array([[len(truth) - true - called + both, called - both], [true - both, both]])
    return counts(cells(truth, predicted, classes), classes, weight)


def cells(truth: Array, predicted: Array, classes: int) -> Array:
    """Each row's place in the flattened table."""
    places = np.multiply(truth, classes, dtype=np.intp)
    places += predicted
    return np.asarray(places)


def counts(places: Array, classes: int, weight: Array | None) -> Array:
    return np.bincount(places, weight, minlength=classes**2).reshape(classes, classes)


@lru_cache(maxsize=8)
def weights(classes: int, power: int = 2) -> Floats:
    """W: the cost of each confusion. Power 2 is quadratic, 1 linear and 0 unweighted."""
    distance = np.abs(np.subtract.outer(np.arange(classes), np.arange(classes))) / max(classes - 1, 1)
    cost = np.where(distance > 0, distance**power, 0.0)
    cost.flags.writeable = False
    return cost


def expected(table: Array) -> Array:
    """E: the table that chance would give with the same margins."""
    true, shares_called = _margins(table)
    return np.asarray(true[..., :, None] * shares_called[..., None, :])


def _margins(table: Array) -> tuple[Array, Array]:
    true, called = np.einsum("...ij->...i", table), np.einsum("...ij->...j", table)
    return true, called / np.einsum("...j->...", called)[..., None]


def weighted(table: Array, cost: Floats) -> Array:
    return np.asarray(np.einsum("...ij,ij->...", table, cost))


def kappa(table: Array, power: int = 2) -> Array:
    """1 - sum(W O) / sum(W E). NaN where truth and prediction are one and the same class."""
    cost = weights(table.shape[-1], power)
    with np.errstate(invalid="ignore"):
        true, shares_called = _margins(table)
        by_chance = np.einsum("...j,...j->...", true @ cost, shares_called)  # sum(W E), without making E
        return np.asarray(1 - weighted(table, cost) / by_chance)
