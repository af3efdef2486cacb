"""The paired row permutation test: swap the two models' predictions on random rows, or whole groups."""

from collections.abc import Callable

import numpy as np
from scipy.special import comb

from comparator.arrays import Array
from comparator.metrics.metric import Metric
from comparator.metrics.rows import Rows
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


def nameless_places(rows: Rows) -> Array:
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
    order = np.argsort(nameless_places(baseline))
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
