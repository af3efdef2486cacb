"""How far two classes' scores lie apart, however rare one class is."""

from typing import NamedTuple

import numpy as np

from comparator.arrays import Array


class Lean(NamedTuple):
    """The positive class's mean score, less the other's."""

    size: float  # in the scores' standard deviations
    errors: float  # in standard errors

    @staticmethod
    def of(truth: Array, scores: Array, fold: Array | None, repeats: int) -> "Lean":
        """Within folds, since a fold that is rich in positives leaves its model fewer to train on."""
        counts, largest = np.bincount(truth, minlength=2), float(np.abs(scores).max())
        if fold is not None:
            scores = scores - (np.bincount(fold, scores) / np.maximum(np.bincount(fold), 1))[fold]
        deviation = float(scores.std())
        if not (counts.all() and deviation > 1e-9 * largest):
            return Lean(0.0, 0.0)
        negative, positive = np.bincount(truth, scores) / counts
        size = float(positive - negative) / deviation
        return Lean(size, size / float((repeats / counts).sum()) ** 0.5)
