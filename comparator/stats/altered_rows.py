"""Rows altered on purpose, to learn how far a metric moves with one row, or with all of them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from comparator.arrays import Array
from comparator.metrics.rows import Form, Rows
from comparator.stats.swaps import nameless_places


def with_truth_upended(rows: Rows) -> Rows:
    """Each row with the truth of the one that lies opposite it."""
    truth = rows.target if len(rows.target) else nameless_places(rows).astype(np.int16)[rows.truth]
    rising = rows.take(np.argsort(truth, kind="stable"))
    return replace(rising, truth=rising.truth[::-1], target=rising.target[::-1])


def with_one_row_changed(rows: Rows, form: Form) -> Iterator[Rows]:
    """In each way that tells most: in the rarest class, and in the class that is least often called."""
    if form == "ranking" and rows.ranking.ndim == 1:
        rarest = _rarest(rows.truth)
        other_end = rows.ranking.min() if rarest == 1 else rows.ranking.max()
        yield _with_one(rows, form, rows.truth == rarest, other_end)
    elif form == "label":
        rarest = _rarest(rows.truth)
        another = rows.truth[np.argmax(rows.truth != rarest)]
        yield _with_one(rows, form, (rows.truth == rarest) & (rows.label == rarest), another)
        yield from with_one_more_call(rows, np.arange(len(rows.classes)))


def with_one_more_call(rows: Rows, among: Array) -> Iterator[Rows]:
    """A wrong one and a right one, of the least called of these classes."""
    if len(calls := rows.label[np.isin(rows.label, among)]):
        least_called = _rarest(calls)
        for truths in (rows.truth != least_called, rows.truth == least_called):
            yield _with_one(rows, "label", truths & (rows.label != least_called), least_called)


def _rarest(classes: Array) -> int:
    """Of equals, the one that comes first in the rows, so that names play no part."""
    return int(classes[np.bincount(classes)[classes].argmin()])


def _with_one(rows: Rows, form: Form, among: Array, predicted: float) -> Rows:
    """One of those rows is predicted so. With weights, it is the one in the middle of their total."""
    places = np.flatnonzero(among if rows.weights is None else among & (rows.weight > 0))
    if not len(places):
        return rows
    if rows.weights is not None:
        middle = np.quantile(rows.weight[places], 0.5, weights=rows.weight[places], method="inverted_cdf")
        places = places[rows.weight[places] == middle]
    values = rows.predicted(form).copy()
    values[places[0]] = predicted
    return rows.with_predicted(form, values)


def with_one_label_mended(rows: Rows) -> Rows | None:
    """One row of the commonest class that is never predicted, called rightly. None if every class is predicted."""
    called = rows.totals(rows.label, len(rows.classes))
    if called.all() or not (uncalled := rows.totals(rows.truth, len(rows.classes)) * (called == 0)).any():
        return None
    label = rows.label.copy()
    label[np.argmax(rows.truth == uncalled.argmax())] = uncalled.argmax()
    return rows.with_predicted("label", label)
