"""The statistics, called from Python, beside the fastest peers."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import stats

import comparator
from comparator.stats.exact import sign_flip
from experiments.benchmark import data, peers
from experiments.benchmark.peers import RESAMPLES
from experiments.benchmark.timing import Case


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
            partial(peers.fold_tests, *sides),
            seconds=limit,
            times_faster=2,
            rounds=100 if folds == 5 else 20,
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
            *peers.kappa_bootstrap(*sides),
            times_faster=target,
            rounds=5,
        )

    for rows in (17_000, 170_000):
        sides = data.chances(rows, 0), data.chances(rows, 1)
        truth, first, second = sides[0]["y_true"].to_numpy(), *(side["proba_1"].to_numpy() for side in sides)
        losses = np.log(np.where(truth, first / second, (1 - first) / (1 - second)))
        others = {
            "log_loss": ("foostrap", partial(foostrap, losses, boot_samples=RESAMPLES, ci_method="percentile")),
            "auc": ("MLstatkit", partial(Delong_test, truth, first, second)),
        }
        for metric, peer in others.items():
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
            *peers.average_precision_bootstrap(*sides),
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
