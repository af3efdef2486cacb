"""A table of features, typed as a model expects them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from comparator.errors import InputError
from comparator.sources.tables.files import read_file_or_folder

_MISSING = ["", "NA", "N/A", "NaN", "nan", "null", "NULL", "#N/A"]


def read_features(path: Path, named: list[str], id_name: str = "id") -> "tuple[pd.DataFrame, pd.Series[Any] | None]":
    """The columns, with the spelling in `named` where one matches, and apart from them the IDs."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path, from {Path.cwd()}.")
    table = read_file_or_folder(path, str(path), [id_name, *named])
    spelling = {table.spelt(name): name for name in (id_name, *named) if name not in table.columns}
    columns = {
        name if name in named else spelling.get(name, name): column.reset_index(drop=True)
        for name, column in table.columns.items()
    }
    ids = columns.pop(id_name, None)
    return pd.DataFrame({name: _typed(column) for name, column in columns.items()}), ids


def _typed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Parquet's types stand. Text becomes numbers where every cell is one."""
    if isinstance(column.dtype, pd.ArrowDtype):
        return pd.Series(pa.array(column).to_pandas())
    if column.dtype.kind in "iufb":
        return column
    values = column.astype(object).mask(column.isna() | column.isin(_MISSING), np.nan)
    with suppress(TypeError, ValueError):
        return pd.to_numeric(values)
    return values
