"""Run the trials of one world."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import binomtest

from experiments.calibration import margins, one_set, rules, sweeps, tasks, worlds

PROMISE = 0.05
PARTS: dict[str, tuple[list[Any], Callable[[Any, int], dict[tuple[str, str], float]]]] = {
    "equal": ([world for world in worlds.REPORTED if not world.gain], rules.trial),
    "gain": ([world for world in worlds.REPORTED if world.gain], rules.trial),
    "tasks": ([world for world in tasks.WORLDS if not world.base.gain], tasks.trial),
    "task-gains": ([world for world in tasks.WORLDS if world.base.gain], tasks.trial),
    "one-set": ([world for world in one_set.WORLDS if not world.gain], one_set.trial),
    "one-set-gains": ([world for world in one_set.WORLDS if world.gain], one_set.trial),
    "margin": (margins.WORLDS, margins.trial),
    "sweep": (sweeps.WORLDS, sweeps.trial),
    "development": (worlds.DEVELOPMENT, rules.trial),
}
_PROMISED = ("comparator", "predictions", "fold scores", "best left out", "any false better")


def bounds(hits: float, trials: int) -> tuple[float, float]:
    """The exact 95% binomial interval."""
    low, high = binomtest(round(hits), trials).proportion_ci()
    return low, high


def run(part: str, world: Any, jobs: int = 1, trials: int | None = None) -> pd.DataFrame:
    """A world whose error could be on either side of the promise gets up to three times the trials."""
    trial, batch = PARTS[part][1], trials or world.trials
    results: list[dict[tuple[str, str], float]] = []
    for _ in range(1 if trials or part in ("gain", "task-gains", "one-set-gains", "development") else 3):
        results += Parallel(jobs)(delayed(trial)(world, len(results) + number) for number in range(batch))
        totals = pd.DataFrame(results).dropna(axis=1).sum()
        intervals = [
            bounds(hits, len(results)) for key, hits in zip(totals.index, totals, strict=True) if key[1] in _PROMISED
        ]
        if not any(low <= PROMISE < high for low, high in intervals):
            break
    rows = [(part, str(world), *key, int(total), len(results)) for key, total in zip(totals.index, totals, strict=True)]
    return pd.DataFrame(rows, columns=["part", "world", "metric", "rule", "total", "trials"])
