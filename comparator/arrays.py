"""Short names for array types, and the quick way to choose rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]


def taken(values: Array, rows: Array | slice) -> Array:
    """`values[rows]`, which for a table with few columns is many times slower."""
    if isinstance(rows, slice):
        return values[rows]
    return values.compress(rows, axis=0) if rows.dtype == bool else values.take(rows, axis=0)
