"""The statistics, called from Python, beside the fastest peers."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import comparator
from comparator.arrays import Array
from comparator.metrics import kappa
from comparator.stats.exact import sign_flip
from experiments.benchmark import data
from experiments.benchmark.timing import Case

RESAMPLES = 9999


def scipy_bootstrap(baseline: pd.DataFrame, candidate: pd.DataFrame) -> tuple[Callable[[], object], float]:
    """A vectorised bootstrap of the change in kappa with few draws, and the factor that scales it to 9,999."""
    before, after = (side.sort_values("id") for side in (baseline, candidate))
    cells = tuple((side["y_true"] * 6 + side["y_pred"]).to_numpy() for side in (before, after))
    draws = max(20_000_000 // len(before), 2)

    def change(first: Array, second: Array, axis: int) -> Array:
        offsets = 36 * np.arange(first.size // first.shape[axis])[:, None]
        tables = (np.bincount((x + offsets).ravel(), minlength=36 * len(offsets)) for x in (first, second))
        old, new = (kappa.kappa(table.reshape(-1, 6, 6)) for table in tables)
        return np.asarray(new - old).reshape(first.shape[:-1])

    options = {"paired": True, "vectorized": True, "method": "percentile", "batch": max(2_000_000 // len(before), 1)}
    return partial(stats.bootstrap, cells, change, n_resamples=draws, **options), RESAMPLES / draws


def cases() -> Iterator[Case]:
    from foostrap import foostrap
    from MLstatkit import Delong_test

    for folds, design in ((5, "kfold"), (50, "10x5")):
        sides = data.scores(folds, 0), data.scores(folds, 1)
        ours = partial(comparator.compare, *sides, design=design)
        limit = 0.005 if folds == 5 else None
        yield Case(
            f"`compare()`, {folds} folds",
            ours,
            "scipy.stats",
            partial(_scipy_tests, *sides),
            seconds=limit,
            times_faster=2,
            rounds=20,
        )

    change = np.random.default_rng(0).normal(size=20)
    exact = partial(
        stats.permutation_test, (change,), np.mean, permutation_type="samples", n_resamples=np.inf, batch=50_000
    )
    sign_flip(change, RESAMPLES, 0)
    yield Case(
        "Exact permutation test, 20 folds",
        partial(sign_flip, change, RESAMPLES, 0),
        "SciPy",
        exact,
        times_faster=500,
        rounds=1,
    )

    for rows, target in ((17_000, 30), (200_000, 200)):
        sides = data.grades(rows, 0), data.grades(rows, 1)
        ours = partial(comparator.compare, *sides, metrics="kappa")
        yield Case(
            f"Kappa verdict, {rows:,} rows",
            ours,
            "SciPy bootstrap, scaled",
            *scipy_bootstrap(*sides),
            times_faster=target,
            rounds=5,
        )

    for rows in (17_000, 170_000):
        sides = data.chances(rows, 0), data.chances(rows, 1)
        truth, first, second = sides[0]["y_true"].to_numpy(), *(side["proba_1"].to_numpy() for side in sides)
        losses = np.log(np.where(truth, first / second, (1 - first) / (1 - second)))
        peers = {
            "log_loss": ("foostrap", partial(foostrap, losses, boot_samples=RESAMPLES, ci_method="percentile")),
            "auc": ("MLstatkit", partial(Delong_test, truth, first, second)),
        }
        for metric, peer in peers.items():
            yield Case(
                f"`{metric}` verdict, {rows:,} rows",
                partial(comparator.compare, *sides, metrics=metric),
                *peer,
                times_faster=2,
                rounds=4,
            )

    for rows in (10_000, 100_000):
        sides = data.chances(rows, 0), data.chances(rows, 1)
        yield Case(
            f"`average_precision` verdict, {rows:,} rows",
            partial(comparator.compare, *sides, metrics="average_precision"),
            "SciPy bootstrap, scaled",
            *_bootstrap_of_average_precision(*sides),
            times_faster=500 if rows == 100_000 else None,
        )
    for name, tables in (("Regression", data.amounts), ("Weighted ten-class", data.classes)):
        for rows in (10_000, 1_000_000):
            yield Case(f"{name} verdict, {rows:,} rows", partial(comparator.compare, tables(rows, 0), tables(rows, 1)))

    for days, series in ((365, 1), (1000, 1000)):
        sides = data.forecasts(days, series, 0), data.forecasts(days, series, 1)
        yield Case(f"Verdict in time, {series:,} series of {days:,} days", partial(comparator.compare, *sides))

    for runs in (100, 1000):
        yield Case(
            f"`rank()`, {runs:,} score tables", partial(comparator.rank, [data.scores(5, n) for n in range(runs)])
        )
    yield Case(
        "`rank()`, 50 runs of 20,000 predictions",
        partial(comparator.rank, [data.grades(20_000, n) for n in range(50)]),
        seconds=10,
    )


def _bootstrap_of_average_precision(
    baseline: pd.DataFrame, candidate: pd.DataFrame
) -> tuple[Callable[[], object], float]:
    """Vectorised, and with no care for ties, which makes it faster than scikit-learn's own."""
    columns = baseline["y_true"].to_numpy(), baseline["proba_1"].to_numpy(), candidate["proba_1"].to_numpy()
    draws = 20_000_000 // len(baseline)

    def of(truth: Array, scores: Array) -> Array:
        hits = np.take_along_axis(truth, np.argsort(-scores), -1)
        return np.asarray((hits * hits.cumsum(-1) / np.arange(1, hits.shape[-1] + 1)).sum(-1) / hits.sum(-1))

    def change(truth: Array, first: Array, second: Array, axis: int) -> Array:
        return np.asarray(of(truth, second) - of(truth, first))

    options = {"paired": True, "vectorized": True, "method": "percentile", "batch": 2_000_000 // len(baseline)}
    return partial(stats.bootstrap, columns, change, n_resamples=draws, **options), RESAMPLES / draws


def _scipy_tests(baseline: pd.DataFrame, candidate: pd.DataFrame) -> None:
    for key in ("kappa", "loss"):
        change = (candidate[key] - baseline[key]).to_numpy()
        for values in (baseline[key], candidate[key], change):
            stats.ttest_1samp(values, 0).confidence_interval()
        stats.wilcoxon(change)
        stats.permutation_test((change,), np.mean, permutation_type="samples", vectorized=True)
