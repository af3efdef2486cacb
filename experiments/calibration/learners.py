"""The recipes that are compared on real tables: small versions of the learners that people use."""

import warnings
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier, MLPRegressor

from comparator.arrays import Array
from experiments.calibration.simulate import Ridge

_PENALTIES = {
    "linear": 1.0,
    "linear, a feature fewer": 1.0,
    "linear, light penalty": 5.0,
    "linear, heavy penalty": 200.0,
}
_LEAVES = {"LightGBM": 8, "LightGBM, more leaves": 10}
_HANDICAPPED = {"linear, shrunk": 1600.0, "linear, the first feature fewer": 1.0}
RECIPES = (*_PENALTIES, *_LEAVES, "forest", "network", *_HANDICAPPED)


def predict(recipe: str, X: Array, y: Array, new: Array, classes: int, seed: int) -> Array:
    """Train on X and y. The answer has a column for each class, or one for the amount if `classes` is 0."""
    if recipe == "linear, a feature fewer":
        X, new = X[:, :-1], new[:, :-1]
    if recipe == "linear, the first feature fewer":
        X, new = X[:, 1:], new[:, 1:]
    if recipe in _LEAVES:
        return _boosted(X, y, new, classes, _LEAVES[recipe], seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if classes:
            return np.asarray(_classifier(recipe, seed).fit(X, y).predict_proba(new))
        standard = _regressor(recipe, len(y), seed).fit(X, (y - y.mean()) / y.std()).predict(new)
    return np.asarray(y.mean() + y.std() * standard)[:, None]


def _classifier(recipe: str, seed: int) -> Any:
    if recipe == "forest":
        return RandomForestClassifier(12, min_samples_leaf=10, max_features=0.4, random_state=seed)
    if recipe == "network":
        return MLPClassifier((16,), max_iter=15, learning_rate_init=0.02, random_state=seed)
    return LogisticRegression(C=1 / (_PENALTIES | _HANDICAPPED)[recipe], solver="newton-cholesky")


def _regressor(recipe: str, rows: int, seed: int) -> Any:
    if recipe == "forest":
        return RandomForestRegressor(12, min_samples_leaf=5, max_features=0.4, random_state=seed)
    if recipe == "network":
        return MLPRegressor(hidden_layer_sizes=(16,), max_iter=15, learning_rate_init=0.02, random_state=seed)
    return Ridge(((_PENALTIES | _HANDICAPPED)[recipe] - 1) / rows)  # it adds a penalty of 1 of its own


def _boosted(X: Array, y: Array, new: Array, classes: int, leaves: int, seed: int) -> Array:
    import lightgbm  # installed for the tests and the study alone

    objective = {0: "regression", 2: "binary"}.get(classes, "multiclass")
    settings = {"objective": objective, "num_class": classes if classes > 2 else 1, "num_leaves": leaves, "seed": seed}
    settings |= {"learning_rate": 0.15, "max_bin": 63, "num_threads": 1, "force_col_wise": True, "verbose": -1}
    model = lightgbm.train(settings, lightgbm.Dataset(X, y), 30)
    answer = np.asarray(model.predict(new, num_threads=1)).reshape(len(new), -1)
    return np.hstack([1 - answer, answer]) if classes == 2 else answer
