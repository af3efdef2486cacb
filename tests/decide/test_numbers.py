"""Floors and ceilings on a number that was logged once."""

import pytest

import comparator
from tests.support import RECORDED, better_by, classified


def run(lab, gain, *points):
    return lab.run(better_by(gain), tags=RECORDED, points=points)


@pytest.mark.parametrize(
    ("points", "flags", "status"),
    [
        ([("latency_ms", 42, 0)], ["--at-most", "latency_ms=50"], 0),
        ([("Latency MS", 42, 7)], ["--at-most", "latency_ms=50"], 0),
        ([("latency_ms", 51, 0)], ["--at-most", "latency_ms=50"], 1),
        ([("latency_ms", 42, 0)], ["--at-most", "latency_ms=50", "--at-least", "latency_ms=45"], 1),
        ([("latency_ms", float("nan"), 0)], ["--at-most", "latency_ms=50"], 3),
        ([("test_auc", 0.8, 0)], ["--at-least", "test_auc=0.9"], 1),
        ([("rmse", -9, 0)], ["--at-most", "rmse=5"], 2),
        ([("latency_ms", 42, 0), ("latency_ms", 99, 0)], ["--at-most", "latency_ms=50"], 2),
        ([], ["--at-most", "latency_ms=50"], 2),
        ([("latency_ms", 42, 0)], ["--at-most", "latency_ms"], 2),
    ],
)
def test_from_the_command_line(lab, command, points, flags, status):
    assert command("gate", run(lab, 0), run(lab, 0.1, *points), *flags, "--no-log").status == status


def test_in_a_policy_and_for_a_first_champion(lab):
    model = lab.register(run(lab, 0, ("latency_ms", 60, 0)))
    policy = {"allow_first": True, "rules": [{"metric": "latency_ms", "at_most": 50}]}
    (check,) = comparator.gate(f"{model}@champion", f"{model}/1", policy=policy, log=False).gate.rules
    assert check.status == "failed"
    assert check.estimate.value == 60


def test_a_flag_leaves_the_policys_other_bounds_in_force(lab):
    sides = run(lab, 0), run(lab, 0.1, ("latency_ms", 42, 0), ("megabytes", 900, 0))
    gate = comparator.gate(*sides, policy={"at_most": {"megabytes": 500}}, at_most={"latency_ms": 50}, log=False).gate
    assert gate.status == "failed"


def test_fold_scores_are_judged_on_their_interval_and_not_on_a_logged_mean(lab):
    sides = run(lab, 0), run(lab, 0.1, ("kappa_mean", 0.57, 0))
    assert comparator.gate(*sides, at_least={"kappa": 0.56}, log=False).gate.status == "undecided"


@pytest.mark.parametrize("key", ["test_auc", "holdout_accuracy", "accuracy"])
def test_a_logged_number_is_checked_even_where_the_predictions_give_that_metric(lab, key):
    runs = [lab.run(), lab.run(points=[(key, 0.5, 0)])]
    for run_id, side in zip(runs, classified(), strict=True):
        comparator.log_predictions(side, run_id=run_id)
    assert comparator.gate(*runs, at_least={key: 0.4}, log=False).gate.passed
    assert comparator.gate(*runs, at_least={key: 0.6}, log=False).gate.status == "failed"
