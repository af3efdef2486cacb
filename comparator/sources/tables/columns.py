"""From pandas columns to the core's arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.scale import MAX_CLASSES, Column, class_of
from comparator.text import numbers_first

EMPTY = ("", "nan", "na", "n/a", "null")
_LARGEST = 1e50  # fourth powers must not overflow


def as_series(values: Any, subject: str) -> "pd.Series[Any]":
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if isinstance(values, pd.MultiIndex):
        values = values.to_flat_index().map(str)
    if np.ndim(values) != 1 or not len(values):
        raise InputError(f"{subject} is not one column of values. Give one value a row.")
    return pd.Series(values).reset_index(drop=True).infer_objects()


def numbers(series: "pd.Series[Any]", subject: str) -> Array:
    try:
        values = series.to_numpy(float, na_value=np.nan) if series.dtype.kind in "iufb" else _parse(series)
    except (TypeError, ValueError, NotImplementedError):
        values = pd.to_numeric(series.astype(str), errors="coerce").to_numpy(float, na_value=np.nan)
    _refuse(~(np.abs(values) < _LARGEST), series, f"{subject} is empty, infinite or not a number")
    return values


def labels(series: "pd.Series[Any]", subject: str) -> Column:
    """Numbers where every cell is one, in the smallest type that holds them; otherwise words."""
    if series.dtype == np.int64:  # which has no empty cell
        return _compact(series.to_numpy())
    if series.dtype.kind in "iufb":
        return _compact(numbers(series, subject))
    if isinstance(series.iloc[0], tuple | list | dict | np.ndarray):
        raise InputError(f"{subject} holds lists. Give one value a cell, and probabilities as proba_<label>.")
    codes, distinct = pd.factorize(series)
    first = [class_of(word) for word in distinct[:MAX_CLASSES]]
    if 2 * sum(isinstance(label, float) for label in first) > max(len(first), 10):  # amounts, in which a word is a slip
        return _compact(numbers(series, subject))
    if len(distinct) > MAX_CLASSES and not isinstance(first[0], str):
        try:
            return _compact(numbers(series, subject))
        except InputError:
            pass  # words, the first of which looks like a number
    classes = [class_of(word) for word in distinct]
    empty = np.array([*(str(label).lower() in EMPTY for label in classes), True])
    _refuse(empty[codes], series, f"{subject} is empty")
    if not any(isinstance(label, str) for label in classes):
        return _compact(numbers(pd.Series(np.array(classes, dtype=float)[codes]), subject))
    return words_of(codes, classes)


def weights(series: "pd.Series[Any]", subject: str) -> Array:
    values = numbers(series, subject)
    _refuse(values < 0, series, f"{subject} is negative")
    if not values.any():
        raise InputError(f"{subject} is zero in every row. Give some rows weight, or leave the weights out.")
    return values


def stated_order(series: "pd.Series[Any]") -> tuple[object, ...]:
    """The grades of an ordered Categorical. The order of two classes says nothing of which is positive."""
    kind = series.dtype
    ordered = isinstance(kind, pd.CategoricalDtype) and kind.ordered and len(kind.categories) > 2
    return tuple(series.cat.categories) if ordered else ()


def words_of(codes: Array, distinct: Iterable[object]) -> Column:
    classes = [class_of(word) for word in distinct]
    words = sorted(set(classes), key=numbers_first)
    position = {word: index for index, word in enumerate(words)}
    return Column(np.array([position[label] for label in classes], dtype=np.int32)[codes], tuple(words))


def _parse(series: "pd.Series[Any]") -> Array:
    return series.astype("string[pyarrow]").astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)


def _compact(values: Array) -> Column:
    largest = max(-float(values.min()), float(values.max()))
    whole = values.astype(np.int16 if largest < 2**15 else np.int64) if largest < 2**53 else values
    return Column(whole if (whole == values).all() else values)


def _refuse(bad: Array, series: "pd.Series[Any]", problem: str) -> None:
    if bad.any():
        first = int(bad.argmax())
        raise InputError(
            f"{problem} in {int(bad.sum()):,} of {len(bad):,} rows, first in row {first + 1} "
            f"('{series.iloc[first]}'). Correct those rows, or remove them from both sides."
        )
