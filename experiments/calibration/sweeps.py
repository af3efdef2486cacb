"""Sweeps of many runs: is the truly best among the contenders, and is an equal run ever called better?"""

from dataclasses import dataclass

import numpy as np

import comparator
from experiments.calibration.rules import RESAMPLES
from experiments.calibration.simulate import fold_scores, generator, simulate
from experiments.calibration.worlds import World


@dataclass(frozen=True)
class Sweep:
    """The first run is the best. Where all are equal it is so by a hair, which is the hardest case."""

    base: World
    runs: int

    @property
    def trials(self) -> int:
        return {5: 1000, 20: 400, 100: 200}[self.runs] // (4 if self.base.gain else 1)

    def __str__(self) -> str:
        return f"{self.runs} runs, {'evenly spread' if self.base.gain else 'all equal'}, {self.base.contrast}"


WORLDS = [
    Sweep(base, runs)
    for base in (
        World("junk", "linear", 500),
        World("no signal", "linear", 500),
        World("junk", "linear", 2000, gain=0.8),
    )
    for runs in (5, 20, 100)
]


def trial(sweep: Sweep, number: int) -> dict[tuple[str, str], float]:
    gains = [*(sweep.base.gain * np.linspace(1, 0, sweep.runs) ** 0.5), 0.0]
    tables = [
        table[["id", "fold", "y_true", "y_pred"]] for table in simulate(sweep.base, generator(sweep, number), gains)
    ]
    found = {}
    for kind, (*runs, baseline) in {
        "predictions": tables,
        "fold scores": [fold_scores(t, "kappa") for t in tables],
    }.items():
        against = None if sweep.base.gain else baseline
        named = {str(place): run for place, run in enumerate(runs)}
        ranked = comparator.rank(named, against=against, metrics="kappa", design="kfold", resamples=RESAMPLES).runs
        found[kind, "best left out"] = float(not any(run.contender for run in ranked if run.name == "0"))
        found[kind, "contenders"] = sum(run.contender for run in ranked)
        if against is not None:
            found[kind, "any false better"] = float(any(run.outcome == "better" for run in ranked))
    return found
