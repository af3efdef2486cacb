"""Tests that ask for more fits, beside ours on real tables. The recipes are linear, since one test needs 300 fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

import comparator
from comparator.arrays import Array
from comparator.metrics import kappa
from experiments.calibration.learners import predict
from experiments.calibration.populations import DEVELOPMENT, HELD_OUT, Sample, Table, population
from experiments.calibration.real import GAIN, Seen, missed_and_found
from experiments.calibration.simulate import generator

FITS = {"comparator": 5, "corrected t, 25 splits": 25, "comparator, 25 splits' scores": 25, "sharp-cv": 300}
_SPLITS, _TEST_FRACTION, _HALVINGS = 25, 0.1, 30
_TABLES = {table.name: table for table in (*DEVELOPMENT, *HELD_OUT)}


@dataclass(frozen=True)
class PeerWorld:
    table: Table
    baseline: str
    trials: int = 600

    @property
    def metric(self) -> str:
        return "kappa" if self.table.task == "ordinal" else "mae"

    def __str__(self) -> str:
        return f"{self.table.name}: {self.baseline} to linear"


WORLDS = [
    PeerWorld(_TABLES["diamonds"], "linear, heavy penalty"),
    PeerWorld(_TABLES["movies"], "linear, a feature fewer"),
    PeerWorld(_TABLES["wages"], "linear, a feature fewer"),
    PeerWorld(_TABLES["vocabulary"], "linear, heavy penalty"),
]


def trial(world: PeerWorld, number: int) -> dict[tuple[str, str], Seen]:
    from sharp_cv import sharp_confint  # installed for the study alone

    rng = generator(world, number)
    sample = population(world.table).draw(world.table.rows, rng)
    rows, gain = len(sample.y), _gain_function(world, sample)
    shuffles = (np.split(rng.permutation(rows), [round(rows * _TEST_FRACTION)]) for _ in range(_SPLITS))
    gains = np.array([gain(train, test) for test, train in shuffles])
    error = gains.std(ddof=1) * (1 / _SPLITS + _TEST_FRACTION / (1 - _TEST_FRACTION)) ** 0.5
    scores = (pd.DataFrame({"fold": range(_SPLITS), "gain": own}) for own in (np.zeros(_SPLITS), gains))
    widened = comparator.compare(*scores, metrics="gain:max", design=f"shuffle:{_TEST_FRACTION}", resamples=99).primary

    def within(half: Array) -> float:
        return float(np.mean([gain(np.setdiff1d(half, test), test) for test in np.array_split(half, 5)]))

    halves = np.array([[within(half) for half in np.array_split(rng.permutation(rows), 2)] for _ in range(_HALVINGS)])
    seen = (
        _ours(world, sample, rng),
        Seen(gains.mean(), *stats.t.interval(0.95, _SPLITS - 1, gains.mean(), error)),
        Seen(widened.gain, *widened.difference.gain(True)),
        Seen(halves.mean(), *sharp_confint(halves)),
    )
    return {(world.metric, rule): own for rule, own in zip(FITS, seen, strict=True)}


def _scores(world: PeerWorld, sample: Sample, train: Array, test: Array) -> list[Array]:
    X, y = sample.X[train], sample.y[train]
    return [predict(recipe, X, y, sample.X[test], 0, 0)[:, 0] for recipe in (world.baseline, "linear")]


def _gain_function(world: PeerWorld, sample: Sample) -> Callable[[Array, Array], float]:
    def gain(train: Array, test: Array) -> float:
        truth, (old, new) = sample.y[test], _scores(world, sample, train, test)
        if world.metric == "mae":
            return float(np.mean(np.abs(old - truth) - np.abs(new - truth)))
        before, after = (kappa.observed(truth, own.round().clip(0, 3).astype(int), 4, None) for own in (old, new))
        return float(kappa.kappa(after) - kappa.kappa(before))

    return gain


def _ours(world: PeerWorld, sample: Sample, rng: np.random.Generator) -> Seen:
    fold = rng.permutation(len(sample.y)) % 5
    scores = np.empty((2, len(fold)))
    for test in (fold == number for number in range(5)):
        scores[:, test] = _scores(world, sample, ~test, test)
    sides = (pd.DataFrame({"id": range(len(fold)), "fold": fold, "y_true": sample.y, "y_score": own}) for own in scores)
    metric = comparator.compare(*sides, task=world.table.task, metrics=world.metric, resamples=99).primary
    return Seen(metric.gain, *metric.difference.gain(metric.higher_is_better))


def tally(results: Sequence[dict[tuple[str, str], Seen]]) -> dict[tuple[str, str], float]:
    """Each rule is held to the mean of its own estimate, since each trains on another share of the rows."""
    totals = {}
    for metric, rule in results[0]:
        ours = np.array([result[metric, "comparator"].value for result in results])
        seen = [result[metric, rule] for result in results]
        counts = missed_and_found(seen, bool(ours.mean() > 0), GAIN * float(ours.std()))
        totals[metric, rule], totals[metric, f"{rule} found"] = counts
    return totals
