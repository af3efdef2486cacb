"""Which task the evidence shows, and what is judged by default."""

import json

import mlflow
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import comparator
from comparator import InputError
from tests.support import FAR_BETTER, V12, amounts, classified, codes, predictions, table, with_names

BINARY, CLASSES, REGRESSION = ["auc", "kappa", "loss"], ["accuracy", "macro_f1", "log_loss"], ["rmse", "mae"]


def bare(side, score=lambda chance: chance):
    return side[["id", "fold", "y_true"]].assign(y_score=score(side.proba_1))


@pytest.mark.parametrize(
    ("sides", "task", "metrics"),
    [
        (predictions(), "ordinal", ["kappa", "loss"]),
        (classified(), "binary", BINARY),
        ([with_names(side, [False, True]) for side in classified()], "binary", BINARY),
        ([with_names(side, ["no", "yes"]) for side in classified()], "binary", BINARY),
        ([with_names(bare(side), [-1, 1]) for side in classified()], "binary", BINARY),
        ([with_names(bare(side), ["stay", "churn"]) for side in classified()], "binary", BINARY),
        ([bare(side).rename(columns={"y_score": "y_pred"}) for side in classified()], "binary", BINARY),
        ([bare(side, lambda p: np.log(p / (1 - p))) for side in classified()], "binary", ["auc"]),
        ([bare(side, lambda p: 100 * p) for side in classified()], "binary", ["auc"]),
        ([side[["id", "y_true", "y_pred"]] for side in classified()], "binary", ["kappa"]),
        ([with_names(side, ["cat", "dog", "raw milk"]) for side in classified(3)], "classes", CLASSES),
        ([with_names(side, ["class_0", "class_1", "class_2"]) for side in classified(3)], "classes", CLASSES),
        (classified(10), "classes", CLASSES),
        ([side[["id", "y_true", "y_pred"]] for side in classified(40, (1.5, 3), 2000)], "classes", CLASSES[:2]),
        (amounts(), "regression", REGRESSION),
        ([side.assign(y_true=side.y_true.round()) for side in amounts()], "regression", REGRESSION),
        ([side.round() for side in amounts()], "regression", REGRESSION),
    ],
)
def test_with_no_flags(sides, task, metrics):
    verdict = comparator.gate(*sides)
    assert verdict.task.kind == task
    assert list(verdict.metrics) == metrics
    assert verdict.gate.passed
    ranking = comparator.rank({"poor": sides[0], "good": sides[1]})
    assert ranking.metric == metrics[0]
    assert [run.name for run in ranking.runs if run.contender] == ["good"]


def near_misses_against_right_answers():
    """The candidate is right far less often, but its mistakes have neighbouring codes."""
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 10, 2000)
    old = np.where(rng.random(2000) < 0.78, truth, rng.integers(0, 10, 2000))
    new = np.where(rng.random(2000) < 0.5, truth, (truth + rng.choice([-1, 1], 2000)).clip(0, 9))
    return [pd.DataFrame({"id": range(2000), "y_true": truth, "y_pred": labels}) for labels in (old, new)]


def test_codes_that_may_be_unordered_are_asked_about_where_it_reverses_the_answer():
    sides = near_misses_against_right_answers()
    for judge in (comparator.compare, lambda *sides: comparator.rank(sides)):
        with pytest.raises(InputError, match="--task classes or --task ordinal"):
            judge(*sides)
    assert comparator.gate(*sides).gate.status == "undecided"
    assert comparator.compare(*sides, task="classes").outcome == "worse"
    assert comparator.compare(*sides, task="ordinal").outcome == "better"
    assert comparator.compare(*sides, metrics="kappa").outcome == "better"


def test_a_guess_is_shown_and_a_gate_must_pass_without_it():
    baseline, _ = (side.drop(columns="y_score") for side in predictions(errors=(1.5, 0.5)))
    nearer = baseline.y_true + np.sign(baseline.y_pred - baseline.y_true)  # no more often right
    candidate = baseline.assign(y_pred=nearer)
    verdict = comparator.gate(baseline, candidate)
    assert verdict.outcome == "better"
    assert "Guessed --task ordinal (not classes)" in str(verdict)
    assert verdict.gate.status == "undecided"
    assert comparator.gate(baseline, candidate, task="ordinal").gate.passed
    assert comparator.gate(
        baseline, candidate, policy={"rules": [{"metric": "KAPPA", "require": "better"}]}
    ).gate.passed


@pytest.mark.parametrize(("positive", "label"), [("churn", 1), ("stay", 0), (None, 1)])
def test_the_positive_class(positive, label):
    _, good = sides = classified()
    verdict = comparator.compare(
        *(with_names(s, ["stay", "churn"]) for s in sides), metrics="f1,auc", positive=positive
    )
    assert verdict.task.positive == ["stay", "churn"][label]
    assert verdict.primary.candidate.value == pytest.approx(sk.f1_score(good.y_true, good.y_pred, pos_label=label))
    assert verdict.metrics["auc"].candidate.value == pytest.approx(sk.roc_auc_score(good.y_true, good.proba_1))


