"""Short names for array types, and ways to choose rows."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # whose multiples fall into no cycle


def taken(values: Array, rows: Array | slice) -> Array:
    """`values[rows]`, which for a table with few columns is many times slower."""
    if isinstance(rows, slice):
        return values[rows]
    return values.compress(rows, axis=0) if rows.dtype == bool else values.take(rows, axis=0)


@lru_cache(maxsize=8)
def spread_out(count: int, most: int) -> Array | slice:
    """At most so many rows, from all over. The steps vary, since labels or series often come in a fixed cycle."""
    if count <= most:
        return slice(count)
    step = count // most + 1
    numbers = np.arange(count // step)
    return np.asarray(numbers * step + (numbers * _GOLDEN_RATIO % 1 * step).astype(int))
