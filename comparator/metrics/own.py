"""A user's own function as a metric."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any, Literal

import numpy as np

from comparator.errors import InputError
from comparator.metrics.metric import ANY_TASK, WITH_CLASSES, WITH_NUMBERS, Measured, Metric
from comparator.metrics.rows import Form, Rows, TaskKind
from comparator.text import numbers_first

Uses = Literal["y_pred", "y_score", "proba"]
_FORMS: dict[str, Form] = {"y_pred": "label", "y_score": "score", "proba": "probabilities"}
_TASKS = {"y_pred": ANY_TASK, "y_score": WITH_NUMBERS, "proba": WITH_CLASSES}
_OTHER_FORMS: dict[str, dict[TaskKind, Form]] = {"y_pred": {"regression": "score"}, "y_score": {"binary": "ranking"}}


@dataclass(frozen=True)
class OwnMetric:
    """`function(y_true, predictions)` returns a number; `uses` says which predictions it is given."""

    name: str
    function: Callable[..., float]
    higher_is_better: bool
    uses: Uses = "y_pred"

    def __post_init__(self) -> None:
        if self.uses not in _FORMS or not callable(self.function):
            raise InputError(f"{self.name} needs a function, and uses= one of: {', '.join(_FORMS)}.")

    def as_metric(self) -> Metric:
        return Metric(
            self.name,
            self.higher_is_better,
            _FORMS[self.uses],
            self._measure,
            _TASKS[self.uses],
            direction_stated=True,
            has_influence=False,
            of_positive=True,
            needs_by_task=_OTHER_FORMS.get(self.uses, {}),
        )

    @cached_property
    def _keywords(self) -> set[str]:
        """Those that the function takes, and that its author has not fixed with `partial`."""
        return set(parameters_of(self.function)) - set(getattr(self.function, "keywords", ()))

    def _measure(self, rows: Rows) -> Measured:
        keywords: dict[str, Any] = {}
        if rows.weights is not None:
            if "sample_weight" not in self._keywords:
                raise InputError(f"The rows are weighted, and {self.name} takes no sample_weight. Add that argument.")
            keywords["sample_weight"] = rows.weight
        if rows.task == "binary" and self.uses == "y_pred" and "pos_label" in self._keywords:
            keywords["pos_label"] = rows.classes[-1]
        try:
            return float(self.function(*self._arguments(rows), **keywords)), np.empty(0)
        except MemoryError:
            raise
        except Exception as error:
            if (
                isinstance(error, ValueError)
                and len(rows.truth)
                and not rows.totals(rows.truth, len(rows.classes)).all()
            ):
                return float("nan"), np.empty(0)  # as scikit-learn refuses a slice or a fold that lacks a class
            raise InputError(
                f"The metric {self.name} failed with {type(error).__name__}: {error}. "
                f"It must take y_true and {self.uses}, and return one number."
            ) from error

    def _arguments(self, rows: Rows) -> tuple[Any, Any]:
        if rows.task == "binary" and self.uses == "y_score":
            return rows.truth.astype(int), rows.ranking
        if rows.task == "regression" or self.uses == "y_score":
            return _widened(rows.target), _widened(rows.score)
        classes = np.array(rows.classes)
        if self.uses == "y_pred":
            return classes[rows.truth], classes[rows.label]
        if rows.task == "ordinal":
            return classes[rows.truth], rows.probabilities
        as_in_scikit_learn = sorted(range(len(classes)), key=lambda place: numbers_first(rows.classes[place]))
        return classes[rows.truth], rows.probabilities[:, as_in_scikit_learn]


def parameters_of(function: Callable[..., Any]) -> list[str]:
    with suppress(TypeError, ValueError):  # functions written in C may not say
        return list(signature(function).parameters)
    return []


def _widened(values: Any) -> Any:
    """Whole numbers are held in 16 bits, in which a user's square would overflow."""
    return values.astype(np.int64) if values.dtype.kind == "i" else values
