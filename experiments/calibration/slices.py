"""Worlds for `--search-slices`: equal models, in which it should find nothing, and a planted segment."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri
from sklearn.exceptions import ConvergenceWarning

import comparator
from comparator.arrays import Array
from comparator.results.breakdown import Range, WeakSlice
from experiments.calibration.simulate import generator, learner

_NUMBERS, _FOLDS, _SEEDS = 8, 5, 3


@dataclass(frozen=True)
class SliceWorld:
    errors: str  # normal, heavy or skewed; or a learner, which is then cross-validated
    metric: str = "rmse"
    layout: str = "holdout"  # or groups, folds, seeds or time
    planted: str | None = None  # a twelfth of the rows, by one column or by two
    rows: int = 3000
    elsewhere: float = 1.0  # the size of the candidate's errors outside that segment
    trials: int = 400

    def __str__(self) -> str:
        planted = f", planted in {self.planted}" if self.planted else ""
        planted += ", better elsewhere" if self.elsewhere < 1 else ""
        return f"{self.errors} errors, {self.layout}, {self.rows:,} rows{planted}"


WORLDS = [
    *(SliceWorld(errors, metric) for errors in ("normal", "heavy") for metric in ("rmse", "mae")),
    SliceWorld("skewed", "mse"),
    *(SliceWorld("normal", metric) for metric in ("accuracy", "auc", "kappa")),
    *(SliceWorld("normal", layout=layout) for layout in ("groups", "folds", "seeds", "time")),
    SliceWorld("normal", rows=300),
    *(SliceWorld(name, layout="folds", rows=1500, trials=200) for name in ("linear", "forest", "network")),
]
PLANTED = [
    SliceWorld("normal", metric, layout, planted)
    for metric in ("rmse", "mae")
    for layout in ("holdout", "folds")
    for planted in ("one column", "two columns")
] + [SliceWorld("normal", metric, planted="two columns", elsewhere=0.7) for metric in ("rmse", "mae")]


def trial(world: SliceWorld, number: int) -> dict[tuple[str, str], float]:
    rng = generator(world, number)
    table = _features(world, rng)
    segments = {
        "one column": table.x0 > ndtri(11 / 12),
        "two columns": (table.region == "a") & (table.x1 > ndtri(2 / 3)),
    }
    segment = segments[world.planted].to_numpy() if world.planted else np.zeros(world.rows, dtype=bool)
    signal = table.x0.to_numpy() + 0.5 * table.x1.to_numpy()
    truth = signal + rng.normal(size=world.rows)
    sides = [_side(world, table, truth, scale, rng) for scale in (1.0, np.where(segment, 1.9, world.elsewhere))]
    found = comparator.compare(*sides, metrics=world.metric, search_slices=True, resamples=99).weak_slices
    if not world.planted:
        return {(world.metric, "comparator"): float(bool(found))}
    shares = [(segment & rows).sum() / (segment | rows).sum() for rows in (rows_of(each, table) for each in found)]
    return {(world.metric, "comparator found"): float(max(shares, default=0) >= 0.5)}


def rows_of(found: WeakSlice, table: pd.DataFrame) -> Array:
    chosen = np.ones(len(table), dtype=bool)
    for name, held in found.conditions.items():
        if isinstance(held, Range):
            low, high = -np.inf if held.low is None else held.low, np.inf if held.high is None else held.high
            chosen &= table[name].between(low, high)
        else:
            chosen &= table[name].isna() if held is None else table[name] == held
    return np.asarray(chosen)


def _features(world: SliceWorld, rng: np.random.Generator) -> pd.DataFrame:
    """Rows of one group, or of one week, share their features."""
    unit = np.arange(world.rows) // {"groups": 10, "time": 7}.get(world.layout, 1)
    count = int(unit[-1]) + 1
    table = pd.DataFrame({f"x{n}": rng.normal(size=count)[unit] for n in range(_NUMBERS)})
    table["region"], table["device"] = (rng.choice(list(words), count)[unit] for words in ("abcd", "uvwxyz"))
    table["id"] = np.arange(world.rows)
    if world.layout == "time":
        return table.assign(date=pd.date_range("2015-01-01", periods=world.rows))
    if world.layout == "folds":
        return table.assign(fold=rng.permutation(world.rows) % _FOLDS)
    return table.assign(group=unit) if world.layout == "groups" else table


def _side(
    world: SliceWorld, table: pd.DataFrame, truth: Array, scale: Array | float, rng: np.random.Generator
) -> pd.DataFrame:
    if world.layout == "seeds":  # each seed is off in its own way in each region
        own = (rng.uniform(0.7, 1.3, 4)[pd.factorize(table.region, sort=True)[0]] for _ in range(_SEEDS))
        errors = (spread * rng.normal(size=world.rows) for spread in own)
        return pd.concat(table.assign(seed=n, y_true=truth, y_pred=truth + each) for n, each in enumerate(errors))
    if world.errors not in ("normal", "heavy", "skewed"):
        return table.assign(y_true=truth, y_pred=_cross_validated(world, table, truth, rng))
    predicted = truth + scale * _errors(world, isinstance(scale, float), rng)
    if world.metric == "auc":
        return table.assign(y_true=(truth > 0) * 1, proba_1=expit(predicted))
    if world.metric in ("accuracy", "kappa"):
        return table.assign(y_true=np.digitize(truth, [-1, 0, 1]), y_pred=np.digitize(predicted, [-1, 0, 1]))
    return table.assign(y_true=truth, y_pred=predicted)


def _errors(world: SliceWorld, is_baseline: bool, rng: np.random.Generator) -> Array:
    if world.errors == "skewed" and is_baseline:  # the same mean square, from errors that are mostly small
        return rng.laplace(0, 0.5**0.5, world.rows)
    errors = rng.standard_t(3, world.rows) if world.errors == "heavy" else rng.normal(size=world.rows)
    if size := {"groups": 10, "time": 14}.get(world.layout):
        errors = (errors + 2 * rng.normal(size=world.rows)[np.arange(world.rows) // size]) / 5**0.5
    return errors


def _cross_validated(world: SliceWorld, table: pd.DataFrame, truth: Array, rng: np.random.Generator) -> Array:
    """Each side has its own seeds, and its own useless features."""
    X = np.hstack([table.filter(like="x").to_numpy(), rng.normal(size=(world.rows, 10))])
    predicted = np.empty(world.rows)
    for test in (table.fold.to_numpy() == fold for fold in range(_FOLDS)):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            predicted[test] = (
                learner(world.errors, int(rng.integers(2**31))).fit(X[~test], truth[~test]).predict(X[test])
            )
    return predicted
