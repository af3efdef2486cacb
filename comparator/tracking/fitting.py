"""Fit and predict one fold. This is all that a worker runs."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils import _safe_indexing  # public, despite its name

from comparator.arrays import Array
from comparator.evidence.scale import Scale, class_of
from comparator.sources.tables import columns


def fit(estimator: Any, X: Any, y: Any, seed: int) -> Any:
    model = clone(estimator)
    seeded = [name for name in model.get_params() if name.rpartition("__")[2] == "random_state"]
    return model.set_params(**dict.fromkeys(seeded, seed)).fit(X, y)


def fit_and_predict(
    estimator: Any, X: Any, y: Array, split: tuple[Array, Array], seed: int, scale: Scale
) -> dict[str, Array]:
    """The test rows' `label` (a position on the scale), `score` and, from a classifier, `probabilities`."""
    train, test = split
    model = fit(estimator, _safe_indexing(X, train), y[train], seed)
    rows = _safe_indexing(X, test)
    predicted = np.ravel(model.predict(rows))
    if not is_classifier(model):
        score = columns.numbers(columns.as_series(predicted, "The prediction"), "The prediction")
        return {"label": scale.cut(score), "score": score}

    label = scale.encode(columns.labels(columns.as_series(predicted, "predict"), "predict"), "The prediction")
    forms = {"label": label, "score": scale.grades[label]}
    if hasattr(model, "predict_proba"):
        # A fold's training rows may lack a rare class.
        forms["probabilities"] = chances = np.zeros((len(test), len(scale.labels)))
        chances[:, scale.positions([*map(class_of, model.classes_)], "classes_")] = model.predict_proba(rows)
        forms["score"] = chances @ scale.grades
    if hasattr(model, "predict_grade"):
        forms["score"] = np.asarray(model.predict_grade(rows), dtype=float)
    return forms
