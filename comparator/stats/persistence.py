"""The variance of a sum over time, when neighbouring periods resemble each other.

Only the slowest waves in a series say how far its mean may be off, so the variance is that of its first few cosine
terms (Lazarus, Lewis, Stock and Watson 2018). The more the series persists, the fewer of them are slow enough.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import stdtr

from comparator.arrays import Floats
from comparator.evidence.timeline import MOST_PERIODS, in_runs

# Settled on the simulated series of docs/calibration.md.
_PERIODS_A_TERM, _UNCOUNTED_PERIODS, _USUAL_LEAST_TERMS = 15, 30, 2.5
_TERMS_AT_A_HALF = 1 / 7  # for each period, where neighbours correlate by a half
_FEWEST_TO_CORRELATE = 24
_HOPED_FOR = 0.25  # a series with fewer slow terms is too short to say how long it persists


@dataclass(frozen=True)
class LongRun:
    variance: float  # of the sum of the series
    terms: float  # which are its degrees of freedom
    slow_terms: float  # how many are slow enough for the persistence that was seen; it grows with the length

    @staticmethod
    def of(series: Floats) -> "LongRun":
        from scipy.fft import dct  # which only rows in time need

        periods = len(series)
        series = np.bincount(in_runs(np.arange(periods), MOST_PERIODS), series).astype(float)
        energy = np.square(dct(series, norm="ortho")[1:])
        if not energy.sum() > 0:
            return LongRun(float(energy.sum()), 1.0, 1.0)
        slow = _slow_terms(energy)
        terms = _terms(periods, slow)
        shares = np.clip(terms - np.arange(len(energy)), 0, 1)
        return LongRun(len(series) * float(shares @ energy) / terms, terms, slow)

    def terms_if_longer(self, times: float, periods: int) -> float:
        return _terms(periods, max(self.slow_terms, _HOPED_FOR) * times)


def _terms(periods: int, slow_terms: float) -> float:
    usual = max((min(periods, MOST_PERIODS) - _UNCOUNTED_PERIODS) / _PERIODS_A_TERM, _USUAL_LEAST_TERMS)
    return max(min(usual, slow_terms, periods - 1), 1.0)


def _slow_terms(energy: Floats) -> float:
    """From the correlation of neighbours, in the series and in ever smoother ones, where noise and cycles hide less."""
    periods = len(energy) + 1
    correlation = float(energy @ np.cos(np.pi * np.arange(1, periods) / periods) / (energy.sum() or 1))
    unbiased = min(max(correlation + (1 + 3 * correlation) / periods, 1e-3), 0.99)
    terms = _TERMS_AT_A_HALF * periods * (1 - unbiased) / unbiased
    smoother = energy[: len(energy) // 2]
    return min(terms, _slow_terms(smoother)) if len(smoother) >= _FEWEST_TO_CORRELATE else terms


def diebold_mariano(differences: Floats) -> float | None:
    """The two-sided p-value, with Newey and West's variance and Harvey's correction."""
    count, centred = len(differences), differences - differences.mean()
    lags = min(ceil(count ** (1 / 3)), count - 1)
    covariances = np.array([centred[lag:] @ centred[: count - lag] for lag in range(lags + 1)]) / count
    variance = 2 * float(covariances @ (1 - np.arange(lags + 1) / (lags + 1))) - covariances[0]
    if not variance > 1e-28 * float(differences @ differences):
        return None
    statistic = float(differences.mean()) * ((count - 1) / variance) ** 0.5
    return max(2 * float(stdtr(count - 1, -abs(statistic))), 1e-300)
