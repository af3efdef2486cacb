"""Row IDs, in one form whatever the file's type."""

from typing import Any

import numpy as np
import pandas as pd

from comparator.errors import InputError
from comparator.evidence.predictions import Ids

_WHOLE = r"(?:0|-?[1-9][0-9]{0,17})(?:\.0)?"
_CHUNK = 250_000  # only this many are ever Python strings at once


def read_ids(series: "pd.Series[Any]", subject: str) -> Ids:
    """Plain integers are their own keys. Other IDs are text: as numbers, 007 and 00e5687 would collide."""
    if series.isna().any():
        raise InputError(f"{subject} is empty in some rows. Give every row one.")
    if series.dtype.kind == "i":
        keys = series.to_numpy(np.int64)
        return Ids(keys)
    keys = np.empty(len(series), dtype=np.int64)
    for start in range(0, len(series), _CHUNK):
        text = as_text(series.iloc[start : start + _CHUNK])
        if (text == "").any():
            raise InputError(f"{subject} is empty in some rows. Give every row one.")
        whole, part = text.str.fullmatch(_WHOLE).to_numpy(bool), keys[start : start + _CHUNK]
        part[whole] = text[whole].str.removesuffix(".0").astype("int64[pyarrow]").to_numpy(np.int64)
        part[~whole] = pd.util.hash_array(text[~whole].to_numpy(object), categorize=False).view(np.int64)
    return Ids(keys, series.array)


def as_text(series: "pd.Series[Any]") -> "pd.Series[Any]":
    return series.astype("string[pyarrow]").str.strip()


def spellings(series: "pd.Series[Any]", subject: str) -> list[str]:
    """Each ID as text, the same whether it was saved as 7, 7.0 or "7"."""
    read_ids(series, subject)
    text = as_text(series)
    return text.mask(text.str.fullmatch(_WHOLE), text.str.removesuffix(".0")).tolist()
