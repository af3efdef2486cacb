"""Draw a data set from a world, and cross-validate its recipes on it."""

import warnings
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.tree import DecisionTreeRegressor

from comparator.arrays import Array
from comparator.evidence.design import Design
from comparator.metrics import kappa
from experiments.calibration.worlds import World

_WEIGHT = 0.4


class Ridge:
    """In closed form, since the study fits it a million times."""

    def __init__(self, penalty_per_row: float) -> None:
        self.penalty_per_row = penalty_per_row

    def fit(self, X: Array, y: Array) -> "Ridge":
        self.centre, self.level = X.mean(0), y.mean(0)
        centred = X - self.centre
        self.weights = np.linalg.solve(
            centred.T @ centred + (1 + self.penalty_per_row * len(y)) * np.eye(X.shape[1]), centred.T @ y
        )
        return self

    def predict(self, X: Array) -> Any:
        return (X - self.centre) @ self.weights + self.level


def learner(name: str, seed: int) -> Any:
    if name in ("linear", "shrunk"):
        return Ridge(2.0 if name == "shrunk" else 0.0)  # shrunk to a third, so badly underfitted
    if name == "tree":
        return DecisionTreeRegressor(max_depth=6, min_samples_leaf=15, random_state=seed)
    if name == "forest":
        return RandomForestRegressor(8, min_samples_leaf=10, max_features=0.4, random_state=seed)
    if name == "boosting":
        return HistGradientBoostingRegressor(
            max_iter=20, learning_rate=0.2, max_depth=3, max_bins=32, random_state=seed
        )
    return MLPRegressor(
        hidden_layer_sizes=(8,), max_iter=8, learning_rate_init=0.02, random_state=seed
    )  # cut short, so noisy


def generator(world: object, trial: int) -> np.random.Generator:
    """Fixed by the world and the trial's number, so that more trials extend a result and never replace it."""
    return np.random.default_rng([crc32(repr(world).encode()), trial])


def simulate(world: World, rng: np.random.Generator, gains: list[float] | None = None) -> list[pd.DataFrame]:
    """Each recipe's held-out predictions. By default there are two: the baseline and the candidate."""
    gains = gains or [0.0, world.gain]
    holdout = world.design == "holdout"
    rows = world.rows * (20 if holdout else 1)  # so much training that the two fitted models are equal too
    group = np.arange(rows) // world.group_size

    def draw(columns: int) -> Array:
        own = rng.normal(size=(rows, columns))
        return own if world.group_size == 1 else (own + rng.normal(size=(group[-1] + 1, columns))[group]) / 2**0.5

    shared = draw(0 if world.contrast == "no signal" else world.useful + world.junk * (world.contrast == "seeds"))
    shared = np.hstack([shared, draw(world.shared_junk)])
    own = [draw({"features": world.useful, "seeds": 0}.get(world.contrast, world.junk)) for _ in gains]
    # One more feature, which each recipe sees the more clearly the greater its gain.
    top, hidden = max(gains), draw(1 if any(gains) else 0)
    extra = [gain / top * hidden + (1 - (gain / top) ** 2) ** 0.5 * draw(1) if top else hidden for gain in gains]
    useful = np.hstack(
        [shared[:, : world.useful * (world.contrast != "no signal")], *(own if world.contrast == "features" else [])]
    )
    latent = _WEIGHT * useful.sum(1) + world.noise * draw(1)[:, 0]
    latent += top * hidden.sum(1)
    spread = (_WEIGHT**2 * useful.shape[1] + world.noise**2 + top**2) ** 0.5
    y = np.digitize(latent / spread, ndtri([0.99] if world.rare else [0.45, 0.75, 0.92]))

    if holdout:
        folds = [np.where(np.arange(rows) < world.rows, 0, -1)]
    else:
        design = Design.parse(world.design)
        folds = [_split(y, group, design.folds or 1, rng) for _ in range(design.repeats)]
    tables = [_predict(world, np.hstack([shared, *parts]), y, folds, rng) for parts in zip(own, extra, strict=True)]
    return [table.assign(group=group[table["id"]]) if world.group_size > 1 else table for table in tables]


def _split(y: Array, group: Array, folds: int, rng: np.random.Generator) -> Array:
    """By group where there are groups, and otherwise stratified."""
    if group[-1] + 1 < len(y):
        return np.asarray(rng.permutation(group[-1] + 1)[group] % folds)
    return np.asarray(np.argsort(np.argsort(y + rng.random(len(y)) / 2)) % folds)


def _predict(world: World, X: Array, y: Array, folds: list[Array], rng: np.random.Generator) -> pd.DataFrame:
    classes = 2 if world.rare else 4
    label, score = np.zeros((2, len(folds), len(y)))
    chances = np.zeros((len(folds), len(y), classes))
    for repeat, fold in enumerate(folds):
        for test in (fold == number for number in range(fold.max() + 1)):
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                scores = learner(world.learner, int(rng.integers(2**31))).fit(X[~test], y[~test]).predict(X)
            seen, truth, new = scores[~test], y[~test], scores[test]
            counts = np.bincount(truth, minlength=classes) + 0.5
            # Grades at the training rows' own frequencies; probabilities from a normal curve for each class.
            cuts = np.quantile(seen, np.cumsum(counts)[:-1] / counts.sum())
            means = (np.bincount(truth, seen, classes) + 0.5 * seen.mean()) / counts
            distances = (new[:, None] - means) ** 2 / (np.var(seen - means[truth]) + 1e-12)
            label[repeat, test], score[repeat, test] = np.searchsorted(cuts, new), new
            chances[repeat, test] = softmax(np.log(counts) - distances / 2, axis=1)
    repeats, ids = np.nonzero(np.array(folds) >= 0)
    table = {"id": ids, "repeat": repeats, "fold": np.array(folds)[repeats, ids], "y_true": y[ids]}
    table |= {"y_pred": label[repeats, ids].astype(int), "y_score": score[repeats, ids]}
    return pd.DataFrame(table | {f"proba_{k}": chances[repeats, ids, k] for k in range(classes)})


def fold_scores(table: pd.DataFrame, metric: str) -> pd.DataFrame:
    """What a run without predictions would have logged: kappa or MSE, by fold."""
    truth, folds = table["y_true"].to_numpy(), table["fold"].to_numpy()
    if "repeat" in table:
        folds = folds + table["repeat"].to_numpy() * (folds.max() + 1)
    if metric == "mse":
        values = np.bincount(folds, (table["y_score"].to_numpy() - truth) ** 2) / np.bincount(folds)
    else:
        cells = np.bincount(folds * 16 + truth * 4 + table["y_pred"].to_numpy(), minlength=16 * (folds.max() + 1))
        values = kappa.kappa(cells.reshape(-1, 4, 4))
    return pd.DataFrame({"fold": range(len(values)), metric: values})
