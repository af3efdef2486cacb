"""Worlds of the other tasks, and of weighted rows, each judged on the metrics that suit it."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning

import comparator
from comparator.arrays import Array
from comparator.evidence.design import Design
from experiments.calibration.simulate import generator, learner
from experiments.calibration.worlds import World

Target = Literal["amounts", "skewed amounts", "two classes", "a 5% class", "5 classes", "12 classes"]
_CLASSES = {"two classes": 2, "a 5% class": 2, "5 classes": 5, "12 classes": 12}
METRICS = {
    "regression": "rmse,mae,mape,pinball_0.9,pearson,spearman",
    "binary": "auc,f1,precision,recall,specificity,average_precision,recall_at_precision_0.5",
    "classes": "accuracy,macro_f1,weighted_f1,macro_precision,log_loss,average_precision",
}
RESAMPLES = 199  # recall at a precision is computed afresh in every draw


@dataclass(frozen=True)
class TaskWorld:
    base: World
    target: Target
    weighted: bool = False

    @property
    def task(self) -> str:
        return {0: "regression", 2: "binary"}.get(_CLASSES.get(self.target, 0), "classes")

    @property
    def trials(self) -> int:
        return self.base.trials

    def __str__(self) -> str:
        return f"{'weighted, ' if self.weighted else ''}{self.target}: {self.base}"


_TARGETS: tuple[Target, ...] = ("amounts", "two classes", "5 classes")
WORLDS = [
    *(
        TaskWorld(base, target)
        for target in _TARGETS
        for base in (
            World("features", "linear", 1000),
            World("no signal", "linear", 400, "5x2"),
            World("features", "shrunk", 500, "1x10"),
            World("junk", "tree", 500),
            World("seeds", "network", 1000),
        )
    ),
    TaskWorld(World("features", "linear", 1000), "skewed amounts"),
    TaskWorld(World("features", "linear", 2000), "a 5% class"),
    TaskWorld(World("junk", "linear", 600), "12 classes"),
    TaskWorld(World("features", "linear", 2000, "1x10", useful=5), "12 classes"),
    *(TaskWorld(World("features", "linear", 1000), target, weighted=True) for target in _TARGETS),
    *(TaskWorld(World("junk", "tree", 500, "1x10"), target, weighted=True) for target in _TARGETS),
    *(
        TaskWorld(World("features", "linear", 1000, gain=0.5), target, weighted)
        for weighted in (False, True)
        for target in _TARGETS
    ),
]


def trial(world: TaskWorld, number: int) -> dict[tuple[str, str], float]:
    sides = simulate(world, generator(world, number))
    verdict = comparator.compare(*sides, task=world.task, metrics=METRICS[world.task], resamples=RESAMPLES)
    calls = {}
    for name, metric in verdict.metrics.items():
        calls[name, "comparator"] = float(metric.outcome == "better")
        by_folds = metric.over_folds.difference.gain(metric.higher_is_better)[0] if metric.over_folds else 0.0
        calls[name, "fold scores"] = float(by_folds > 0)
    return calls


def simulate(world: TaskWorld, rng: np.random.Generator) -> list[pd.DataFrame]:
    """The two recipes' own features play the very same part in the target, so they are equal by symmetry."""
    base, classes = world.base, _CLASSES.get(world.target, 0)
    outputs = classes if classes > 2 else 1
    effects = np.random.default_rng(outputs).choice([-0.4, 0.4], (base.useful, outputs))
    shared = rng.normal(size=(base.rows, 0 if base.contrast == "no signal" else base.useful))
    own = rng.normal(size=(2, base.rows, {"features": base.useful, "seeds": 0}.get(base.contrast, base.junk)))
    hidden = rng.normal(size=(base.rows, outputs))
    latent = rng.normal(size=(base.rows, outputs)) + base.gain * hidden
    latent += shared @ effects if shared.size else 0
    latent += own.sum(0) @ effects if base.contrast == "features" else 0
    y = _target(world.target, latent)
    # Uneven, and heavier for larger targets or higher classes, as costs often are.
    weight = rng.lognormal(0, 1, base.rows) * (1 + (y > np.median(y))) if world.weighted else None

    design = Design.parse(base.design)
    folds = [rng.permutation(base.rows) % (design.folds or 1) for _ in range(design.repeats)]
    extra = [rng.normal(size=hidden.shape), hidden] if base.gain else [hidden[:, :0]] * 2
    tables = [_predict(world, np.hstack([shared, *parts]), y, folds, rng) for parts in zip(own, extra, strict=True)]
    return tables if weight is None else [table.assign(sample_weight=weight[table["id"]]) for table in tables]


def _target(target: Target, latent: Array) -> Array:
    if latent.shape[1] > 1:
        return np.asarray((latent + np.linspace(0.5, -0.5, latent.shape[1])).argmax(1))
    if target in _CLASSES:
        return np.asarray(latent[:, 0] > (2.5 if target == "a 5% class" else 0.7), dtype=int)
    return np.asarray(np.exp(0.7 * latent[:, 0]) if target == "skewed amounts" else 10 + latent[:, 0])


def _predict(world: TaskWorld, X: Array, y: Array, folds: list[Array], rng: np.random.Generator) -> pd.DataFrame:
    classes = _CLASSES.get(world.target, 0)
    goal = np.eye(classes)[y] if classes else y
    parts = []
    for repeat, fold in enumerate(folds):
        scores = np.empty(goal.shape)
        for test in (fold == number for number in range(fold.max() + 1)):
            level = goal[~test].mean(0)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model = learner(world.base.learner, int(rng.integers(2**31))).fit(X[~test], goal[~test] - level)
            excess = model.predict(X[test])
            # Linear discriminant scores, with every class as likely as the next.
            scores[test] = excess / np.maximum(level, 0.01) if classes else excess + level
        table = pd.DataFrame({"id": range(len(y)), "repeat": repeat, "fold": fold, "y_true": y})
        chances = {f"proba_{k}": column for k, column in enumerate(softmax(scores, axis=1).T)} if classes else {}
        parts.append(table.assign(**chances) if classes else table.assign(y_score=scores))
    return pd.concat(parts)
