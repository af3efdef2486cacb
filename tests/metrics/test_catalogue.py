"""What must hold for every metric, in every task that it serves and under every name."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression, Ridge

import comparator
from comparator.api.job import Job
from comparator.evidence.pairing import pair
from comparator.metrics.catalogue import AT_A_LEVEL, LOSS, METRICS
from comparator.metrics.names import built_in, is_metric
from tests.metrics.oracles import ORACLES
from tests.support import amounts, classified, table, with_names

# MASE needs rows in time, and has tests of its own.
NAMES = [f"{name}_0.7" if name in AT_A_LEVEL else name for name in METRICS if name not in (LOSS.name, "mase")]
# A percentage error needs a truth that is never 0, which classes counted from 0 are not.
CASES = [(name, task) for name in NAMES for task in built_in(name).tasks if name != "mape" or task == "regression"]
every_case = pytest.mark.parametrize(("name", "task"), CASES)
with_and_without_weights = pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])


@cache
def sides(task, weighted=False, rows=300):
    """A poor model and a good one. Predictions are rounded, so that many tie."""
    if task == "regression":
        tables = [side.round(0).assign(y_true=side.y_true.round(0) + 0.5) for side in amounts(rows=rows)]
    else:
        tables = classified(2 if task == "binary" else 4, (0.7, 1.6), rows)
        for side in tables:
            votes = (side.filter(like="proba_") * 26).round() + 1
            votes["proba_0"] += 32 - votes.sum(axis=1)
            side[votes.columns] = votes / 32  # exact in binary, so that ties are ties however they are summed
    weight = np.random.default_rng(1).integers(0, 4, rows)
    return [side.assign(sample_weight=weight) for side in tables] if weighted else tables


def compared(baseline, candidate, name, task, **options):
    return comparator.compare(baseline, candidate, metrics=name, task=task, resamples=99, **options).primary


@every_case
@with_and_without_weights
def test_the_value_is_scikit_learns(name, task, weighted):
    poor, good = sides(task, weighted)
    found = compared(poor, good, name, task)
    assert found.candidate.value == pytest.approx(ORACLES[name](good), rel=1e-10)
    assert found.over_folds.baseline_scores[0] == pytest.approx(ORACLES[name](poor[poor.fold == 0]), rel=1e-10)


@every_case
def test_whole_weights_are_repeated_rows(name, task):
    weighted = sides(task, weighted=True)
    repeated = [
        side.loc[side.index.repeat(side.sample_weight)].drop(columns=["id", "sample_weight"]) for side in weighted
    ]
    expected = compared(*repeated, name, task).difference.value
    assert compared(*weighted, name, task).difference.value == pytest.approx(expected)


@pytest.mark.parametrize(("name", "task"), [case for case in CASES if built_in(case[0]).has_influence])
@with_and_without_weights
def test_the_influence_is_the_jackknifes(name, task, weighted):
    side, job = sides(task, weighted, 3000)[0].drop(columns="fold"), Job.of({"metrics": name, "task": task})
    pairs = pair([job.resolver().one(side, "candidate")], job.options)
    _, influence = pairs.metrics[0].measure(pairs.rows.candidate)
    whole = ORACLES[name](side)
    jackknife = [(len(side) - 1) * (whole - ORACLES[name](side.drop(index=row))) for row in range(5)]
    assert influence[:5] == pytest.approx(jackknife, rel=0.03, abs=0.01 * influence.std())


@every_case
@with_and_without_weights
def test_swapping_the_sides_mirrors_and_row_order_does_not_matter(name, task, weighted):
    poor, good = sides(task, weighted)
    there, back = compared(poor, good, name, task), compared(good, poor, name, task)
    assert compared(poor[::-1], good.sample(frac=1, random_state=0), name, task) == there
    assert back.outcome == {"better": "worse"}.get(there.outcome, there.outcome)
    assert back.difference.gain(False) == pytest.approx(there.difference.gain(True))
    assert back.p_values.row_permutation == pytest.approx(there.p_values.row_permutation)


@pytest.mark.parametrize(("name", "task"), [case for case in CASES if case[1] in ("classes", "binary")])
def test_the_names_of_classes_change_no_number(name, task):
    names = ["stay", "churn"] if task == "binary" else [7, 0, 30, 2]
    options = {"positive": "churn"} if task == "binary" else {}
    original = classified(len(names), (1.0, 1.1), 300)  # close, so that the p-values are not at their floor
    plain = compared(*original, name, task)
    renamed = compared(*(with_names(side, names) for side in original), name, task, **options)
    assert renamed.difference.gain(True) == pytest.approx(plain.difference.gain(True))
    assert renamed.p_values.row_permutation == pytest.approx(plain.p_values.row_permutation)
    assert renamed.unseen == pytest.approx(plain.unseen)


@cache
def fold_scores(name, task):
    return [np.array([ORACLES[name](fold) for _, fold in side.groupby("fold")]) for side in sides(task)]


def spellings():
    for name in NAMES:
        level = name.removeprefix(metric := name.removesuffix("_0.7"))
        for alias in (metric, metric.upper(), f"val_{metric}", *METRICS[metric].aliases):
            yield name, alias + level, 1
        if built_in(name).is_loss:
            yield name, f"neg_{name}", -1
            yield name, f"{name}:max", -1


@pytest.mark.parametrize(("name", "spelling", "sign"), list(spellings()))
def test_a_name_means_the_same_in_fold_scores_and_predictions(name, spelling, sign):
    task = next(task for each, task in CASES if each == name)
    poor, good = sides(task)
    from_rows = compared(poor, good, spelling, task)
    assert from_rows.candidate.value == pytest.approx(sign * ORACLES[name](good))
    assert from_rows.gain > 0
    logged = [table({spelling.removesuffix(":max"): sign * scores}) for scores in fold_scores(name, task)]
    from_folds = comparator.compare(*logged, metrics=spelling).primary
    assert from_folds.gain > 0
    assert from_folds.over_folds.candidate_scores == pytest.approx(from_rows.over_folds.candidate_scores)


SCORERS = [name for name in sk.get_scorer_names() if is_metric(name)]


def test_scikit_learns_usual_scorers_are_known():
    rates = {f"{rate}{how}" for rate in ("f1", "precision", "recall") for how in ("", "_macro", "_micro", "_weighted")}
    others = {"roc_auc", "roc_auc_ovr", "average_precision", "neg_brier_score", "neg_mean_absolute_percentage_error"}
    assert rates | others <= set(SCORERS)


@pytest.mark.parametrize("name", SCORERS)
def test_a_scorers_name_gives_the_scorers_value(name):
    X = np.random.default_rng(0).normal(size=(200, 2))
    signal = X.sum(1) + np.random.default_rng(1).normal(size=200)
    if "regression" in built_in(name).tasks:
        model = Ridge().fit(X, y := signal)
        side = pd.DataFrame({"y_true": y, "y_pred": model.predict(X)})
    else:
        several = name.endswith(("macro", "micro", "weighted", "ovr"))
        model = LogisticRegression().fit(X, y := np.digitize(signal, [-1, 1] if several else [0.5]))
        side = pd.DataFrame(model.predict_proba(X)).add_prefix("proba_").assign(y_true=y)
    found = comparator.compare(side, side.copy(), metrics=name).primary
    assert found.higher_is_better
    assert found.candidate.value == pytest.approx(sk.get_scorer(name)(model, X, y))


@every_case
def test_a_models_interval_lies_in_the_metrics_range(name, task):
    low, high = built_in(name).bounds
    found = compared(*(side[:24].assign(fold=np.arange(24) % 2) for side in sides(task)), name, task)
    own = [found.baseline, found.candidate, *([found.over_folds.candidate] if found.over_folds else [])]
    assert all(low <= each.low <= each.high <= high for each in own if each.low is not None)


def test_one_huge_error_leaves_the_intervals_in_range():
    poor, good = amounts()
    poor.loc[0, "y_pred"] = 1500
    verdict = comparator.compare(poor, good, metrics="rmse,r2")
    assert verdict.metrics["rmse"].baseline.low == 0
    assert verdict.metrics["r2"].baseline.high == 1


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", [name for name, task in CASES if task == "classes" and built_in(name).of_table])
@pytest.mark.parametrize("label", [[0, 2, 2, 1, 3, 0], [1] * 6])
def test_absent_classes_and_constant_predictions(name, label):
    side = pd.DataFrame({"y_true": [0, 1, 2, 2, 1, 0], "y_pred": label})
    found = compared(side.assign(y_pred=side.y_true), side, name, "classes")
    assert found.candidate.value == pytest.approx(ORACLES[name](side))
    assert found.candidate.low is not None


@pytest.mark.parametrize("spelling", ["pinball@0.7", "pinball_70", "Pinball(.7)", "quantile_loss=0.70"])
def test_a_level_can_be_written_in_several_ways(spelling):
    poor, good = sides("regression")
    assert compared(poor, good, spelling, None).candidate.value == pytest.approx(ORACLES["pinball_0.7"](good))


def test_a_percentage_error_is_undefined_where_a_truth_is_zero():
    poor, good = (side.assign(y_true=side.y_true.mask(side.id == 0, 0)) for side in amounts())
    assert compared(poor, good, "mape", None).difference.value is None
