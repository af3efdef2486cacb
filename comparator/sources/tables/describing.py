"""The columns that describe the rows, among which `--search-slices` looks."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from comparator import names
from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.feature import Feature
from comparator.metrics.names import built_in, words
from comparator.secrecy import names_a_secret
from comparator.sources.tables.column_words import class_in, is_named_as_prediction
from comparator.sources.tables.columns import EMPTY
from comparator.sources.tables.score_values import holds_lists
from comparator.sources.tables.table import Table, is_row_number

MAX_COLUMNS = 1000
_DATE = r"\d{4}-\d\d"  # written so, dates sort as text does
_OF_THE_ERROR = {"error", "err", "residual", "resid", "correct", "wrong", "miss", "diff", "delta"}


def features_of(table: Table, unused: Iterable[str], time: str | None = None) -> dict[str, Feature]:
    """`unused` are the table's columns that have no role. What a model made of a row does not describe that row."""
    found = {name: cells.loc[table.index] for name, cells in table.features.items()}
    found |= {time: pd.Series(table.times(time))} if time else {}
    stored = table.metadata.get("slices", ())
    for name in unused:
        if name in stored or not (is_row_number(name) or _is_an_outcome(name)):
            found[name.removeprefix(names.SLICE_PREFIX)] = table.columns[name]
    if len(found) > MAX_COLUMNS:
        raise InputError(
            f"{table.name} has {len(found):,} columns to search; the limit is {MAX_COLUMNS:,}. Keep fewer of them."
        )
    read = {name: _feature(cells) for name, cells in found.items() if not holds_lists(cells)}
    return {name: feature for name, feature in read.items() if not (feature.words and names_a_secret(name))}


def _is_an_outcome(name: str) -> bool:
    of_the_error = not _OF_THE_ERROR.isdisjoint(words(name))
    return of_the_error or is_named_as_prediction(name) or bool(built_in(name)) or (class_in(name) or "").isdigit()


def _feature(cells: "pd.Series[Any]") -> Feature:
    if cells.dtype.kind in "iuf":
        return _numbers(cells.to_numpy(float, na_value=np.nan))
    if cells.dtype.kind in "mM":
        codes, moments = pd.factorize(cells, sort=True)
        return Feature(np.where(codes < 0, np.nan, codes), tuple(moments.astype(str)))
    text = cells.astype("string[pyarrow]").str.strip()
    with suppress(ValueError):  # a column of plain numbers, as most are, needs no look at each value
        return _numbers(text.replace("", None).astype("float64[pyarrow]").to_numpy(float, na_value=np.nan))
    codes, distinct = pd.factorize(text, sort=True)
    texts = pd.Series(distinct)
    numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float, na_value=np.nan)
    is_word = np.isnan(numbers) & ~texts.str.lower().isin(EMPTY).to_numpy(bool)
    if 2 * is_word.sum() < len(texts) and is_word.sum() <= 3:  # a few marks for a gap, such as ?
        return _numbers(np.append(numbers, np.nan)[codes])
    places = np.where(texts == "", np.nan, np.arange(len(texts)))
    return Feature(np.append(places, np.nan)[codes], tuple(texts), bool(texts[is_word].str.match(_DATE).all()))


def _numbers(values: Array) -> Feature:
    return Feature(np.where(np.isfinite(values), values, np.nan))
