"""Fit and predict one fold, as `cross_validate` would. This is all that a worker runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.base import clone, is_classifier
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags  # both are public
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from comparator.arrays import Array
from comparator.tracking.scorers import Scorer


@dataclass
class Predicted:
    """For one fold's test rows."""

    output: Array
    classes: Array | None = None  # a fold's training rows may lack a rare one
    probabilities: Array | None = None
    grade: Array | None = None
    margin: Array | None = None
    scores: dict[str, Any] = field(default_factory=dict)


def row_count(values: Any) -> int | None:
    shape = getattr(values, "shape", None)
    if shape is not None:
        return int(shape[0]) if shape else None
    return len(values) if isinstance(values, list | tuple) else None


def is_routing() -> bool:
    return bool(get_config()["enable_metadata_routing"])


def fit_parameters(estimator: Any, params: Mapping[str, Any], groups: Any, weight: Array | None) -> dict[str, Any]:
    """`params`, with the groups and weights for an estimator that takes them."""
    given = dict(params)
    if is_routing():
        given.pop("groups", None)
        if groups is not None and _is_routed(estimator, "groups"):
            given["groups"] = groups
    if weight is not None and not any(name.endswith("sample_weight") for name in given):
        name = "sample_weight" if is_routing() and _is_routed(estimator, "sample_weight") else _weight_name(estimator)
        given |= {name: weight} if name else {}
    return {name: value for name, value in given.items() if value is not None}


def _is_routed(estimator: Any, name: str) -> bool:
    return bool(get_routing_for_object(estimator).consumes("fit", [name]))


def _weight_name(estimator: Any) -> str | None:
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    if is_routing():
        return None
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        return (name := _weight_name(last)) and f"{step}__{name}"
    if isinstance(estimator, TransformedTargetRegressor):
        return _weight_name(estimator.regressor)
    is_search = hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions")
    return _weight_name(estimator.estimator) if is_search else None


def fit(estimator: Any, X: Any, y: Any, seed: int, params: Mapping[str, Any]) -> Any:
    model = clone(estimator)
    seeded = [name for name in model.get_params() if name.rpartition("__")[2] == "random_state"]
    model.set_params(**dict.fromkeys(seeded, seed)).fit(X, y, **params)
    return model


def fit_and_predict(
    estimator: Any,
    X: Any,
    y: Array,
    split: tuple[Array, Array],
    seed: int,
    params: Mapping[str, Any],
    scorers: Mapping[str, Scorer],
) -> Predicted:
    train, test = split
    seen, unseen = _safe_indexing(X, train), _safe_indexing(X, test)
    if hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise:  # a precomputed kernel
        seen, unseen = _safe_indexing(seen, train, axis=1), _safe_indexing(unseen, train, axis=1)
    own = {name: _safe_indexing(x, train) if row_count(x) == len(y) else x for name, x in params.items()}
    model = fit(estimator, seen, y[train], seed, own)

    predicted = Predicted(np.ravel(model.predict(unseen)))
    predicted.scores = {key: scorer(model, unseen, y[test]) for key, scorer in scorers.items()}
    if is_classifier(model):
        predicted.classes = np.asarray(model.classes_) if hasattr(model, "classes_") else None
        if hasattr(model, "predict_proba"):
            predicted.probabilities = np.asarray(model.predict_proba(unseen), dtype=float)
        if hasattr(model, "predict_grade"):
            predicted.grade = np.asarray(model.predict_grade(unseen), dtype=float)
        elif predicted.probabilities is None and hasattr(model, "decision_function"):
            margin = np.asarray(model.decision_function(unseen), dtype=float)
            predicted.margin = margin if margin.ndim == 1 else None
    return predicted
