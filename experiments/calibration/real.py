"""Draws from real tables. The truth is the mean change over all draws, and a miss is an interval wholly to one side."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

import comparator
from comparator.arrays import Array
from comparator.results.comparison import Comparison
from experiments.calibration.learners import RECIPES, predict
from experiments.calibration.populations import Sample, Table, population
from experiments.calibration.simulate import generator

# The fits do not depend on the estimator, and take most of the time. Delete this after changing a table or a learner.
CACHE = Path(__file__).parents[2] / ".fits_cache"
PAIRS = [
    *(("linear", other) for other in ("LightGBM", "forest", "network")),
    ("forest", "LightGBM"),
    ("LightGBM", "LightGBM, more leaves"),
    *((recipe, "linear") for recipe in RECIPES if recipe.startswith("linear,")),
]
METRICS = {
    "regression": "rmse,mae,mape,spearman",
    "ordinal": "kappa,mse,mae,accuracy",
    "binary": "auc,log_loss,average_precision,f1",
    "classes": "accuracy,macro_f1,log_loss,auc",
}
_FROM_LABELS = {"ordinal": "kappa", "binary": "f1"}
RULED = "ruled by rare rows"
GAIN = 2  # standard deviations of the change
RARE_ROWS = 2.5  # the mean variance between folds over the median; chance alone gives 1.2


@dataclass(frozen=True)
class RealWorld:
    table: Table
    trials: int = 800

    def __str__(self) -> str:
        return self.table.name


@dataclass(frozen=True)
class Seen:
    """A change and its interval, turned so that up is good."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Cell:
    by_rule: dict[str, Seen]
    fold_variance: float


def trial(world: RealWorld, number: int) -> dict[str, Cell]:
    table, tables = world.table, _predictions(world.table, number)
    cells: dict[str, Cell] = {}
    for old, new in PAIRS:
        verdict = comparator.compare(
            tables[old], tables[new], task=table.task, metrics=METRICS[table.task], resamples=99
        )
        cells |= {f"{old} to {new}: {name}": _cell(metric) for name, metric in verdict.metrics.items()}
        if name := _FROM_LABELS.get(table.task):
            labels = (tables[recipe].filter(["id", "fold", "group", "y_true", "y_pred"]) for recipe in (old, new))
            verdict = comparator.compare(*labels, task=table.task, metrics=name, resamples=99)
            cells[f"{old} to {new}: {name} from labels alone"] = _cell(verdict.primary)
    return cells


def _cell(metric: Comparison) -> Cell:
    assert metric.over_folds
    folds, up = metric.over_folds, metric.higher_is_better
    by_folds = Seen((folds.difference.value or 0.0) * (1 if up else -1), *folds.difference.gain(up))
    by_rule = {"comparator": Seen(metric.gain, *metric.difference.gain(up)), "corrected t": by_folds}
    return Cell(by_rule, float(np.var(np.subtract(folds.candidate_scores, folds.baseline_scores), ddof=1)))


def tally(results: Sequence[dict[str, Cell]]) -> dict[tuple[str, str], float]:
    totals = {}
    for name in results[0]:
        cells = [result[name] for result in results]
        changes = np.array([cell.by_rule["comparator"].value for cell in cells])
        truth, deviation = float(changes.mean()), float(changes.std())
        by_rule = {rule: [cell.by_rule[rule] for cell in cells] for rule in cells[0].by_rule}
        by_rule["oracle"] = [Seen(value, value - 1.96 * deviation, value + 1.96 * deviation) for value in changes]
        for rule, seen in by_rule.items():
            totals[name, rule], totals[name, f"{rule} found"] = missed_and_found(seen, truth > 0, GAIN * deviation)
        variances = [cell.fold_variance for cell in cells]
        is_ruled = np.mean(variances) > RARE_ROWS * np.median(variances) > 0
        totals[name, RULED] = len(cells) * float(is_ruled)
    return totals


def missed_and_found(seen: Sequence[Seen], candidate_is_better: bool, gain: float) -> tuple[float, float]:
    """The misses on the worse side; and how often the better recipe clears a margin that its gain exceeds by `gain`."""
    value, low, high = np.array([(each.value, each.low, each.high) for each in seen]).T
    truth = value.mean()
    found = low > truth - gain if candidate_is_better else high < truth + gain
    return float(max((low > truth).sum(), (high < truth).sum())), float(found.sum())


def _predictions(table: Table, number: int) -> dict[str, pd.DataFrame]:
    rng = generator(table.name, number)
    sample = population(table).draw(table.rows, rng)
    fold, path = _folds(table, sample, rng), CACHE / table.name / f"{number}.npz"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, *(_out_of_fold(recipe, table, sample, fold, rng) for recipe in RECIPES))
    shared = {"id": range(len(fold)), "fold": fold, "y_true": sample.y}
    shared |= {} if sample.group is None else {"group": sample.group}
    with np.load(path) as fits:
        return {
            recipe: pd.DataFrame(shared | _columns(table, own))
            for recipe, own in zip(RECIPES, fits.values(), strict=True)
        }


def _folds(table: Table, sample: Sample, rng: np.random.Generator) -> Array:
    kind = GroupKFold if table.group else KFold if table.task == "regression" else StratifiedKFold
    splitter, fold = kind(5, shuffle=True, random_state=int(rng.integers(2**31))), np.empty(len(sample.y), dtype=int)
    for number, (_, test) in enumerate(splitter.split(sample.X, sample.y, sample.group)):
        fold[test] = number
    return fold


def _out_of_fold(recipe: str, table: Table, sample: Sample, fold: Array, rng: np.random.Generator) -> Array:
    classes = int(population(table).y.max()) + 1 if table.task in ("binary", "classes") else 0
    outputs = np.empty((len(fold), classes or 1), dtype=np.float32)
    for test in (fold == number for number in range(5)):
        seed = int(rng.integers(2**31))
        outputs[test] = predict(recipe, sample.X[~test], sample.y[~test], sample.X[test], classes, seed)
    return outputs


def _columns(table: Table, outputs: Array) -> dict[str, Array]:
    if table.task == "regression":
        return {"y_score": outputs[:, 0]}
    if table.task == "ordinal":
        return {"y_score": outputs[:, 0], "y_pred": outputs[:, 0].round().clip(0, population(table).y.max())}
    return {"y_pred": outputs.argmax(1), **{f"proba_{label}": column for label, column in enumerate(outputs.T)}}
