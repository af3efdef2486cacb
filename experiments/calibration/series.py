"""Forecasters whose errors persist. They are equally good unless the candidate has a gain."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats
from scipy.signal import lfilter
from sklearn.model_selection import TimeSeriesSplit

import comparator
from comparator.arrays import Array
from experiments.calibration.simulate import Ridge, generator

Shape = Literal["days", "windows' scores", "days of hours", "days of 20 series", "days, trained forward"]
RULES = ["comparator", "plain t-test", "Diebold-Mariano"]


@dataclass(frozen=True)
class Series:
    length: int
    persistence: float  # the correlation of one day's shared part with the next's
    shape: Shape = "days"
    share: float = 1.0  # of a row's variance that persists; the rest is its own noise
    gain: float = 0.0  # in standard errors of the mean, were the rows independent

    @property
    def trials(self) -> int:
        return 2000 if self.shape in ("days", "windows' scores") else 1000

    def __str__(self) -> str:
        share = f" in {self.share:.0%} of the variance" if self.share < 1 else ""
        gain = f", gain {self.gain:g}" if self.gain else ""
        return f"{self.length} {self.shape}, autocorrelation {self.persistence:g}{share}{gain}"


WORLDS = [
    *(Series(length, persistence) for length, persistence in ((30, 0), (30, 0.8), (100, 0.8), (100, 0.9), (365, 0.9))),
    *(
        Series(length, persistence, share=share)
        for length, persistence, share in ((30, 0.8, 0.5), (100, 0.9, 0.2), (365, 0.9, 0.1))
    ),
    Series(30, 0.8, "windows' scores"),
    Series(100, 0.9, "windows' scores"),
    Series(30, 0.8, "days of hours", 0.2),
    Series(100, 0.9, "days of hours", 0.2),
    Series(30, 0.8, "days of 20 series", 0.3),
    Series(100, 0.9, "days of 20 series", 0.05),
    Series(100, 0.0, "days of 20 series", 0.3),
    Series(600, 0.9, "days, trained forward"),
]
BEYOND = [Series(14, 0.8), Series(100, 0.95), Series(365, 0.95, share=0.1)]
GAINS = [Series(365, 0, gain=2), Series(365, 0, gain=3), Series(100, 0, gain=3), Series(30, 0, gain=3)]


def trial(world: Series, number: int) -> dict[tuple[str, str], float]:
    rng = generator(world, number)
    sides = _trained_forward(world, rng) if world.shape == "days, trained forward" else forecasts(world, rng)
    old, new = (np.abs(side["y_pred"] - side["y_true"]) for side in sides)
    if world.shape == "windows' scores":
        sides = [pd.DataFrame({"cutoff": sides[0]["date"], "mae": errors}) for errors in (old, new)]
    design = "time" if world.shape == "days, trained forward" else None
    metric = comparator.compare(*sides, metrics="mae", design=design, resamples=99).primary
    tests = stats.ttest_rel(old, new).pvalue, metric.p_values.diebold_mariano or 1
    calls = metric.outcome == "better", *(metric.gain > 0 and p <= 0.05 for p in tests)
    return {("mae", rule): float(call) for rule, call in zip(RULES, calls, strict=True)}


def _persisting(rng: np.random.Generator, persistence: float, *shape: int) -> Array:
    """Of variance 1, from its first value on."""
    shocks = rng.normal(size=shape)
    shocks[1:] *= (1 - persistence**2) ** 0.5
    return np.asarray(lfilter([1], [1, -persistence], shocks, axis=0))


def forecasts(world: Series, rng: np.random.Generator) -> list[pd.DataFrame]:
    """It is the difference of their absolute errors that has the world's autocorrelation."""
    within = {"days of hours": 24, "days of 20 series": 20}.get(world.shape, 1)
    shared = np.repeat(_persisting(rng, world.persistence, world.length), within)
    change = world.share**0.5 * shared + (1 - world.share) ** 0.5 * rng.normal(size=len(shared))
    change -= world.gain / len(change) ** 0.5
    if world.shape == "days of hours":
        change += np.sin(np.arange(len(change)) * np.pi / 12)  # one is better by day, and the other by night
        table = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=len(change), freq="h")})
    else:
        table = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=world.length).repeat(within)})
        table["series"] = np.tile(np.arange(within), world.length)
    table["y_true"], sign = rng.normal(100, 20, len(change)), rng.choice([-1, 1], len(change))
    return [table.assign(y_pred=table["y_true"] + sign * (10 + half)) for half in (-change / 2, change / 2)]


def _trained_forward(world: Series, rng: np.random.Generator) -> list[pd.DataFrame]:
    """Each recipe has its own, equally useful features. They persist, and so does the noise."""
    own = _persisting(rng, world.persistence, world.length, 2, 3).swapaxes(0, 1)
    y = 0.4 * own.sum((0, 2)) + _persisting(rng, world.persistence, world.length)
    splits = list(enumerate(TimeSeriesSplit(5).split(y)))
    return [
        pd.concat(
            pd.DataFrame({"fold": fold, "y_true": y[test], "y_pred": Ridge(0).fit(X[train], y[train]).predict(X[test])})
            for fold, (train, test) in splits
        )
        for X in own
    ]
