"""Bad input ends in exit 2, with its cause and no trace in the store."""

import pytest

from tests.support import V12, V13

KAPPA, LOSS = V13["kappa"], V13["loss"]


def steps(values, at):
    return [("kappa", value, step) for value, step in zip(values, at, strict=True)]


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ({"scores": V13, "status": "RUNNING"}, "is unfinished"),
        ({"scores": V13, "status": "FAILED"}, "status FAILED"),
        ({"scores": V13, "status": "KILLED"}, "status KILLED"),
        ({"scores": {"accuracy": KAPPA, "f1": KAPPA}}, "It has: accuracy, f1"),
        ({"scores": {"kappa": KAPPA}}, "no per-fold loss"),
        ({}, "It has: none"),
        ({"scores": {"kappa": KAPPA[:4], "loss": LOSS[:4]}}, "folds are unequal"),
        ({"scores": {"kappa": KAPPA, "loss": LOSS[:4]}}, "folds are unequal"),
        ({"points": steps(KAPPA, [0, 1, 2, 4, 5])}, "missing folds: it holds 0, 1, 2, 4, 5"),
        ({"scores": V13, "points": [("kappa", 0.5, 2)]}, "conflicting values for fold 2"),
        ({"scores": V13, "points": [("kappa", 0.5, 0)]}, "conflicting values for fold 0"),
        ({"scores": V13 | {"kappa": [0.5, float("nan"), 0.5, 0.6, 0.7]}}, "NaN or empty in fold 1"),
        ({"scores": V13 | {"loss": [1, 2, float("inf"), 3, 4]}}, "infinite in fold 2"),
        ({"scores": {"kappa": [0.5], "loss": [1.0]}}, "at least two folds"),
        ({"scores": {"kappa": [0.5], "loss": LOSS}}, "at least two folds"),
        ({"points": steps(KAPPA, [0] * 5)}, "without a step"),
        ({"scores": V13, "params": {"n_splits": 6}}, "There are 5 scores"),
        ({"scores": V13, "tags": {"comparator.format": "3"}}, "Upgrade comparator"),
    ],
)
def test_unusable_candidate(any_lab, command, run, message):
    status, out, err = command("compare", any_lab.run(V12), any_lab.run(**run))
    assert status == 2
    assert out == ""
    assert message in err
    assert len(any_lab.runs()) == 2


def test_unknown_deleted_and_identical_runs(any_lab, command):
    run, deleted = any_lab.run(V12), any_lab.run(V13)
    any_lab.client.delete_run(deleted)
    for other, message in [
        ("f" * 32, "No file or run"),
        (deleted, "is deleted"),
        (run[:12], "against itself"),
        ("", "is empty"),
    ]:
        status, _, err = command("compare", run, other)
        assert status == 2, err
        assert message in err
    assert len(any_lab.runs()) == 1


def test_a_verdict_is_not_a_source(lab, command):
    baseline = lab.run(V12)
    command("compare", baseline, lab.run(V13))
    assert "is a verdict" in command("compare", baseline, lab.verdicts()[0].info.run_id).err


def test_unknown_option(command):
    status, _, err = command("compare", "a", "b", "--margn", "1")
    assert status == 2
    assert "--margin" in err
