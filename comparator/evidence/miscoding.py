"""Predictions that follow the truth well, but in another coding or on another scale, make a good model look bad."""

from collections.abc import Iterator

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.findings import Finding, finding
from comparator.evidence.guesses import Reading
from comparator.evidence.lean import Lean
from comparator.evidence.scored import Scored
from comparator.metrics import kappa
from comparator.metrics.rows import Rows
from comparator.text import listing

_LEAST_GAIN = 0.15  # in balanced accuracy, from recoding the labels
_MOST_BIAS = 0.75  # in the truth's standard deviations
_SPREADS = (1 / 20, 3)  # of the predictions over the truth's


def check_coding(side: Scored) -> Iterator[Finding]:
    if side.rows is None or side.forms is None or side.evidence.tracked:  # track_cv codes them itself
        return
    rows = side.rows.sample()
    by_chances = [each.argmax(1) for each in (rows.probabilities, rows.ranking) if each.ndim > 1 and each.shape[1] > 2]
    for labels in [rows.label, *by_chances[:1]]:
        if len(labels) and _better_recoded(rows, labels):
            strays = [rows.classes[place] for place in np.setdiff1d(labels, rows.truth)]
            if strays and not (side.forms.task.labels_stated or side.forms.read.scale):
                raise InputError(
                    f"{side.name} predicts {listing(strays)}, which the truth never is, and its labels fit far better "
                    "under another coding. Code them as the truth is or, if that is meant, give "
                    f"{Reading('labels', ','.join(map(str, rows.classes)))}."
                )
            yield finding("miscoded", f"The labels of {side.name} would fit the truth far better under another coding.")
    if problem := _off_scale(rows, side):
        yield finding("miscoded", f"The predictions of {side.name} {problem}.")


def _better_recoded(rows: Rows, labels: Array) -> bool:
    """Learns the best recoding from half of the rows, and tries it on the others."""
    count = len(rows.classes)
    table = kappa.observed(rows.truth, labels, count)
    if np.array_equal(_best_recoding(table), np.arange(count)):
        return False
    learnt = kappa.observed(rows.truth, labels, count, np.random.default_rng(0).random(len(rows)) < 0.5)
    tried, recoded = table - learnt, _best_recoding(learnt)
    sizes = tried.sum(1)
    present = sizes > 0
    if present.sum() < 2:
        return False
    right_if_recoded = np.bincount(recoded, tried[recoded, np.arange(count)], count)
    gain = ((right_if_recoded - tried.diagonal())[present] / sizes[present]).mean()
    error = (0.5 / sizes[present]).sum() ** 0.5 / present.sum()
    return bool(gain > max(_LEAST_GAIN, 2.5 * error))


def _best_recoding(table: Array) -> Array:
    """For each label, the class that gets it most often for its size."""
    return np.asarray((table / np.maximum(table.sum(1, keepdims=True), 1)).argmax(0))


def _off_scale(rows: Rows, side: Scored) -> str | None:
    if rows.task == "binary":
        chances = rows.ranking if len(rows.ranking) else rows.probabilities[..., -1:]
        lean = side.forms.lean if side.forms and chances.size else Lean(0.0, 0.0)
        if lean.size < -0.5 and lean.errors < -3:  # too few rows of a class to refuse them, but enough to doubt them
            return "run against the truth"
        confident = chances.size and np.ptp(chances) and chances.min() >= 0.5 and chances.max() <= 1
        return "are all 0.5 or more, as a confidence in the label is" if confident and rows.truth.mean() < 0.6 else None
    if not (len(rows.score) and np.ptp(rows.score) and np.ptp(rows.target)):
        return None
    correlation, deviation = np.corrcoef(rows.score, rows.target)[0, 1], rows.target.std()
    if correlation < -max(0.3, 5 / len(rows) ** 0.5):
        return "run against the truth"
    used = [side.metrics[name] for name in side.by_rows if side.metrics[name].needs == "score"]
    if all(metric.scale_free for metric in used):
        return None
    if rows.task == "regression" and _like_logarithms(rows):
        return "look like logarithms of the truth"
    if correlation < max(0.5, 3 / len(rows) ** 0.5):
        return None
    for_a_quantile = any(metric.standard_name.startswith("pinball") for metric in used)
    shifted = abs(rows.score.mean() - rows.target.mean()) > _MOST_BIAS * deviation and not for_a_quantile
    stretched = not _SPREADS[0] < rows.score.std() / deviation < _SPREADS[1]
    return "follow the truth, but on another scale" if shifted or stretched else None


def _like_logarithms(rows: Rows) -> bool:
    """A model that was fitted to logarithms has their mean, which for a skewed truth is far below its own."""
    if rows.target.min() < 0 or rows.target.mean() < 1.5 * rows.score.mean():
        return False
    logarithms = np.log1p(rows.target, dtype=float)
    return bool(abs(rows.score.mean() - logarithms.mean()) < 0.1 * logarithms.std())
