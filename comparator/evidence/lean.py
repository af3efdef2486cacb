"""How far two classes' scores lie apart, however rare one class is."""

from typing import NamedTuple

import numpy as np

from comparator.arrays import Array


class Lean(NamedTuple):
    """The positive class's mean score, less the other's."""

    size: float  # in the scores' standard deviations
    errors: float  # in standard errors

    @staticmethod
    def of(truth: Array, scores: Array, repeats: int) -> "Lean":
        counts, deviation = np.bincount(truth, minlength=2), float(scores.std())
        if not (counts.all() and np.ptp(scores) and deviation):
            return Lean(0.0, 0.0)
        negative, positive = np.bincount(truth, scores) / counts
        size = float(positive - negative) / deviation
        return Lean(size, size / float((repeats / counts).sum()) ** 0.5)
