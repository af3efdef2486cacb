"""The example models. This file is pickled by value, so that a logged model loads without it."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


class CutPoints(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A regressor whose output is cut into grades, at points chosen on the training rows alone.

    Each grade is predicted as often as it occurs. Kappa rewards that, and unlike a search for the
    best cuts it has nothing to overfit.
    """

    def __init__(self, regressor: Any, order: Any = None, random_state: int | None = None) -> None:
        self.regressor = regressor
        self.order = order  # of grades that are words
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_ = np.unique(y) if self.order is None else np.array(self.order)
        places = np.argmax(np.asarray(y)[:, None] == self.classes_, axis=1)
        grades = y if self.order is None else places
        weighted = {} if sample_weight is None else {"model__sample_weight": sample_weight}
        # Predictions for rows it has seen spread wider than those for new rows will.
        inner = KFold(3, shuffle=True, random_state=self.random_state)
        unseen = cross_val_predict(self.regressor, X, grades, cv=inner, params=weighted)
        self.cuts_ = np.quantile(unseen, np.cumsum(np.bincount(places, minlength=len(self.classes_)))[:-1] / len(y))
        self.regressor_ = clone(self.regressor).fit(X, grades, **weighted)
        return self

    @property
    def feature_names_in_(self) -> Any:
        return self.regressor_.feature_names_in_

    def predict_grade(self, X: Any) -> Any:
        return self.regressor_.predict(X)

    def predict(self, X: Any) -> Any:
        return self.classes_[np.searchsorted(self.cuts_, self.predict_grade(X), side="right")]


def _after_preparing(model: Any) -> Any:
    numbers = Pipeline([("impute", SimpleImputer(strategy="median")), ("scale", StandardScaler())])
    words = OneHotEncoder(handle_unknown="ignore", max_categories=30, sparse_output=False)
    prepare = ColumnTransformer(
        [
            ("numbers", numbers, make_column_selector(dtype_include="number")),
            ("words", words, make_column_selector(dtype_exclude="number")),
        ]
    )
    return Pipeline([("prepare", prepare), ("model", model)])


_CLASSIFIERS = {
    "forest": _after_preparing(RandomForestClassifier(100)),
    "ridge": _after_preparing(LogisticRegression(max_iter=1000)),
    "boosting": _after_preparing(HistGradientBoostingClassifier(learning_rate=0.05, max_depth=3)),
}
_REGRESSORS = {
    "forest": _after_preparing(RandomForestRegressor(100, min_samples_leaf=5, max_features=0.5)),
    "ridge": _after_preparing(Ridge()),
    "boosting": _after_preparing(HistGradientBoostingRegressor(learning_rate=0.05, max_depth=3)),
}
_GRADERS = _CLASSIFIERS | {name: CutPoints(_REGRESSORS[name]) for name in ("ridge", "boosting")}
NAMES = list(_CLASSIFIERS)
MODELS = {"ordinal": _GRADERS, "binary": _CLASSIFIERS, "classes": _CLASSIFIERS, "regression": _REGRESSORS}
PROBE = _after_preparing(KNeighborsClassifier(1))
