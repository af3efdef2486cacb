"""Metrics that rest on a handful of rows, however large the test set is."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import comparator

TRUTH = np.repeat([1, 0], 1000)


def flagging(right, wrong, start=0):
    called = np.zeros(2000, dtype=int)
    called[start : start + right] = called[1000 + start : 1000 + start + wrong] = 1
    return pd.DataFrame({"id": range(2000), "y_true": TRUTH, "y_pred": called})


@pytest.mark.parametrize("flagged", [3, 10])
def test_a_few_right_calls_do_not_show_a_better_precision(flagged):
    verdict = comparator.compare(flagging(80, 20), flagging(flagged, 0, start=500), metrics="precision")
    assert verdict.outcome == "inconclusive"


def test_many_right_calls_do():
    assert comparator.compare(flagging(80, 20), flagging(60, 0, start=500), metrics="precision").outcome == "better"


@pytest.mark.long
@pytest.mark.parametrize("flagged", [5, 20, 40])
def test_equal_precisions_are_seldom_told_apart(flagged):
    rng, outcomes = np.random.default_rng(flagged), []
    for old, new in rng.binomial([300, flagged], 0.9, (200, 2)):
        sides = flagging(old, 300 - old), flagging(new, flagged - new, start=500)
        outcomes.append(comparator.compare(*sides, metrics="precision", resamples=99).outcome)
    assert outcomes.count("better") <= 10


@pytest.mark.parametrize("metric", ["recall", "auc"])
@pytest.mark.parametrize(("positives", "status"), [(5, "undecided"), (200, "passed")])
def test_a_floor_needs_enough_rows_of_the_rare_class(metric, positives, status):
    truth = (np.arange(2000) < positives).astype(int)
    rng = np.random.default_rng(0)
    old, new = (pd.DataFrame({"id": range(2000), "y_true": truth, "y_score": own}) for own in (rng.random(2000), 0.0))
    new["y_score"] = 0.6 * truth + 0.3 * rng.random(2000)
    gate = comparator.gate(old, new, metrics=metric, at_least={metric: 0.9}).gate
    assert (binomtest(positives, positives).proportion_ci().low > 0.9) == (status == "passed")
    assert next(check.status for check in gate.rules if check.judges == "level") == status


@pytest.mark.parametrize("seed", range(4))
def test_rounding_in_weights_is_no_evidence_of_equivalence(seed):
    rng, truth = np.random.default_rng(seed), np.arange(20) % 2
    shared = pd.DataFrame({"y_true": truth, "sample_weight": rng.random(20) + 0.1})
    sides = (shared.assign(y_score=0.6 * truth + 0.3 * rng.random(20)) for _ in range(2))
    assert comparator.compare(*sides, metrics="auc", margin=0.01).outcome == "inconclusive"


def test_a_small_class_that_both_call_alike_hides_no_gain():
    tiny = pd.DataFrame({"id": [2000], "y_true": 2, "y_pred": 2})
    sides = (pd.concat([side, tiny]) for side in (flagging(800, 200), flagging(990, 10)))
    assert comparator.compare(*sides, metrics="macro_precision").outcome == "better"
