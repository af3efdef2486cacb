"""Errors of forecasts, scaled so that series of different sizes can be judged together."""

import numpy as np

from comparator.arrays import Floats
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
        return mean_of(np.abs(errors(rows)) / _naive_error(rows, season), rows)

    return measure


def _naive_error(rows: Rows, season: int) -> Floats:
    """For each row, the mean error in its series of repeating the truth from `season` steps before.

    It is NaN where the series is too short or never changes, or where it has two truths for one time.
    """
    series = np.unique(rows.series, return_inverse=True)[1]
    order = np.lexsort((rows.time, series))
    owner, time, truth = series[order], rows.time[order], rows.target[order].astype(float)
    again = (owner[1:] == owner[:-1]) & (time[1:] == time[:-1])  # forecast from several cutoffs
    if (again & (truth[1:] != truth[:-1])).any():
        return np.full(len(rows), np.nan)
    once = np.append(True, ~again)
    owner, truth = owner[once], truth[once]
    within = owner[season:] == owner[:-season]
    steps, of_series = np.abs(truth[season:] - truth[:-season])[within], owner[season:][within]
    naive = np.bincount(of_series, steps, owner[-1] + 1) / np.bincount(of_series, minlength=owner[-1] + 1)
    return np.asarray(np.where(naive > 0, naive, np.nan)[series])
