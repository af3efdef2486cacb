"""Run the trials of one world."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import binomtest

from experiments.calibration import (
    advice,
    margins,
    one_set,
    peers,
    populations,
    real,
    reused,
    rules,
    series,
    slices,
    sweeps,
    tasks,
    worlds,
)

PROMISE = 0.05
Totals = Mapping[tuple[str, str], float]  # by metric and rule
_PROMISED = ("comparator", "predictions", "fold scores", "best left out", "any false better")


def _summed(results: Sequence[Totals]) -> Totals:
    totals = pd.DataFrame(results).dropna(axis=1).sum()
    return dict(zip(totals.index, totals, strict=True))


@dataclass(frozen=True)
class Part:
    worlds: Sequence[Any]
    trial: Callable[[Any, int], Any]
    tally: Callable[[Sequence[Any]], Totals] = _summed
    batches: int = 1  # a world whose error could be on either side of the promise gets up to this many


PARTS = {
    "equal": Part([world for world in worlds.REPORTED if not world.gain], rules.trial, batches=3),
    "gain": Part([world for world in worlds.REPORTED if world.gain], rules.trial),
    "real": Part([real.RealWorld(table) for table in populations.DEVELOPMENT], real.trial, real.tally),
    "real-held-out": Part([real.RealWorld(table) for table in populations.HELD_OUT], real.trial, real.tally),
    "peers": Part(peers.WORLDS, peers.trial, peers.tally),
    "tasks": Part([world for world in tasks.WORLDS if not world.base.gain], tasks.trial, batches=3),
    "task-gains": Part([world for world in tasks.WORLDS if world.base.gain], tasks.trial),
    "reused": Part(reused.WORLDS, reused.trial, batches=3),
    "time": Part(series.WORLDS, series.trial, batches=3),
    "time-beyond": Part(series.BEYOND, series.trial),
    "time-gains": Part(series.GAINS, series.trial),
    "one-set": Part([world for world in one_set.WORLDS if not world.gain], one_set.trial, batches=3),
    "one-set-gains": Part([world for world in one_set.WORLDS if world.gain], one_set.trial),
    "margin": Part(margins.WORLDS, margins.trial, batches=3),
    "sweep": Part(sweeps.WORLDS, sweeps.trial, batches=3),
    "slices": Part(slices.WORLDS, slices.trial, batches=3),
    "slices-planted": Part(slices.PLANTED, slices.trial),
    "advice": Part(advice.WORLDS, advice.trial),
    "development": Part(worlds.DEVELOPMENT, rules.trial),
}


def bounds(hits: float, trials: int) -> tuple[float, float]:
    """The exact 95% binomial interval."""
    low, high = binomtest(round(hits), trials).proportion_ci()
    return low, high


def run(name: str, world: Any, jobs: int = 1, trials: int | None = None) -> pd.DataFrame:
    part, batch = PARTS[name], trials or world.trials
    results: list[Any] = []
    for _ in range(1 if trials else part.batches):
        results += Parallel(jobs)(delayed(part.trial)(world, len(results) + number) for number in range(batch))
        totals = part.tally(results)
        intervals = [bounds(hits, len(results)) for (_, rule), hits in totals.items() if rule in _PROMISED]
        if not any(low <= PROMISE < high for low, high in intervals):
            break
    rows = [(name, str(world), *key, int(total), len(results)) for key, total in totals.items()]
    return pd.DataFrame(rows, columns=["part", "world", "metric", "rule", "total", "trials"])
