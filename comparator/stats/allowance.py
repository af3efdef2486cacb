"""The factor on the rows' variance, since each row also trains the other folds' models.

That matters little for a model that has converged on a real signal. It matters more the less skill
the model has and, for a loss, the more its predictions are shrunk: docs/statistics.md has the reasons.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from comparator.arrays import Array
from comparator.metrics.metric import Metric
from comparator.metrics.rows import Form, Rows

# Settled on the development worlds and tables of docs/calibration.md.
LEAST_ALLOWANCE, NO_SKILL_ALLOWANCE = 1.1, 1.7
_MOST_FOR_LIKENESS, _LEAN = 6.0, 4.0


@dataclass(frozen=True)
class _Fit:
    """How a model's predictions vary with the truth."""

    truth_variance: float
    predicted_variance: float
    covariance: float
    mismatch: float = 0.0  # for unordered labels, how far the shares called are from the true ones, from 0 to 2

    @property
    def skill(self) -> float:
        spreads = self.truth_variance**0.5 * self.predicted_variance**0.5
        return self.covariance / spreads if spreads else 0.0

    @property
    def slope(self) -> float:
        return self.covariance / self.predicted_variance if self.predicted_variance else 0.0


def allowance(sides: Sequence[Rows], metric: Metric) -> float:
    fits = [_fit(rows.sample(), metric.needs) for rows in sides]
    skill, slope = min(fit.skill for fit in fits), sum(fit.slope for fit in fits) / len(fits)
    unskilled = max(NO_SKILL_ALLOWANCE * (1 - max(skill, 0) / 2) ** 2, 1) * (1 + max(fit.mismatch for fit in fits))
    shrunk = 1 if metric.needs == "label" or metric.scale_free else (2 - 1 / max(slope, 1)) ** 2
    return float(max(LEAST_ALLOWANCE, unskilled, shrunk))


def for_labels_alone(sides: Sequence[Rows], metric: Metric) -> float:
    """Without scores, training's part cannot be measured, so it is judged from how unlike the truth the labels are."""
    if metric.needs != "label" or sides[0].task == "classes":
        return 1.0
    return max(map(_for_labels, sides))


def _for_labels(rows: Rows) -> float:
    fit, classes = _fit(rows, "label"), len(rows.classes)
    spreads = fit.truth_variance + fit.predicted_variance
    unlike = abs(fit.truth_variance - fit.predicted_variance) / (spreads or 1)
    # A model that never reaches some grades has its scores crowded, and a small move takes many over a cut.
    true = rows.totals(rows.truth, classes)
    never_called = float(true[rows.totals(rows.label, classes) == 0].sum() / true.sum())
    return (1 + unlike) * (1 + 8 * never_called**2)


@dataclass(frozen=True)
class Likeness:
    """How near two recipes are: 1 is about as near as the noise in one fitted parameter.

    The rows' variance of the change then grows with the change itself, so a draw that understates the change also
    understates its error.
    """

    value: float

    @staticmethod
    def of(own: Sequence[float], of_the_change: float, units: int) -> "Likeness":
        """From the rows' variances."""
        return Likeness(sum(own) / len(own) / units / of_the_change if of_the_change else 0.0)

    @property
    def allowance(self) -> float:
        return min(self.value / 2 + 8 * self.value**2, _MOST_FOR_LIKENESS)

    @property
    def skew(self) -> float:
        """Away from zero."""
        return float(min(_LEAN * self.value**0.5, 1.0))


def _fit(rows: Rows, form: Form) -> _Fit:
    predicted = rows.predicted(form)
    if rows.task == "classes" and (form == "label" or predicted.ndim > 1):
        return _fit_by_class(rows, predicted)
    if predicted.ndim > 1:
        predicted = predicted @ np.arange(len(rows.classes))
    truth = rows.target if form == "score" else rows.truth
    x, y = predicted - rows.mean(predicted), truth - rows.mean(truth)
    return _Fit(rows.mean(y * y), rows.mean(x * x), rows.mean(x * y))


def _fit_by_class(rows: Rows, predicted: Array) -> _Fit:
    """Summed over one indicator a class, so that the classes' names and order play no part."""
    true = rows.totals(rows.truth, len(rows.classes))
    if predicted.ndim == 1:
        called = rows.totals(predicted, len(rows.classes)) / true.sum()
        right, square = rows.mean(predicted == rows.truth), 1.0
    else:
        called = np.average(predicted, axis=0, weights=rows.weights)
        right = rows.mean(predicted[np.arange(len(rows)), rows.truth])
        square = rows.mean(np.einsum("ij,ij->i", predicted, predicted))
    true /= true.sum()
    variance = square - float(called @ called)
    return _Fit(
        truth_variance=max(1 - float(true @ true), 0),
        predicted_variance=variance if variance > 1e-12 else 0.0,
        covariance=right - float(true @ called),
        mismatch=float(np.abs(called - true).sum()) if predicted.ndim == 1 else 0.0,
    )
