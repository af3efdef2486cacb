"""A Parquet file as a table, with as few copies of its columns as can be."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from comparator import names
from comparator.arrays import Array
from comparator.evidence.predictions import MOST_NAMED
from comparator.sources.tables.column_words import guessed_role
from comparator.sources.tables.ids import read_ids
from comparator.sources.tables.table import Table, check_shape

_BATCH = 250_000


def parquet_table(path: Path, name: str, as_typed: bool) -> Table:
    with pq.ParquetFile(path) as file:
        check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
        schema = file.schema_arrow
        is_large = file.metadata.num_rows > MOST_NAMED and not as_typed
        hashed = [column for column in schema.names if is_large and _holds_text_ids(file, column)]
        rows = file.read([column for column in schema.names if column not in hashed] if hashed else None)
        for column in hashed:
            rows = rows.add_column(schema.names.index(column), column, [_keys(file, column, name)])
    frame = rows.to_pandas(types_mapper=_without_copying, ignore_metadata=bool(hashed))
    recorded = json.loads((schema.metadata or {}).get(names.PARQUET_KEY.encode(), "{}"))
    return replace(Table.of(frame, name), metadata=recorded, hashed=tuple(hashed))


def _without_copying(kind: Any) -> pd.ArrowDtype | None:
    """pandas' own types, such as periods, are of no use in Arrow's form."""
    return None if hasattr(kind, "extension_name") else pd.ArrowDtype(kind)


def _holds_text_ids(file: Any, column: str) -> bool:
    kind = file.schema_arrow.field(column).type
    if guessed_role(column) != "id" or not (pa.types.is_string(kind) or pa.types.is_large_string(kind)):
        return False
    first = next(file.iter_batches(_BATCH, columns=[column])).column(0)
    return len(first.unique()) == len(first)


def _keys(file: Any, column: str, name: str) -> Array:
    """Ten million UUIDs take five times the room of their keys, so they are never all read at once."""
    batches = (
        batch.column(0).to_pandas(types_mapper=pd.ArrowDtype) for batch in file.iter_batches(_BATCH, columns=[column])
    )
    return np.concatenate([read_ids(batch, f"{column} in {name}").keys for batch in batches])
