"""Worlds with one test set: per-example scores beside MLflow's rule, and seeds of a real network."""

import logging
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

import comparator
from comparator.arrays import Array
from experiments.calibration.simulate import generator

Kind = Literal["pass or fail", "nearly all pass", "ratings of 1 to 5", "+1 or -3", "log-normal", "uneven groups"]
_POOL, _TRAINING_ROWS = 150, 400


@dataclass(frozen=True)
class Scores:
    kind: Kind
    examples: int
    groups: int = 0
    gain: float = 0.0
    trials: int = 2000

    def __str__(self) -> str:
        groups = f" in {self.groups} groups" if self.groups else ""
        return f"{self.kind}, {self.examples} examples{groups}{f', gain {self.gain:g}' if self.gain else ''}"


@dataclass(frozen=True)
class Seeds:
    baseline: int
    candidate: int
    rows: int
    gain: float = 0.0  # only whether it is zero counts: the recipes' own difference is the gain
    trials: int = 2000

    def __str__(self) -> str:
        return f"network, {self.baseline} and {self.candidate} seeds, {self.rows:,} rows"


_SKEWED: tuple[Kind, ...] = ("ratings of 1 to 5", "+1 or -3", "log-normal")
_COUNTS = ((2, 2), (3, 3), (5, 5), (5, 2), (2, 5))
WORLDS: list[Scores | Seeds] = [
    *(Scores("pass or fail", count) for count in (20, 30, 50, 100, 500)),
    *(Scores("nearly all pass", count) for count in (20, 100)),
    *(Scores(kind, count) for kind in _SKEWED for count in (20, 30, 50, 100, 500)),
    *(Scores("pass or fail", 10 * groups, groups) for groups in (10, 30, 50)),
    *(Scores("uneven groups", 20 * groups, groups) for groups in (10, 30)),
    *(Seeds(*counts, rows) for rows in (500, 5000) for counts in _COUNTS),
    Scores("pass or fail", 100, gain=0.8, trials=500),
    Scores("ratings of 1 to 5", 100, gain=0.3, trials=500),
    Scores("log-normal", 100, gain=0.3, trials=500),
    Scores("pass or fail", 300, 30, gain=0.8, trials=500),
    *(Seeds(count, count, 5000, gain=1, trials=500) for count in (3, 5)),
]


def trial(world: Scores | Seeds, number: int) -> dict[tuple[str, str], float]:
    rng = generator(world, number)
    return _scores_trial(world, rng) if isinstance(world, Scores) else _seeds_trial(world, rng)


def _scores_trial(world: Scores, rng: np.random.Generator) -> dict[tuple[str, str], float]:
    sizes = rng.lognormal(0, world.kind == "uneven groups", max(world.groups, 1))
    group = np.sort(
        np.append(np.arange(len(sizes)), rng.choice(len(sizes), world.examples - len(sizes), p=sizes / sizes.sum()))
    )
    old, new = _draw(world, group, rng)
    shared = {"id": range(world.examples)} | ({"group": group} if world.groups else {})
    verdict = comparator.compare(*(pd.DataFrame({**shared, "score": own}) for own in (old, new)), resamples=999)
    return {("scores", "comparator"): verdict.outcome == "better", ("scores", "MLflow"): _mlflow_passes(old, new)}


def _draw(world: Scores, group: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """The two sides have equal means unless there is a gain. A skewed change has its long tail on the bad side."""
    count = world.examples
    if world.kind == "+1 or -3":
        old = rng.integers(3, 10, count).astype(float)
        return old, old + rng.choice([1, 0, -3], count, p=[0.3, 0.6, 0.1])
    if world.kind == "log-normal":
        old = rng.normal(10, 2, count)
        return old, old + np.exp(0.5) - rng.lognormal(0, 1, count) + world.gain * 2
    if world.kind == "ratings of 1 to 5":  # the candidate is either excellent or useless
        top = 0.75 + world.gain / 4
        return rng.choice([3.0, 4, 5], count, p=[0.2, 0.6, 0.2]), rng.choice([1.0, 5], count, p=[1 - top, top])
    level = rng.normal(3 if world.kind == "nearly all pass" else 0.5, 1, count)
    by_group = rng.normal(0, bool(world.groups), (2, group.max() + 1))[:, group]
    old, new = rng.random((2, count)) < expit(level + by_group + [[0], [world.gain]])
    return old.astype(float), new.astype(float)


def _mlflow_passes(old: Array, new: Array) -> bool:
    """The rule of `compare_evaluations(...).assert_improved()`, by MLflow's own code."""
    from mlflow.genai.evaluation.comparison import paired_comparison

    logging.getLogger("mlflow").setLevel(logging.ERROR)
    test = paired_comparison._mcnemar if np.isin([old, new], (0, 1)).all() else paired_comparison._wilcoxon
    return bool((new - old).mean() > 0 and test(new - old)[1] < 0.05)


@cache
def _networks() -> tuple[Array, Array]:
    """The truth of the held-out digits, and what each seed of two recipes calls them."""
    X, y = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))
    train, test = order[:_TRAINING_ROWS], order[_TRAINING_ROWS:]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        called = [
            [
                MLPClassifier((width,), learning_rate_init=0.01, max_iter=30, random_state=width * _POOL + seed)
                .fit(X[train] / 16, y[train])
                .predict(X[test] / 16)
                for seed in range(_POOL)
            ]
            for width in (12, 20)
        ]
    return y[test], np.array(called)


def _seeds_trial(world: Seeds, rng: np.random.Generator) -> dict[tuple[str, str], float]:
    """With no gain, an error is an interval wholly above the true difference: a false `better` at that margin."""
    truth, called = _networks()
    rows = rng.integers(len(truth), size=world.rows)
    drawn = [
        pool[rng.integers(_POOL, size=n)][:, rows]
        for pool, n in zip(called, (world.baseline, world.candidate), strict=True)
    ]
    right = [own == truth[rows] for own in drawn]
    gains = (called[1] == truth).mean(0) - (called[0] == truth).mean(0)
    in_general, on_these_rows = (0.0, 0.0) if world.gain else (gains.mean(), gains[rows].mean())

    def low(sides: list[pd.DataFrame]) -> float:
        verdict = comparator.compare(*sides, metrics="accuracy", task="classes", resamples=199)
        return float(verdict.primary.difference.gain(True)[0])

    predictions = [
        pd.DataFrame({"y_pred": own.ravel()}).assign(
            seed=np.repeat(range(len(own)), len(rows)),
            id=np.tile(range(len(rows)), len(own)),
            y_true=np.tile(truth[rows], len(own)),
        )
        for own in drawn
    ]
    scores = [pd.DataFrame({"seed": range(len(own)), "accuracy": own.mean(1)}) for own in right]
    rows_alone = stats.ttest_rel(right[1].mean(0), right[0].mean(0)).confidence_interval().low
    resampled = [own.mean(1)[rng.integers(len(own), size=(999, len(own)))].mean(1) for own in right]
    return {
        ("predictions", "comparator"): low(predictions) > in_general,
        ("predictions", "rows alone"): rows_alone > in_general,
        ("scores alone", "comparator"): low(scores) > on_these_rows,
        ("scores alone", "bootstrap of seeds"): float(np.quantile(resampled[1] - resampled[0], 0.025) > on_these_rows),
    }
