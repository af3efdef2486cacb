"""Follow what an inconclusive verdict says would settle it, and count how often it does.

The recipes are equal, so every change that a first study sees is chance. To make that change hold, the second study
settles it if its interval, moved by that much, clears zero.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

import comparator
from comparator.results.comparison import Comparison
from experiments.calibration.series import Series, forecasts
from experiments.calibration.simulate import generator, simulate
from experiments.calibration.worlds import World

_MOST_TIMES = 12  # advice to go further costs too much to follow a thousand times
_ATTEMPTS = 500  # at a first study that gives the advice
Study = Callable[[int, np.random.Generator], Comparison]


@dataclass(frozen=True)
class Advice:
    name: str
    follow: Callable[[np.random.Generator], bool | None]  # None where the first study gave no such advice
    trials: int = 400

    def __repr__(self) -> str:
        return self.name


def trial(world: Advice, number: int) -> dict[tuple[str, str], float]:
    rng = generator(world, number)
    settled = next(outcome for _ in range(_ATTEMPTS) if (outcome := world.follow(rng)) is not None)
    return {("advice", "settled"): float(settled)}


def _clears(then: Comparison, first: Comparison, truth: float = 0.0) -> bool:
    low, high = then.difference.gain(then.higher_is_better)
    return low - truth + first.gain > 0 if first.gain > 0 else high - truth + first.gain < 0


def _with_more(study: Study, size: int, advised: str, rng: np.random.Generator) -> bool | None:
    first = study(size, rng)
    more = getattr(first, advised)
    return _clears(study(size + more, rng), first) if more and more < _MOST_TIMES * size else None


def _cross_validated(world: World, metric: str, rows: int, rng: np.random.Generator) -> Comparison:
    return comparator.compare(*simulate(replace(world, rows=rows), rng), metrics=metric, resamples=99).primary


def _pass_or_fail(examples: int, rng: np.random.Generator) -> Comparison:
    ease = rng.beta(2, 1, examples)
    sides = (pd.DataFrame({"id": range(examples), "correct": rng.random(examples) < ease}) for _ in range(2))
    return comparator.compare(*sides).primary


def _seeds(seeds: int, rng: np.random.Generator) -> Comparison:
    sides = (pd.DataFrame({"seed": range(seeds), "accuracy": rng.normal(0.8, 0.01, seeds)}) for _ in range(2))
    return comparator.compare(*sides, resamples=99).primary


def _in_time(persistence: float, days: int, rng: np.random.Generator) -> Comparison:
    return comparator.compare(*forecasts(Series(days, persistence), rng), metrics="mae").primary


def _with_repeats(rng: np.random.Generator) -> bool | None:
    """The rows stay the same, and so does the change that many repeats of them would give."""
    truth = rng.normal(size=1000)
    scores = truth + rng.normal(0, 0.5, (2, len(truth)))

    def judged(repeats: int) -> Comparison:
        fold = np.concatenate([rng.permutation(len(truth)) % 5 for _ in range(repeats)])
        repeat, row = np.divmod(range(len(fold)), len(truth))
        shared = {"id": row, "repeat": repeat, "fold": fold, "y_true": truth[row]}
        off_level = (rng.normal(0, 0.4, (repeats, 5))[repeat, fold] for _ in scores)  # each training, by its own luck
        sides = (pd.DataFrame(shared | {"y_score": own[row] + off}) for own, off in zip(scores, off_level, strict=True))
        return comparator.compare(*sides, metrics="mse", resamples=99).primary

    first, (before, after) = judged(1), np.mean((scores - truth) ** 2, axis=1)
    more = (first.more_folds or 0) // 5
    return _clears(judged(1 + more), first, before - after) if 0 < more < _MOST_TIMES else None


def _more_rows(world: World, metric: str) -> Callable[[np.random.Generator], bool | None]:
    return partial(_with_more, partial(_cross_validated, world, metric), world.rows, "more_rows")


WORLDS = [
    Advice("More rows, five folds, kappa", _more_rows(World("features", "linear", 500), "kappa")),
    Advice("More rows, five folds of trees, MSE", _more_rows(World("features", "tree", 500), "mse")),
    Advice("More rows, one holdout set, AUC", _more_rows(World("features", "linear", 200, "holdout"), "auc")),
    Advice("More examples, pass or fail", partial(_with_more, _pass_or_fail, 100, "more_rows")),
    Advice("More seeds, from three", partial(_with_more, _seeds, 3, "more_folds")),
    Advice("A longer series, independent days", partial(_with_more, partial(_in_time, 0.0), 100, "more_time")),
    Advice("A longer series, autocorrelation 0.8", partial(_with_more, partial(_in_time, 0.8), 60, "more_time")),
    Advice("More repeats, noisy training", _with_repeats),
]
