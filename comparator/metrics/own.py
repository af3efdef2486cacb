"""A user's own function as a metric."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from comparator.errors import InputError
from comparator.metrics.catalogue import Form, Measured, Metric
from comparator.metrics.rows import Rows

_FORMS: dict[str, Form] = {"y_pred": "label", "y_score": "score", "proba": "probabilities"}


@dataclass(frozen=True)
class OwnMetric:
    """`function(y_true, predictions)` returns a number; `uses` says which predictions it is given."""

    name: str
    function: Callable[[Any, Any], float]
    higher_is_better: bool
    uses: Literal["y_pred", "y_score", "proba"] = "y_pred"

    def __post_init__(self) -> None:
        if self.uses not in _FORMS or not callable(self.function):
            raise InputError(f"{self.name} needs a function, and uses= one of: {', '.join(_FORMS)}.")


def as_metric(own: OwnMetric) -> Metric:
    def measure(rows: Rows) -> Measured:
        labels = np.array(rows.scale.labels)
        if own.uses == "y_score":
            return float(own.function(rows.target, rows.score)), np.empty(0)
        predictions = labels[rows.label] if own.uses == "y_pred" else rows.probabilities
        return float(own.function(labels[rows.truth], predictions)), np.empty(0)

    return Metric(_FORMS[own.uses], measure, has_influence=False)
