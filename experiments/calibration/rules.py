"""One trial: whether each rule calls the candidate better."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

import comparator
from comparator.arrays import Array
from comparator.metrics import kappa
from experiments.calibration.simulate import generator, simulate
from experiments.calibration.worlds import World

METRICS = ["kappa", "log_loss", "auc", "mse"]
RULES = ["comparator", "higher mean", "intervals apart", "Wilcoxon", "permutation", "corrected t", "row bootstrap"]
RESAMPLES = 999  # a tenth of the default, which only adds a little noise to the permutation p-value
_DRAWS = 100


def trial(world: World, number: int) -> dict[tuple[str, str], float]:
    """By metric and rule: 1 for "better", 0 otherwise, and NaN where the rule needs folds and has none."""
    rng = generator(world, number)
    baseline, candidate = simulate(world, rng)
    verdict = comparator.compare(baseline, candidate, metrics=METRICS, resamples=RESAMPLES)
    rows = int(baseline["id"].nunique())
    times = rng.poisson(1.0, (_DRAWS, rows)).astype(np.float32)
    errors = (_resampled(candidate, times) - _resampled(baseline, times)).std(1, ddof=1)
    calls: dict[tuple[str, str], float] = {}
    for (name, metric), error in zip(verdict.metrics.items(), errors, strict=True):
        by_folds = [np.nan] * 4
        if folds := metric.over_folds:
            ahead = (folds.difference.value or 0) * (1 if metric.higher_is_better else -1) > 0
            tests = (metric.p_values.wilcoxon, metric.p_values.permutation, metric.p_values.corrected_t)
            by_folds = [ahead and not metric.intervals_overlap, *(ahead and (p or 1) <= 0.05 for p in tests)]
        bootstrap = metric.gain > stdtrit(_DRAWS - 1, 0.975) * error
        said = [metric.outcome == "better", metric.gain > 0, *by_folds, bootstrap]
        calls[name, "fold scores"] = float(folds.difference.gain(metric.higher_is_better)[0] > 0) if folds else np.nan
        calls |= {(name, rule): float(call) for rule, call in zip(RULES, said, strict=True)}
    return calls


def _resampled(table: pd.DataFrame, times: Array) -> Array:
    """Each metric in each bootstrap draw, averaged over repeats. It ignores folds and groups, as people do."""
    values = []
    for _, part in table.groupby("repeat"):
        truth, chances = part["y_true"].to_numpy(), part.filter(like="proba_").to_numpy()
        classes = chances.shape[1]
        cells = np.eye(classes**2, dtype=np.float32)[truth * classes + part["y_pred"].to_numpy()]
        losses = -np.log(np.maximum(chances[np.arange(len(truth)), truth], 1e-16))
        aucs = []
        for label in np.unique(truth):
            order = np.argsort(chances[:, label], kind="stable")
            positive = truth[order] == label
            ups, downs = times[:, order[positive]], times[:, order[~positive]]
            below = np.hstack([np.zeros((len(times), 1), np.float32), downs.cumsum(1)])
            edges = (
                np.searchsorted(chances[order[~positive], label], chances[order[positive], label], s)
                for s in ("left", "right")
            )
            aucs.append(
                sum((ups * below[:, edge]).sum(1) for edge in edges) / np.maximum(2 * ups.sum(1) * downs.sum(1), 1)
            )
        tables = (times @ cells).reshape(-1, classes, classes)
        squares = (part["y_score"].to_numpy() - truth) ** 2
        values.append(
            [kappa.kappa(tables), times @ losses / times.sum(1), np.mean(aucs, 0), times @ squares / times.sum(1)]
        )
    return np.asarray(np.mean(values, 0))
