"""The fastest ways that we know to get one interval, test or search without comparator."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from comparator.arrays import Array
from comparator.metrics import kappa

RESAMPLES = 9999
Scaled = tuple[Callable[[], object], float]  # a bootstrap with few draws, and the factor that scales it to 9,999


def _bootstrap(columns: tuple[Array, ...], change: Callable[..., Array]) -> Scaled:
    rows = len(columns[0])
    draws = min(max(20_000_000 // rows, 2), RESAMPLES)
    options = {"paired": True, "vectorized": True, "method": "percentile", "batch": max(2_000_000 // rows, 1)}
    return partial(stats.bootstrap, columns, change, n_resamples=draws, **options), RESAMPLES / draws


def _of_tables(cells: tuple[Array, ...], classes: int, metric: Callable[[Array], Array]) -> Scaled:
    """`cells` are each side's places in the confusion table."""

    def change(first: Array, second: Array, axis: int) -> Array:
        offsets = classes**2 * np.arange(first.size // first.shape[axis])[:, None]
        tables = (np.bincount((x + offsets).ravel(), minlength=classes**2 * len(offsets)) for x in (first, second))
        old, new = (metric(table.reshape(-1, classes, classes)) for table in tables)
        return np.asarray(new - old).reshape(first.shape[:-1])

    return _bootstrap(cells, change)


def kappa_bootstrap(*sides: pd.DataFrame) -> Scaled:
    ordered = (side.sort_values("id") for side in sides)
    return _of_tables(tuple((side["y_true"] * 6 + side["y_pred"]).to_numpy() for side in ordered), 6, kappa.kappa)


def weighted_f1_bootstrap(*sides: pd.DataFrame) -> Scaled:
    def weighted_f1(tables: Array) -> Array:
        true, called = tables.sum(2), tables.sum(1)
        return np.asarray((true * 2 * tables.diagonal(0, 1, 2) / (true + called)).sum(1) / true.sum(1))

    codes = ((pd.factorize(side[name], sort=True)[0] for name in ("y_true", "y_pred")) for side in sides)
    return _of_tables(tuple(10 * truth + called for truth, called in codes), 10, weighted_f1)


def mape_bootstrap(*sides: pd.DataFrame) -> Scaled:
    """Each row's errors are worked out once, before the draws."""
    errors = tuple((side["y_pred"] / side["y_true"] - 1).abs().to_numpy() for side in sides)
    return _bootstrap(errors, lambda old, new, axis: new.mean(axis) - old.mean(axis))


def mean_bootstrap(count: int) -> Scaled:
    """The quickest of all: of the mean of so many differences, which are already worked out."""
    return _bootstrap((np.random.default_rng(0).normal(size=count),), np.mean)


def average_precision_bootstrap(baseline: pd.DataFrame, candidate: pd.DataFrame) -> Scaled:
    """With no care for ties, which makes it faster than scikit-learn's own."""

    def of(truth: Array, scores: Array) -> Array:
        hits = np.take_along_axis(truth, np.argsort(-scores), -1)
        return np.asarray((hits * hits.cumsum(-1) / np.arange(1, hits.shape[-1] + 1)).sum(-1) / hits.sum(-1))

    columns = baseline["y_true"].to_numpy(), baseline["proba_1"].to_numpy(), candidate["proba_1"].to_numpy()
    return _bootstrap(columns, lambda truth, old, new, axis: of(truth, new) - of(truth, old))


def seeds_bootstrap(*sides: pd.DataFrame) -> Callable[[], object]:
    """1,000 draws of the rows, and of each side's seeds."""
    old, new = (
        (side["y_pred"] == side["y_true"]).to_numpy(float).reshape(side["seed"].nunique(), -1) for side in sides
    )

    def run() -> object:
        rng, (seeds, rows) = np.random.default_rng(0), old.shape
        changes = []
        for _ in range(10):
            drawn = rng.integers(rows, size=(100, rows)) + rows * np.arange(100)[:, None]
            times = np.bincount(drawn.ravel(), minlength=100 * rows).reshape(100, rows)
            means = [
                np.take_along_axis(times @ side.T, rng.integers(seeds, size=(100, seeds)), 1) for side in (old, new)
            ]
            changes.append((means[1] - means[0]).mean(1) / rows)
        return np.quantile(changes, [0.025, 0.975])

    return run


def fold_tests(baseline: pd.DataFrame, candidate: pd.DataFrame) -> None:
    for key in ("kappa", "loss"):
        change = (candidate[key] - baseline[key]).to_numpy()
        for values in (baseline[key], candidate[key], change):
            stats.ttest_1samp(values, 0).confidence_interval()
        stats.wilcoxon(change)
        stats.permutation_test((change,), np.mean, permutation_type="samples", vectorized=True)


def confidence_set(table: pd.DataFrame) -> Callable[[], object]:
    from arch.bootstrap import MCS

    losses = table.filter(like="model").sub(table["y_true"], axis=0) ** 2
    return lambda: MCS(losses, 0.05, seed=0).compute()


def slice_finder(table: pd.DataFrame) -> Callable[[], object]:
    """One model's errors, on features that are already cut into ten bins."""
    from sliceline.slicefinder import Slicefinder

    features = table.filter(like="feature").apply(lambda column: pd.qcut(column, 10, labels=False, duplicates="drop"))
    errors = ((table["y_pred"] - table["y_true"]) ** 2).to_numpy()
    return lambda: Slicefinder(alpha=0.95, k=5, max_l=2, min_sup=len(table) // 200, verbose=False).fit(features, errors)
