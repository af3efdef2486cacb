"""How far each row's prediction is from its truth, whatever the metric."""

import numpy as np

from comparator.arrays import Array
from comparator.metrics.metric import Metric, mean_score
from comparator.metrics.rows import Form, Rows


def plain_error(side: Rows, form: Form) -> Metric:
    """The mean of the losses of labels or of a ranking, for rows whose `score` they are."""
    name = "error in rank" if form == "ranking" else "error in grades" if side.task == "ordinal" else "error rate"
    return Metric(name, False, "score", mean_score, is_mean=True)


def row_losses(side: Rows, form: Form, count: int) -> Array:
    """Averaged over the repeats of `count` rows. A row with no weight loses nothing."""
    predicted = side.predicted(form)
    if form == "label":
        losses = np.abs(predicted - side.truth) if side.task == "ordinal" else predicted != side.truth
    elif form == "score":
        losses = np.abs(np.subtract(predicted, side.target, dtype=float))
    elif predicted.ndim > 1:
        losses = 1 - predicted[np.arange(len(side)), side.truth]
    else:  # the models' scales may differ, so only the place in the order counts
        sizes = np.bincount(places := side.places)
        place = ((sizes.cumsum() - sizes / 2) / len(side)).take(places)
        losses = np.abs(place - side.truth)
    if side.weights is not None:
        losses = losses * (side.weight > 0)
    return over_repeats(losses, count)


def over_repeats(values: Array, count: int) -> Array:
    """Each row's mean. Counts take single precision, to save room."""
    values = values if values.dtype.kind == "f" else values.astype(np.float32)
    return values if len(values) == count else np.asarray(values.reshape(-1, count).mean(0))
