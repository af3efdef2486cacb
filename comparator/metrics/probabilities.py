"""Losses of predicted probabilities."""

import numpy as np

from comparator.metrics.metric import Measured, mean_of
from comparator.metrics.rows import Rows


def log_loss(rows: Rows) -> Measured:
    return mean_of(-np.log(np.maximum(rows.chance_of_the_truth, np.finfo(float).eps)), rows)


def brier(rows: Rows) -> Measured:
    chances = rows.probabilities
    squares = np.einsum("ij,ij->i", chances, chances, dtype=float) - 2 * rows.chance_of_the_truth + 1
    return mean_of(squares / 2 if len(rows.classes) == 2 else squares, rows)  # scikit-learn's convention
