"""Whole numbers could be grades, codes of unordered classes, or amounts. This is how a model treated them."""

from dataclasses import dataclass

import numpy as np

from comparator.arrays import Array
from comparator.evidence.predictions import Predictions
from comparator.evidence.scale import Scale
from comparator.metrics.rows import TaskKind

MOST_GRADES = 12  # scales from 0 to 10 are common, and longer ones are rare
_FEWEST_TO_TELL = 7  # with fewer classes, most errors are near whether or not there is an order
_SKILFUL, _ORDER_IGNORED, _FEWEST_ERRORS = 0.2, 0.7, 10


def plausible_tasks(read: Predictions) -> tuple[TaskKind, ...]:
    """The likeliest first."""
    grades = Scale.spanning(read.truth.classes or ())
    few = 0 < len(grades) <= MOST_GRADES and grades.evenly_spaced
    sample = read.sample
    labels = _whole_labels(sample)
    if labels is None:
        if not few:
            return ("regression",)
        return ("ordinal", "regression") if read.predicted is None else ("regression", "ordinal")
    if _cut_from(sample.score, labels):
        return ("ordinal",) if few else ("regression",)

    errors = _Errors.of(sample.truth.values, labels)
    if few:
        unordered = len(grades) >= _FEWEST_TO_TELL and errors.skill >= _SKILFUL and errors.reach >= _ORDER_IGNORED
        return ("classes", "ordinal") if unordered else ("ordinal", "classes")
    if errors.skill >= _SKILFUL or read.probabilities is not None:
        return ("classes",) if errors.reach >= _ORDER_IGNORED else ("classes", "ordinal")
    return ("regression", "classes") if errors.reach >= _ORDER_IGNORED else ("regression",)


def _whole_labels(read: Predictions) -> Array | None:
    if read.predicted is not None:
        return read.predicted.values if read.predicted.values.dtype.kind == "i" else None
    if read.probabilities is not None and read.score is None:
        classes = np.array(read.probability_classes)
        return classes[read.probabilities.argmax(1)] if classes.dtype.kind == "i" else None
    return None


def _cut_from(scores: Array | None, labels: Array) -> bool:
    """Scores that the labels were cut from show an order. A confidence in the label does not."""
    return scores is not None and bool(np.ptp(scores) and np.ptp(labels) and np.corrcoef(scores, labels)[0, 1] > 0.5)


@dataclass(frozen=True)
class _Errors:
    skill: float  # the mean recall of the classes, where 0 is chance and 1 is perfect
    reach: float  # how far errors go past the next value, where 0 is never and 1 is as far as by chance

    @staticmethod
    def of(truth: Array, labels: Array) -> "_Errors":
        values, places = np.unique(np.concatenate([truth, labels]), return_inverse=True)
        true, called = places[: len(truth)], places[len(truth) :]
        true_counts, called_counts = (np.bincount(each, minlength=len(values)) for each in (true, called))
        present = true_counts > 0
        recall = np.mean(np.bincount(true, true == called, len(values))[present] / true_counts[present])
        skill = float((recall - 1 / present.sum()) / max(1 - 1 / present.sum(), 1e-9))

        wrong = true != called
        true_below, called_below = np.cumsum(true_counts) / len(true), np.cumsum(called_counts) / len(true)
        chance_distance = (true_below * (1 - called_below) + called_below * (1 - true_below)).sum()
        chance_wrong = 1 - (true_counts / len(true)) @ (called_counts / len(true))
        if wrong.sum() < _FEWEST_ERRORS or chance_distance <= chance_wrong * (1 + 1e-9):
            return _Errors(skill, 0.0)
        return _Errors(skill, float((np.abs(true - called)[wrong].mean() - 1) / (chance_distance / chance_wrong - 1)))
