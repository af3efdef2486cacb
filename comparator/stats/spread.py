"""A value with its uncertainty, from which any interval is derived; and the outcome that an interval supports."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import hypot, inf, isfinite, log
from typing import Literal

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from comparator.arrays import Floats

Outcome = Literal["better", "worse", "equivalent", "inconclusive"]
NORMAL_FREEDOM = 1e9  # so many degrees of freedom that t is the normal


@dataclass(frozen=True)
class Estimate:
    """A value and its confidence interval. What cannot be computed is null."""

    value: float | None
    low: float | None
    high: float | None
    method: str

    def gain(self, higher_is_better: bool) -> tuple[float, float]:
        """The interval, turned so that up is good. An unknown one is unbounded."""
        if self.low is None or self.high is None:
            return -inf, inf
        return (self.low, self.high) if higher_is_better else (-self.high, -self.low)


@dataclass(frozen=True)
class Spread:
    value: float | None
    error: float = 0.0
    freedom: float = 1.0
    method: str = "t"
    rare_error: float = 0.0  # what one badly wrong row costs, where the interval must allow for unseen ones
    least_p: float = 0.0  # the evidence can reject nothing at a smaller alpha
    bounds: tuple[float, float] = (-inf, inf)
    centre: float | None = None  # of the interval, where that is not the value
    skew: float = 0.0  # of the value; the interval reaches further on that side
    extremes: tuple["Spread", ...] = ()  # what it would be if the missing values were at their worst, or best
    limits: Callable[[float], tuple[float, float]] | None = None  # that hold on other grounds, at an alpha
    back: Callable[[float], float] = float  # to the scale that is shown, where the others are of logarithms

    @staticmethod
    def of_mean(values: Floats, overlap: float = 0.0, more: int = 0) -> "Spread":
        """That of their mean, or of the mean of that many more like them."""
        if len(values) < 2:
            return Spread.undefined(float(values[0]))
        count = len(values)
        mean = float(values.sum()) / count  # on five scores, NumPy's own mean and variance are mostly overhead
        variance = float(np.square(values - mean).sum()) / (count - 1) * (1 / (count + more) + overlap)
        return Spread(mean, variance**0.5, count + more - 1)

    @staticmethod
    def undefined(value: float | None = None) -> "Spread":
        return Spread(value, method="undefined", least_p=inf)

    @property
    def varies(self) -> bool:
        return self.error > 0

    def half_width(self, alpha: float) -> float:
        return hypot(_t_quantile(self.freedom, alpha) * self.error, unseen_cost(self.rare_error, alpha))

    def estimate(self, alpha: float) -> Estimate:
        if self.value is None or alpha < self.least_p:
            return Estimate(None if self.value is None else self.back(self.value), None, None, self.method)
        half = self.half_width(alpha)
        low, high = self.bounds if self.bounds[0] <= self.value <= self.bounds[1] else (-inf, inf)  # as in percent
        least, most = self.limits(alpha) if self.limits else (-inf, inf)
        low, high = max(low, least), min(high, most)
        centre = self.value if self.centre is None else self.centre
        lean = self.skew and self.skew * self.error * (2 * float(ndtri(alpha / 2)) ** 2 + 1) / 6  # Johnson's correction
        ends = [self.value, max(centre - half + min(lean, 0), low), min(centre + half + max(lean, 0), high)]
        ends = list(map(self.back, ends))
        ends += [end for each in self.extremes for end in each.estimate(alpha).gain(True)]
        if not all(map(isfinite, ends)):
            return Estimate(self.back(self.value), None, None, self.method)
        method = f"{self.method}, and what is unscored" if self.extremes else self.method
        return Estimate(self.back(self.value), min(ends), max(ends), method)

    def p_value(self) -> float:
        return max(2 * float(stdtr(self.freedom, -abs(self.value or 0.0) / self.error)), 1e-300)

    def detectable(self, alpha: float) -> float:
        """The smallest true change whose interval would clear zero four times in five."""
        return self.half_width(alpha) + self.half_width(0.4)


@lru_cache(maxsize=64)
def _t_quantile(freedom: float, alpha: float) -> float:
    return -float(stdtrit(freedom, alpha / 2))


def unseen_cost(rare_error: float, alpha: float) -> float:
    """The rule of three: errors that no row shows could still be as many as -log(alpha/2), or 3.7 at 95%."""
    return -log(alpha / 2) * rare_error


def outcome_of(low: float, high: float, margin: float) -> Outcome:
    """Judge the interval of a gain against the margin."""
    if low > margin:
        return "better"
    if high < -margin:
        return "worse"
    return "equivalent" if -margin <= low and high <= margin else "inconclusive"


def gap(first: Estimate, second: Estimate) -> float:
    """The distance between two intervals: zero or less where they overlap."""
    (low, high), (other_low, other_high) = first.gain(True), second.gain(True)
    return max(low - other_high, other_low - high)
