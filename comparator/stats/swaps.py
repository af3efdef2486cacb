"""The paired row permutation test: swap the two models' predictions on random rows, or whole groups."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import comb

from comparator.arrays import Array
from comparator.metrics.metric import Metric
from comparator.metrics.rows import Form, Rows
from comparator.stats.exact import Permutation, rounding_error, sampled_p

MOST_CLASSES = 20  # beyond this, tables are too large to draw by the thousand
_ENUMERATED = 1000
_CELLS_AT_ONCE = 2_000_000


def differing(baseline: Rows, candidate: Rows, metric: Metric) -> Array:
    """The rows on which the two differ by more than rounding, in what the metric looks at."""
    first, second = baseline.predicted(metric.needs), candidate.predicted(metric.needs)
    if metric.needs == "label":
        apart = first != second
    else:
        far = np.abs(np.subtract(first, second, dtype=float)) > rounding_error(first, second)
        apart = far if far.ndim == 1 else np.einsum("ij->i", far)  # `any` is slow along short rows
    return np.asarray(apart if baseline.weights is None else apart & (baseline.weight > 0))


def equally_long(baseline: Rows, candidate: Rows) -> tuple[Rows, Rows]:
    """The side with fewer seeds goes through them again."""
    length = max(len(baseline), len(candidate))
    first, second = (
        side if len(side) == length else side.take(np.arange(length) % len(side)) for side in (baseline, candidate)
    )
    return first, second


def with_truth_upended(rows: Rows) -> Rows:
    """Each row with the truth of the one that lies opposite it."""
    truth = rows.target if len(rows.target) else _nameless_places(rows).astype(np.int16)[rows.truth]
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


def _nameless_places(rows: Rows) -> Array:
    """Each class's place in an order that its name plays no part in, so that renaming it changes no draw."""
    count = len(rows.classes)
    if rows.task != "classes":
        return np.arange(count)
    first_row = np.full(count, len(rows))
    present, first = np.unique(rows.truth, return_index=True)
    first_row[present] = first
    return np.argsort(np.argsort(first_row, kind="stable"))


def swap_in_table(
    baseline: Rows, candidate: Rows, metric: Callable[[Array], Array], draws: int, seed: int
) -> Permutation:
    """A swap moves rows between the cells of the (truth, baseline, candidate) table: one binomial a cell."""
    classes = len(baseline.classes)
    cells = (baseline.truth.astype(np.intp) * classes + baseline.label) * classes + candidate.label
    counts = np.bincount(cells, minlength=classes**3).reshape((classes,) * 3)
    order = np.argsort(_nameless_places(baseline))
    counts = counts[np.ix_(order, order, order)]
    disputed = np.triu(counts + counts.transpose(0, 2, 1), 1)
    truth, low, high = np.nonzero(disputed)
    sizes = disputed[truth, low, high]

    # Start with the baseline taking the higher label of every disputed row; each move hands one over.
    both = counts.sum(2) + counts.sum(1)
    start = counts.diagonal(axis1=1, axis2=2) + disputed.sum(1)
    move = np.zeros((len(sizes), classes, classes))
    move[np.arange(len(sizes)), truth, low], move[np.arange(len(sizes)), truth, high] = 1, -1

    def change(moved: Array) -> Array:
        tables = start + np.tensordot(moved.astype(float), move, 1)
        return np.asarray(metric(both - tables) - metric(tables))

    reach = abs(float(change(counts[truth, low, high]))) * (1 - 1e-9) - 1e-14
    rng = np.random.default_rng(seed)
    if np.log(sizes + 1).sum() <= np.log(_ENUMERATED):
        every = np.indices(tuple(sizes + 1)).reshape(len(sizes), -1).T
        chances, null = (comb(sizes, every) / 2.0**sizes).prod(1), change(every)
        p = float(chances[~(np.abs(null) < reach)].sum())
        return Permutation(min(p, 1.0), "exact", rng.choice(null, 4096, p=chances / chances.sum()))
    step = max(_CELLS_AT_ONCE // max(len(sizes), classes**2), 1)
    batches = (_fair_binomial(sizes, min(step, draws - done), rng) for done in range(0, draws, step))
    null = np.concatenate([change(batch) for batch in batches])
    return Permutation(sampled_p(null, reach), "sampled", null)


def _fair_binomial(sizes: Array, draws: int, rng: np.random.Generator) -> Array:
    """Heads in `size` tosses. Counting the bits of a random word is far faster, where they suffice."""
    heads = np.empty((len(sizes), draws))
    for cell, size in enumerate(sizes.tolist()):
        if size < 64:
            heads[cell] = np.bitwise_count(rng.bit_generator.random_raw(draws) >> np.uint64(64 - size))
        else:
            heads[cell] = rng.binomial(size, 0.5, draws)
    return heads.T
