"""Find a feature that the target was made from."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

_ROWS, _FEWEST_ROWS = 3000, 100
_UNEXPLAINED = 0.01  # of the variance of the target's ranks
_AT_EDGES = 5  # rows that fall just the wrong side of a learnt cut, however exact the rule


def leaking_feature(X: pd.DataFrame, y: "pd.Series[Any]") -> str | None:
    rows = np.random.default_rng(0).permutation(len(y))[:_ROWS]
    target = _ranks(y.iloc[rows])
    for name, column in X.iloc[rows].items():
        known = column.notna().to_numpy()
        if known.sum() < max(_FEWEST_ROWS, len(rows) / 4) or not np.ptp(target[known]):
            continue
        tree = DecisionTreeRegressor(max_leaf_nodes=64, random_state=0)
        guessed = cross_val_predict(tree, _ranks(column[known])[:, None], target[known], cv=KFold(3))
        if np.mean((guessed - target[known]) ** 2) < (_UNEXPLAINED + _AT_EDGES / known.sum()) * target[known].var():
            return str(name)
    return None


def _ranks(values: "pd.Series[Any]") -> Any:
    return (values if values.dtype.kind in "iuf" else values.astype(str)).rank().to_numpy(float)
