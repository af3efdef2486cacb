"""Metrics of the order in which scores put the rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from comparator.arrays import Array, Floats
from comparator.metrics.metric import Formula, Measured
from comparator.metrics.rows import Rows, places_of


@dataclass(frozen=True)
class Thresholds:
    """Each distinct score, lowest first, with the weight of the positive and negative rows that have it."""

    cell: Array  # each row's: twice its score's place, and one more if it is positive
    positives: Floats
    negatives: Floats

    @staticmethod
    def of(is_positive: Array, places: Array, rows: Rows) -> "Thresholds":
        cell = np.multiply(places, 2, dtype=np.intp)
        cell += is_positive
        counts = rows.totals(cell, 2 * (int(places.max()) + 1))
        return Thresholds(cell, positives=counts[1::2], negatives=counts[::2])

    @property
    def total(self) -> float:
        return float(self.positives.sum() + self.negatives.sum())

    @cached_property
    def flagged(self) -> Floats:
        return _at_or_above(self.positives + self.negatives)

    @property
    def precision(self) -> Floats:
        flagged = self.flagged
        return _at_or_above(self.positives) / np.where(flagged > 0, flagged, np.inf)

    @property
    def recall(self) -> Floats:
        return np.asarray(_at_or_above(self.positives) / self.positives.sum())

    @property
    def false_alarms(self) -> Floats:
        return np.asarray(_at_or_above(self.negatives) / self.negatives.sum())

    def by_row(self, if_positive: Floats, if_negative: Floats) -> Floats:
        return np.column_stack([if_negative, if_positive]).ravel().take(self.cell)


def _at_or_above(counts: Floats) -> Floats:
    return np.cumsum(counts[::-1])[::-1]


def _auc(at: Thresholds) -> Measured:
    """The influences are DeLong's placement values."""
    positives, negatives = at.positives.sum(), at.negatives.sum()
    beats = (np.cumsum(at.negatives) - at.negatives / 2) / negatives
    beaten_by = 1 - (np.cumsum(at.positives) - at.positives / 2) / positives
    value = float((beats * at.positives).sum() / positives)
    return value, at.by_row((beats - value) * (at.total / positives), (beaten_by - value) * (at.total / negatives))


def _average_precision(at: Thresholds) -> Measured:
    precision, flagged, positives = at.precision, at.flagged, at.positives.sum()
    value = float((precision * at.positives).sum() / positives)
    # A row moves the precision at every threshold that flags it; a positive one also adds a term of its own.
    reach = at.positives / np.where(flagged > 0, flagged, np.inf)
    if_negative = -np.cumsum(reach * precision)
    if_positive = if_negative + np.cumsum(reach) + precision - value
    return value, at.by_row(if_positive, if_negative) * (at.total / positives)


def _one_against_the_rest(formula: Callable[[Thresholds], Measured]) -> Formula:
    """With more than two classes, the mean over those that occur."""

    def measure(rows: Rows) -> Measured:
        if rows.ranking.ndim == 1:
            return formula(Thresholds.of(rows.truth == 1, rows.places, rows))
        present = np.flatnonzero(rows.totals(rows.truth))
        total, influence = np.float64(0), np.zeros(len(rows))
        for position in present:
            value, part = formula(Thresholds.of(rows.truth == position, places_of(rows.ranking[:, position]), rows))
            total, influence = total + value, influence + part
        return float(total / len(present)), influence / len(present)

    return measure


def recall_at_precision(least: float) -> Formula:
    """The most recall at any threshold that is precise enough. It jumps, so it has no influences."""

    def measure(rows: Rows) -> Measured:
        at = Thresholds.of(rows.truth == 1, rows.places, rows)
        return float((at.recall * (at.precision >= least - 1e-12)).max()), np.empty(0)

    return measure


auc = _one_against_the_rest(_auc)
average_precision = _one_against_the_rest(_average_precision)
