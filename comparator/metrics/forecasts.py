"""Errors of forecasts, scaled so that series of different sizes can be judged together."""

import numpy as np

from comparator.metrics.metric import Formula, Measured, mean_of
from comparator.metrics.regression import errors
from comparator.metrics.rows import Rows


def wape(rows: Rows) -> Measured:
    """A fraction: all the error over all the truth. Unlike MAPE it is defined where some truths are 0."""
    missed, sizes = np.abs(errors(rows)), np.abs(rows.target, dtype=float)
    size = rows.mean(sizes) or float("nan")
    value = rows.mean(missed) / size
    return value, (missed - value * sizes) / size


def mase(season: int) -> Formula:
    def measure(rows: Rows) -> Measured:
        assert rows.history, "only rows in time give it"
        return mean_of(np.abs(errors(rows)) / rows.history.naive_error(season)[rows.series], rows)

    return measure
