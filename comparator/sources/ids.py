"""Row IDs, in one form whatever the file's type."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from comparator.core.arrays import Array
from comparator.errors import InputError

_WHOLE = r"^(0|-?[1-9][0-9]{0,17})(\.0)?$"
_CHUNK = 200_000


def read_ids(series: "pd.Series[Any]", subject: str) -> Array:
    """Integers if every ID is plainly one. Otherwise text: as numbers, 007 and 00e5687 would collide."""
    return to_numpy(id_array(series, subject))


def id_array(series: "pd.Series[Any]", subject: str) -> Any:
    kind = series.dtype.kind
    ids = pa.array(series if kind in "if" else series.astype("string[pyarrow]"), from_pandas=True)
    if kind == "f":
        ids = pc.cast(
            ids, pa.int64() if (series % 1 == 0).all() and series.abs().max() < 2**53 else pa.string()
        )
    is_text = not pa.types.is_integer(ids.type)
    if is_text:
        ids = pc.utf8_trim_whitespace(ids)
    if ids.null_count or (is_text and pc.any(pc.equal(ids, "")).as_py()):
        raise InputError(f"{subject} is empty in some rows. Give every row an ID.")
    if is_text and all(pc.all(pc.match_substring_regex(part, _WHOLE)).as_py() for part in (ids[:100], ids)):
        return pc.cast(pc.replace_substring(ids, ".0", ""), pa.int64())
    return ids


def to_numpy(ids: Any) -> Array:
    if pa.types.is_integer(ids.type):
        return np.asarray(ids, dtype=np.int64)
    text = np.empty(len(ids), dtype=np.dtypes.StringDType())
    for start in range(0, len(ids), _CHUNK):  # so that only a chunk is ever Python strings
        text[start : start + _CHUNK] = ids[start : start + _CHUNK].to_numpy(zero_copy_only=False)
    return text
