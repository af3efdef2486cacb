"""Worlds in which the candidate is worse by exactly the margin, so that `not_worse` should not pass."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

import comparator
from experiments.calibration.simulate import fold_scores, generator, simulate
from experiments.calibration.worlds import World

_MARGINS = {"mse": 0.02, "accuracy": 0.01, "mae": 0.01}
_PILOT = 1000


@dataclass(frozen=True)
class MarginWorld:
    base: World
    metric: str
    trials: int = 1000

    def __str__(self) -> str:
        added = {"accuracy": "a few errors added", "mae": "rare large errors added"}.get(self.metric)
        return f"{added}, {self.base.rows:,} rows, holdout" if added else str(self.base)


WORLDS = [
    MarginWorld(World("features", "linear", 1000), "mse"),
    MarginWorld(World("junk", "linear", 300, "5x2"), "mse"),
    MarginWorld(World("features", "linear", 1000, gain=0.4), "kappa"),
    MarginWorld(World("seeds", "linear", 300, "holdout"), "accuracy"),
    MarginWorld(World("seeds", "linear", 1000, "holdout"), "accuracy"),
    MarginWorld(World("seeds", "linear", 500, "holdout"), "mae"),
    MarginWorld(World("seeds", "linear", 2000, "holdout"), "mae"),
]


def trial(world: MarginWorld, number: int) -> dict[tuple[str, str], float]:
    sides = _worse_by_the_margin(world, generator(world, number))
    margin = _MARGINS.get(world.metric) or _true_gap(world)
    policy = {
        "design": world.base.design,
        "rules": [{"metric": world.metric, "require": "not_worse", "margin": margin}],
    }
    evidence = {"predictions": sides}
    if world.base.design != "holdout":
        evidence["fold scores"] = [fold_scores(side, world.metric) for side in sides]
    gates = {kind: comparator.gate(*pair, policy=policy, resamples=99).gate for kind, pair in evidence.items()}
    return {(world.metric, kind): float(bool(gate and gate.passed)) for kind, gate in gates.items()}


def _worse_by_the_margin(world: MarginWorld, rng: np.random.Generator) -> list[pd.DataFrame]:
    if world.metric == "accuracy":  # right on 80% of rows, and on 79%
        luck = rng.random(world.base.rows)
        truth = pd.DataFrame({"id": range(len(luck)), "y_true": rng.integers(0, 2, len(luck))})
        return [truth.assign(y_pred=truth.y_true ^ (luck > right)) for right in (0.8, 0.8 - _MARGINS["accuracy"])]
    if world.metric == "mae":  # both are one grade off on a tenth of the rows; a few of the rest go two grades off
        y, luck = rng.integers(0, 4, world.base.rows), rng.random(world.base.rows)
        errors = (luck < 0.1) * 1, (luck > 0.005) * (luck < 0.105) + 2 * (luck > 1 - _MARGINS["mae"] / 2)
        return [pd.DataFrame({"id": range(len(y)), "y_true": y, "y_pred": y + np.where(y < 2, e, -e)}) for e in errors]
    first, second = simulate(world.base, rng)
    if world.metric == "mse":  # independent noise adds exactly its variance
        return [first, second.assign(y_score=second.y_score + rng.normal(0, _MARGINS["mse"] ** 0.5, len(second)))]
    return [second, first]


@cache
def _true_gap(world: MarginWorld) -> float:
    """Kappa has no exact construction, so its gap is the mean over other trials."""
    pilots = (simulate(world.base, generator(replace(world, trials=0), number)) for number in range(_PILOT))
    return float(
        np.mean([np.diff([fold_scores(side.assign(fold=0), "kappa")["kappa"][0] for side in s]) for s in pilots])
    )
