"""How far one column could be a prediction of another, by their values alone."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from comparator.arrays import Array, spread_out
from comparator.errors import InputError
from comparator.evidence.scale import Column
from comparator.sources.tables import columns
from comparator.sources.tables.score_values import holds_lists
from comparator.sources.tables.table import Table

_SAMPLE = 10_000
SOME_FIT = 0.1


def fit(table: Table, truth: str, predicted: str) -> float:
    """From 0 to 1, and high only on the same scale."""
    sample = _sample(table, truth, predicted)
    return _fit(*sample) if sample else 0.0


def fitting(table: Table, truths: Iterable[str], predicted: str) -> dict[str, float]:
    """Those that the predictions follow at all, in the table's order."""
    fits = {name: fit(table, name, predicted) for name in truths if name != predicted}
    return {name: own for name, own in fits.items() if own > SOME_FIT}


def could_predict(table: Table, truth: str, predicted: str) -> bool:
    """However badly. Right or wrong, beside a truth of several classes, is a score and no prediction."""
    sample = _sample(table, truth, predicted)
    return sample is not None and _could_predict(*sample)


def _could_predict(true: Column, called: Column) -> bool:
    classes, labels = set(true.classes or ()), set(called.classes or [None])
    if labels == {0, 1} and not classes <= labels:
        return False
    if true.words or called.words:
        return not classes.isdisjoint(labels) or (len(classes) == 2 and called.is_continuous)
    return True


def is_on_the_scale(table: Table, truth: str, predicted: str) -> bool:
    """As a model's predictions are, and most features are not."""
    sample = _sample(table, truth, predicted)
    if sample is None or not _could_predict(*sample):
        return False
    true, called = sample
    if called.words or (len(true.classes or ()) == 2 and not called.is_continuous):
        return bool(pd.Series(called.as_given()).isin(true.as_given()).mean() > 0.5)
    if len(true.classes or ()) == 2:
        return bool(called.values.min() >= 0 and called.values.max() <= 1) or _fit(true, called) > 3 * SOME_FIT
    return bool(abs(called.values.mean() - true.values.mean()) <= true.values.std()) or _fit(true, called) > SOME_FIT


def _sample(table: Table, truth: str, predicted: str) -> tuple[Column, Column] | None:
    return table.derived(_paired_cells, truth, predicted)


def _paired_cells(table: Table, truth: str, predicted: str) -> tuple[Column, Column] | None:
    """Some rows that have a prediction. A few odd cells are for the reader to name, but a truth has no more gaps."""
    true, called = (table.columns[name].iloc[spread_out(len(table), _SAMPLE)] for name in (truth, predicted))
    if holds_lists(true) or holds_lists(called):
        return None
    has_prediction = _usable(called)
    rows = has_prediction & _usable(true)
    if rows.sum() <= 0.9 * has_prediction.sum():
        return None
    try:
        return columns.labels(true[rows], truth), columns.labels(called[rows], predicted)
    except InputError:
        return None


def _usable(cells: "pd.Series[Any]") -> Array:
    if cells.dtype.kind in "iufb":
        return np.asarray(np.isfinite(cells.to_numpy(float, na_value=np.nan)))
    text = cells.astype("string").fillna("").str.strip()
    filled = ~text.str.lower().isin(columns.EMPTY).to_numpy(bool)
    numeric = np.isfinite(pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan))
    return np.asarray(numeric if numeric.sum() > 0.9 * filled.sum() else filled)


def _fit(truth: Column, called: Column) -> float:
    if called.words:
        true, labels = truth.as_given(), called.as_given()
        chance = float(np.mean(true == labels[np.random.default_rng(0).permutation(len(labels))]))
        return (float(np.mean(true == labels)) - chance) / (1 - chance or 1)
    x, y = truth.values.astype(float), called.values.astype(float)
    if not (np.ptp(x) and np.ptp(y)):
        return 0.0
    if len(truth.classes or ()) == 2 and called.is_continuous and y.min() <= 0.5:  # a probability or a logit
        return abs(float(np.corrcoef(x, y)[0, 1]))
    covariance = np.cov(x, y, bias=True)[0, 1]
    return 0.0 if truth.words else float(2 * covariance / (x.var() + y.var() + (x.mean() - y.mean()) ** 2))
