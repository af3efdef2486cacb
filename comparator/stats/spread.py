"""Estimates with t intervals, and the outcome that an interval supports."""

from dataclasses import dataclass
from typing import Literal

from scipy.special import stdtr, stdtrit

from comparator.arrays import Floats

Outcome = Literal["better", "worse", "equivalent", "inconclusive"]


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
            return float("-inf"), float("inf")
        return (self.low, self.high) if higher_is_better else (-self.high, -self.low)


@dataclass(frozen=True)
class Spread:
    """A value with its standard error and degrees of freedom."""

    value: float
    error: float
    freedom: float

    @staticmethod
    def of_mean(values: Floats, overlap: float = 0.0) -> "Spread":
        variance = float(values.var(ddof=1)) * (1 / len(values) + overlap)
        return Spread(float(values.mean()), variance**0.5, len(values) - 1)

    def half_width(self, alpha: float) -> float:
        return -float(stdtrit(self.freedom, alpha / 2)) * self.error

    def estimate(self, alpha: float, method: str) -> Estimate:
        half = self.half_width(alpha)
        return Estimate(self.value, self.value - half, self.value + half, method)

    def p_value(self) -> float:
        return max(2 * float(stdtr(self.freedom, -abs(self.value) / self.error)), 1e-300)

    def detectable(self, alpha: float) -> float:
        """The smallest true change whose interval would clear zero four times in five."""
        return self.half_width(alpha) + self.half_width(0.4)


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
