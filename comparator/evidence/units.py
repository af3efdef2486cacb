"""Logged scores may be in percent, or be values that their metric cannot take."""

from collections.abc import Iterator, Mapping

import numpy as np

from comparator.arrays import Floats
from comparator.errors import InputError
from comparator.evidence.findings import Finding, finding
from comparator.metrics.metric import Metric

_SLACK = 1e-6
_LIKE_PERCENT = 20  # times the other side's size
_OF_UNKNOWN_UNIT = ("", "mape")
_OTHER_UNITS = {"rmse": 30, "mae": 30, "mse": 900}  # likewise: more than any better model gains
# Scores wholly under these are well below chance.
_CHANCE = {"auc": 0.4, "r2": -0.1} | dict.fromkeys(
    ("kappa", "kappa_linear", "kappa_unweighted", "mcc", "pearson", "spearman"), -0.1
)


def is_percent(values: Floats | float, metric: Metric) -> bool:
    (low, high), scores = metric.bounds, np.asarray(values)
    return bool(scores.min() < low - _SLACK or scores.max() > high + _SLACK)


def check_units(scores: Mapping[str, Floats], metric: Metric) -> Iterator[Finding]:
    """`scores` are each side's, by its name."""
    name = metric.name
    in_percent = [side for side, values in scores.items() if is_percent(values, metric)]
    for side, values in scores.items():
        if side in in_percent and is_percent(values / 100, metric):
            raise InputError(
                f"{side}'s {name} runs from {values.min():g} to {values.max():g}, which it cannot, even in percent. "
                "Log the metric itself, or choose its key with --column."
            )
        if in_percent and side not in in_percent and values.any():
            raise InputError(
                f"{in_percent[0]}'s {name} is in percent ({scores[in_percent[0]].mean():g}), and {side}'s is a "
                f"fraction ({values.mean():g}). Log both in the same unit."
            )
        if values.max() / (100 if in_percent else 1) < _CHANCE.get(metric.standard_name, -np.inf):
            message = f"{side}'s {name} is far below chance in every fold, so it may be negated or of the other class."
            yield finding("miscoded", message)

    if metric.standard_name in (*_OF_UNKNOWN_UNIT, *_OTHER_UNITS):
        yield from _check_sizes(scores, metric)


def _check_sizes(scores: Mapping[str, Floats], metric: Metric) -> Iterator[Finding]:
    name = metric.name
    sizes = sorted((float(np.abs(values).mean()), side) for side, values in scores.items())
    (small, smaller), (large, larger) = sizes[0], sizes[-1]
    if metric.standard_name in _OF_UNKNOWN_UNIT and 0 < small <= 1 < large and large > _LIKE_PERCENT * small:
        yield finding(
            "miscoded", f"{larger}'s {name} is {large / small:.0f} times {smaller}'s, so it may be in percent."
        )
    elif 0 < small < large / _OTHER_UNITS.get(metric.standard_name, np.inf):
        yield finding("miscoded", f"{larger}'s {name} is {large / small:,.0f} times {smaller}'s, as if in other units.")
