"""Losses of predicted probabilities."""

import numpy as np

from comparator.arrays import Floats
from comparator.metrics.metric import Measured, mean_of
from comparator.metrics.rows import Rows


def _of_the_truth(rows: Rows) -> Floats:
    return rows.probabilities[np.arange(len(rows)), rows.truth].astype(float)


def log_loss(rows: Rows) -> Measured:
    return mean_of(-np.log(np.maximum(_of_the_truth(rows), np.finfo(float).eps)), rows)


def brier(rows: Rows) -> Measured:
    chances = rows.probabilities
    squares = np.einsum("ij,ij->i", chances, chances, dtype=float) - 2 * _of_the_truth(rows) + 1
    return mean_of(squares / 2 if len(rows.classes) == 2 else squares, rows)  # scikit-learn's convention
