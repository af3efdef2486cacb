"""A table of features, typed as a model expects them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from comparator.errors import InputError
from comparator.sources.files import read_table
from comparator.sources.fold_names import squash

_MISSING = ["", "NA", "N/A", "NaN", "nan", "null", "NULL", "#N/A"]


def read_features(path: Path, named: list[str]) -> "tuple[pd.DataFrame, pd.Series[Any] | None]":
    """The columns, with the spelling in `named` where one matches, and apart from them the `id` column."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path, from {Path.cwd()}.")
    table = read_table(path, str(path), ["id", *named])
    spelling = {squash(name): name for name in ("id", *named) if name not in table.columns}
    columns = {name if name in named else spelling.get(squash(name), name): c for name, c in table.columns.items()}
    ids = columns.pop("id", None)
    return pd.DataFrame({name: _typed(column) for name, column in columns.items()}), ids


def _typed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    values = column.astype(object).mask(column.isna() | column.astype(str).isin(_MISSING), np.nan)
    with suppress(TypeError, ValueError):
        return values.astype(float).replace([np.inf, -np.inf], np.nan)
    return values
