"""Cells as scores: numbers, booleans, and words such as yes and no."""

from typing import Any

import numpy as np
import pandas as pd

from comparator.arrays import Floats
from comparator.evidence.fold_scores import MAX_SCORE

_WORDS = dict.fromkeys(("true", "yes", "y", "pass", "passed", "correct", "success"), 1.0)
_WORDS |= dict.fromkeys(("false", "no", "n", "fail", "failed", "incorrect", "wrong", "refusal"), 0.0)
_CRASHES = {"", "na", "n/a", "nan", "none", "null", "error", "timeout"}
_TRIED = 200
_NESTED = {list, dict, np.ndarray}
_MOST_ITEMS = 1_000_000


def as_score(cell: Any) -> float:
    """NaN if it is none."""
    try:
        return float(_WORDS.get(cell.strip().lower().removesuffix(" answer"), cell) if isinstance(cell, str) else cell)
    except (TypeError, ValueError):
        return float("nan")


def as_scores(series: "pd.Series[Any]") -> Floats | None:
    """NaN where a cell is no score. None if fewer than half of the filled ones are."""
    if series.dtype.kind in "iufb":
        values = series.to_numpy(float, na_value=np.nan)
    elif series.dtype.kind in "mM" or holds_lists(series):
        return None
    else:
        codes, cells = pd.factorize(series.astype("string").str.strip())
        if len(cells) > _TRIED and np.isnan([as_score(cell) for cell in cells[:_TRIED]]).all():
            return None
        values = np.array([*map(as_score, cells.tolist()), np.nan])[codes]
        filled = np.array([*(cell.lower() not in _CRASHES for cell in cells.tolist()), False])[codes]
        if 2 * np.isfinite(values).sum() < filled.sum():
            return None
    return np.where(np.abs(values) < MAX_SCORE**0.5, values, np.nan) if np.isfinite(values).any() else None


def may_hold_text(series: "pd.Series[Any]") -> bool:
    """Or lists. Its type alone tells, which spares looking at any cell."""
    return series.dtype.kind not in "iufbmM"


def holds_grades(series: "pd.Series[Any]") -> bool:
    """Whether its own words say which is better, as pass and fail do, and yes and no do not."""
    return may_hold_text(series) and any(
        str(cell).lower().startswith(("pass", "fail", "correct", "incorrect")) for cell in series[:50]
    )


def holds_lists(series: "pd.Series[Any]") -> bool:
    return may_hold_text(series) and any(isinstance(cell, tuple | list | dict | np.ndarray) for cell in series[:50])


def hashable(series: "pd.Series[Any]") -> "pd.Series[Any]":
    """Lists and objects become tuples, so that any column can be counted. Of many, as of embeddings, none is kept."""
    if not may_hold_text(series):
        return series
    if not (_is_nested(series) or (series.dtype == object and not _NESTED.isdisjoint(map(type, series)))):
        return series
    size = max((len(cell) for cell in series[:50] if type(cell) in _NESTED), default=1)
    if size * len(series) > _MOST_ITEMS:
        return pd.Series([()] * len(series), series.index)
    return series.astype(object).map(_frozen)


def _is_nested(series: "pd.Series[Any]") -> bool:
    return isinstance(series.dtype, pd.ArrowDtype) and series.dtype.pyarrow_dtype.num_fields > 0


def _frozen(cell: Any) -> Any:
    if isinstance(cell, dict):
        return tuple((key, _frozen(item)) for key, item in cell.items())
    return tuple(map(_frozen, cell)) if type(cell) in _NESTED else cell


def has_numbers(column: "pd.Series[Any]") -> bool:
    """Among its first cells."""
    numbers = pd.to_numeric(column[:100].astype(str), errors="coerce").to_numpy(float, na_value=np.nan)
    return bool(np.isfinite(numbers).any())
