"""Fold scores alone, from splits that test each row many times. Underfitted recipes are the hard case."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import comparator
from comparator.arrays import Array
from comparator.evidence.design import Design
from experiments.calibration.simulate import generator, learner

_ROWS, _SHUFFLES = 500, 25


@dataclass(frozen=True)
class Reused:
    design: str
    learner: str = "shrunk"
    trials: int = 2000

    def __str__(self) -> str:
        return f"features, {self.learner}, {_ROWS} rows, {self.design}"


WORLDS = [Reused(design) for design in ("2x5", "5x5", "5x10", "5x2", "shuffle:0.1", "shuffle:0.3")]


def trial(world: Reused, number: int) -> dict[tuple[str, str], float]:
    rng, design = generator(world, number), Design.parse(world.design)
    own = rng.normal(size=(2, _ROWS, 3))
    y = 0.4 * own.sum((0, 2)) + rng.normal(size=_ROWS)
    if design.test_fraction:
        tests = [rng.permutation(_ROWS) < _ROWS * design.test_fraction for _ in range(_SHUFFLES)]
    else:
        folds = [rng.permutation(_ROWS) % (design.folds or 1) for _ in range(design.repeats)]
        tests = [fold == number for fold in folds for number in range(design.folds or 1)]

    def error(X: Array, test: Array) -> float:
        return float(np.mean((learner(world.learner, 0).fit(X[~test], y[~test]).predict(X[test]) - y[test]) ** 2))

    sides = (pd.DataFrame({"fold": range(len(tests)), "mse": [error(X, test) for test in tests]}) for X in own)
    metric = comparator.compare(*sides, design=world.design, resamples=99).primary
    published = metric.gain > 0 and (metric.p_values.corrected_t or 1) <= 0.05
    return {("mse", "comparator"): float(metric.outcome == "better"), ("mse", "corrected t"): float(published)}
