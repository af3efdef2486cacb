"""A limit on the change where one model's errors are many times the other's.

Errors that grow with time, as a flat forecast's do on a trend, leave a t interval so wide that it reaches below zero
error. But a loss is never negative, so however it persists, it is seldom far above its own mean (Markov's inequality).
"""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from comparator.evidence.signs import never_negative
from comparator.metrics.metric import Metric
from comparator.options import Role
from comparator.stats.spread import Spread


def limited(
    change: Spread,
    metric: Metric,
    overall: Callable[[Role], float],
    level: Callable[[Role], Spread],
    typical: Callable[[Role], float],
    power: int = 1,
) -> Spread:
    """`typical` is the loss that a side reaches for half of the time. To `power`, the loss is a mean."""
    if not (change.varies and change.value and metric.is_loss and never_negative(metric)):
        return change
    sign, rose = metric.sign, change.value > 0
    worse: Role = "candidate" if rose == (sign > 0) else "baseline"
    better: Role = "baseline" if worse == "candidate" else "candidate"

    def limits(alpha: float) -> tuple[float, float]:
        share = (alpha / 4) ** (1 / power)  # a median passes its mean over this with a chance of alpha / 2 at most
        if share * abs(overall(worse)) <= abs(overall(better)):  # as it mostly is, which spares the rest
            return -inf, inf
        _, most = level(better).estimate(alpha).gain(sign > 0)
        least_gap = share * min(typical(worse), abs(overall(worse))) - most
        if not least_gap > 0:
            return -inf, inf
        return (least_gap, inf) if rose else (-inf, -least_gap)

    return replace(change, limits=limits)
