"""The example models. This file is pickled by value, so that a logged model loads without it."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


class CutPoints(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A regressor whose output is cut into grades, at points chosen on the training rows alone.

    Each grade is predicted as often as it occurs. Kappa rewards that, and unlike a search for the
    best cuts it has nothing to overfit.
    """

    def __init__(self, regressor: Any, random_state: int | None = None) -> None:
        self.regressor = regressor
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, counts = np.unique(y, return_counts=True)
        # Predictions for rows it has seen spread wider than those for new rows will.
        inner = KFold(3, shuffle=True, random_state=self.random_state)
        unseen = cross_val_predict(self.regressor, X, y, cv=inner)
        self.cuts_ = np.quantile(unseen, np.cumsum(counts)[:-1] / len(y))
        self.regressor_ = clone(self.regressor).fit(X, y)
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


MODELS = {
    "forest": _after_preparing(RandomForestClassifier(100)),
    "ridge": CutPoints(_after_preparing(Ridge())),
    "boosting": CutPoints(_after_preparing(HistGradientBoostingRegressor(learning_rate=0.05, max_depth=3))),
}