def test_a_guessed_positive_class_that_reverses_the_answer_is_asked_about():
    side = with_names(classified()[1], ["kept", "gone"])
    cautious, eager = (side.assign(y_pred=np.where(side.proba_gone > cut, "gone", "kept")) for cut in (0.99, 0.01))
    with pytest.raises(InputError, match="--positive gone or --positive kept"):
        comparator.compare(cautious, eager, metrics="recall")


def test_scores_that_run_against_the_truth_are_refused():
    sides = [with_names(bare(side), ["kept", "gone"]) for side in classified()]
    with pytest.raises(InputError, match="--positive gone"):
        comparator.compare(*sides, labels="gone,kept")
    assert comparator.compare(*sides, labels="gone,kept", positive="gone").outcome == "better"


def test_logged_scores_keep_their_class_when_another_is_made_positive(lab):
    runs = [lab.run(), lab.run()]
    for run, side in zip(runs, classified(), strict=True):
        comparator.log_predictions(with_names(bare(side), ["stay", "churn"]), positive="churn", run_id=run)
    good = classified()[1]
    assert comparator.compare(*runs).guesses == ()
    found = comparator.compare(*runs, metrics="average_precision,brier", positive="stay").metrics
    expected = sk.average_precision_score(1 - good.y_true, good.proba_0)
    assert found["average_precision"].candidate.value == pytest.approx(expected)
    assert found["brier"].candidate.value == pytest.approx(sk.brier_score_loss(good.y_true, good.proba_1))


def test_a_task_told_to_the_helper_is_no_guess(lab):
    runs = [lab.run(), lab.run()]
    for run, side in zip(runs, near_misses_against_right_answers(), strict=True):
        comparator.log_predictions(side, task="classes", run_id=run)
    assert comparator.compare(*runs).outcome == "worse"
    assert comparator.inspect(runs[0])["task"]["kind"] == "classes"


def test_the_metrics_that_both_runs_recorded_decide_in_their_order(lab):
    def logged(scores):
        with mlflow.start_run() as run:
            comparator.log_folds(scores, design="kfold")
        return run.info.run_id

    old = logged({"mae": V12["loss"], "r2": V12["kappa"], "mse": V12["loss"], "seconds": V12["loss"]})
    new = logged({"r2": FAR_BETTER["kappa"], "mean_absolute_error": FAR_BETTER["loss"]})
    verdict = comparator.compare(old, new)
    assert list(verdict.metrics) == ["mae", "r2"]
    assert verdict.outcome == "better"


def test_the_only_metric_decides_and_of_several_the_usual_one(lab):
    assert comparator.compare(lab.run({"acc": V12["kappa"]}), table(accuracy=FAR_BETTER["kappa"])).outcome == "better"
    sides = [table(mae=scores["loss"], rmse=scores["loss"]) for scores in (V12, FAR_BETTER)]
    assert list(comparator.compare(*sides).metrics) == REGRESSION
    assert list(comparator.compare(*sides, task="regression").metrics) == REGRESSION


def test_a_model_with_no_probabilities_is_judged_on_the_rest():
    poor, good = (with_names(side, ["a", "b", "c"]) for side in classified(3))
    verdict = comparator.compare(poor, good[["id", "fold", "y_true", "y_pred"]])
    assert list(verdict.metrics) == CLASSES[:2]
    assert "metric-one-side" in codes(verdict)


@pytest.mark.parametrize(
    ("sides", "options", "message"),
    [
        (classified(3), {"metrics": "f1"}, "macro_f1 or weighted_f1"),
        (classified(3), {"metrics": "kappa", "task": "classes"}, "kappa_unweighted"),
        (classified(3), {"positive": 1}, "Leave out --positive"),
        (classified(), {"positive": "yes"}, "one of: 0, 1"),
        (classified(), {"task": "multiclass"}, "one of: ordinal, binary, classes, regression"),
        (classified(), {"metrics": "recall_at_precision"}, "recall_at_precision_0.9"),
        (amounts(), {"metrics": "accuracy"}, "this is a regression"),
        (amounts(), {"metrics": "latency_ms"}, "Predictions give: kappa"),
        (amounts(), {"metrics": "latency_ms:min"}, "predictions give: mse, rmse"),
        (amounts(), {"metrics": "r2:min"}, "A higher r2 is better"),
        ([with_names(s, ["a", "b", "c"]) for s in classified(3)], {"task": "regression"}, "holds words"),
        ([with_names(s, ["a", "b", "c"]) for s in classified(3)], {"task": "ordinal"}, "--labels LOWEST"),
    ],
)
def test_what_does_not_fit_the_task(sides, options, message):
    with pytest.raises(InputError, match=message):
        comparator.compare(*sides, **options)


def test_the_printed_command_repeats_the_reading(command):
    for name, side in zip("ab", classified(), strict=True):
        with_names(side, ["stay", "churn"]).assign(w=side.id % 3).to_csv(f"{name}.csv", index=False)
    flags = ["--task", "binary", "--positive", "stay", "--column", "weight=w", "--at-least", "auc=0.5"]
    first = json.loads(command("gate", "a.csv", "b.csv", *flags, "--format", "json").out)
    assert first["command"] == " ".join(["comparator gate a.csv b.csv", *flags])
