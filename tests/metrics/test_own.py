"""A user's function as a metric, from Python, a flag or a policy."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.metrics import log_loss

import comparator
from comparator import InputError, OwnMetric
from tests.support import amounts, classified, table, with_names

SOURCE = """
import comparator

def cost(y_true, y_pred, sample_weight=None):
    return (5 * ((y_true == 1) & (y_pred == 0)) + ((y_true == 0) & (y_pred == 1))).mean()

def squared(y_true, y_score):
    return ((y_true - y_score) ** 2).mean()

whole = comparator.OwnMetric("spend", cost, higher_is_better=False)
"""
POOR, GOOD = classified()


@pytest.fixture
def files():
    Path("mine.py").write_text(SOURCE)
    POOR.to_csv("a.csv", index=False)
    GOOD.to_csv("b.csv", index=False)
    return "a.csv", "b.csv", "--resamples", 99, "--format", "json"


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("mine.py:cost:min", "cost", (5 * (GOOD.y_true > GOOD.y_pred) + (GOOD.y_true < GOOD.y_pred)).mean()),
        ("mine.py:whole", "spend", (5 * (GOOD.y_true > GOOD.y_pred) + (GOOD.y_true < GOOD.y_pred)).mean()),
        ("mine.py:squared:min", "squared", sk.brier_score_loss(GOOD.y_true, GOOD.proba_1)),
        ("sklearn.metrics:jaccard_score:max", "jaccard_score", sk.jaccard_score(GOOD.y_true, GOOD.y_pred)),
    ],
)
def test_a_flag_names_a_function(command, files, text, name, expected):
    verdict = json.loads(command("compare", *files, "--metric", text).out)
    assert verdict["outcome"] == "better"
    assert verdict["metrics"][name]["candidate"]["value"] == pytest.approx(expected)
    assert text in verdict["command"]


def test_a_policy_names_a_function(command, files):
    Path("gate.yaml").write_text(
        "rules:\n- {metric: 'mine.py:cost:min', require: better}\n- {metric: cost, at_most: 0.01}"
    )
    done = command("gate", *files, "--policy", "gate.yaml")
    rules = {check["rule"]: check["status"] for check in json.loads(done.out)["gate"]["rules"]}
    assert rules["cost better"] == "passed"
    assert rules["cost at most 0.01"] == "failed"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mine.py:cost", "mine.py:cost:max or"),
        ("mine.py:absent:min", "no function absent"),
        ("absent.py:cost:min", "no file absent.py"),
        ("broken.py:cost:min", "Loading broken.py failed with ZeroDivisionError"),
        ("math:sqrt:max", "The metric sqrt failed with TypeError"),
    ],
)
def test_a_function_that_cannot_be_used(command, files, text, message):
    Path("broken.py").write_text("1 / 0")
    done = command("compare", *files, "--metric", text)
    assert done.status == 2
    assert message in done.err


def test_a_logged_key_with_a_colon_is_no_function():
    sides = (table({"holdout:bleu": np.array([0.1, 0.2, 0.4]) * gain}) for gain in (1, 2))
    assert comparator.compare(*sides, metrics="holdout:bleu:max").primary.wins == 3


@pytest.mark.parametrize("options", [{}, {"positive": "churn"}])
def test_scores_speak_of_the_positive_class_which_is_shown(options):
    sides = [with_names(side, ["stay", "churn"]) for side in (POOR, GOOD)]
    own = OwnMetric("mine", sk.average_precision_score, True, uses="y_score")
    verdict = comparator.compare(*sides, metrics=[own], resamples=99, **options)
    assert verdict.primary.candidate.value == pytest.approx(sk.average_precision_score(GOOD.y_true, GOOD.proba_1))
    assert "churn is positive" in str(verdict)


def test_labels_and_probabilities_come_as_scikit_learn_takes_them():
    sides = [with_names(side, ["stay", "churn"]) for side in (POOR, GOOD)]
    own = [OwnMetric("a", sk.f1_score, True), OwnMetric("b", sk.log_loss, False, uses="proba")]
    found = comparator.compare(*sides, metrics=own, positive="churn", resamples=99).metrics
    assert found["a"].candidate.value == pytest.approx(sk.f1_score(GOOD.y_true, GOOD.y_pred))
    assert found["b"].candidate.value == pytest.approx(sk.log_loss(GOOD.y_true, GOOD.proba_1))


def test_a_function_gets_the_weights_or_is_refused():
    sides = [side.assign(sample_weight=side.id % 3) for side in amounts()]
    verdict = comparator.compare(
        *sides, metrics=[OwnMetric("mine", sk.mean_absolute_error, False), "mae"], resamples=199
    )
    mine, built_in = (metric.difference for metric in verdict.metrics.values())
    assert mine.gain(True) == pytest.approx(built_in.gain(True), rel=0.05)
    with pytest.raises(InputError, match="takes no sample_weight"):
        comparator.compare(*sides, metrics=[OwnMetric("mine", lambda truth, guess: 0.0, False)])


def test_a_function_that_refuses_one_class_leaves_only_that_slice_undefined():
    sides = (side.assign(kind=np.where((side.y_true == 1) & (side.id < 200), "few", "rest")) for side in classified())
    own = comparator.OwnMetric("own", log_loss, False, uses="proba")
    verdict = comparator.compare(*sides, metrics=own, slices="kind", resamples=99)
    assert [part.outcome for part in verdict.slices] == ["inconclusive", "better"]
