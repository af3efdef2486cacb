import pytest

import comparator
from comparator.api.gating import Request, decide
from comparator.api.job import Job
from comparator.publish import ledger, promotion
from comparator.publish.ledger import Ledger, Move
from comparator.store import Store
from tests.support import RECORDED, better_by, codes, mlflow_run


def model(lab, *gains, champion=1):
    return lab.register(*(lab.run(better_by(gain), tags=RECORDED) for gain in gains), champion=champion)


def test_promote_roll_back_and_promote_again(any_lab, command):
    lab, name = any_lab, model(any_lab, 0, 0.1, -0.1, 0.2)
    champion = f"{name}@champion"
    assert command("gate", champion, f"{name}/2").status == 0
    assert lab.champion() == 1
    assert command("gate", champion, f"{name}/3", "--promote").status == 1
    assert lab.champion() == 1
    assert command("rollback", champion).status == 2

    status, out, _ = command("gate", champion, f"{name}/2", "--promote")
    tags = lab.client.get_model_version(lab.name, "2").tags
    stored = comparator.load_verdict(tags["comparator.verdict"])
    assert status == 0
    assert "Promoted" in out
    assert lab.champion() == 2
    assert tags["comparator.replaced"] == "1"
    assert stored.gate.passed
    assert stored.baseline.model_version == "1"
    assert stored.gate.candidates_judged == 2
    assert "candidates-tried" in codes(stored)

    before = len(lab.runs())
    status, out, _ = command("gate", champion, f"{name}/2", "--promote")
    assert status == 0
    assert "already is" in out
    assert len(lab.runs()) == before

    assert comparator.gate(champion, f"{name}/4", promote=True).gate.candidates_judged == 1
    for _retry in range(2):
        assert command("rollback", champion).status == 0
        assert lab.champion() == 2
    assert command("gate", champion, f"{name}/4", "--promote").status == 0
    assert lab.champion() == 4


def test_a_first_champion_needs_leave_and_meets_the_floors(any_lab, command):
    lab, name = any_lab, model(any_lab, 0, champion=None)
    sides = f"{name}@champion", f"{name}/1"
    status, _, err = command("gate", *sides, "--promote")
    assert status == 2
    assert "--allow-first" in err
    assert command("gate", f"{name}x@champion", sides[1], "--allow-first").status == 2
    floor = {"allow_first": True, "rules": [{"metric": "kappa", "at_least": 0.8}]}
    assert comparator.gate(*sides, promote=True, policy=floor).gate.status == "failed"
    assert lab.champion() is None

    assert command("gate", *sides, "--promote", "--allow-first").status == 0
    assert lab.champion() == 1
    verdict = lab.client.get_model_version(lab.name, "1").tags["comparator.verdict"]
    assert command("show", verdict).out.startswith("GATE PASSED")
    for alias in ("champoin", "latest", "v1"):
        assert command("gate", f"{name}@{alias}", sides[1], "--promote", "--allow-first").status == 2
    assert command("rollback", sides[0]).status == 0
    assert lab.champion() is None


def test_what_cannot_be_promoted(lab, command):
    name = model(lab, 0, 0.1)
    run = lab.client.get_model_version(lab.name, "2").run_id
    for arguments in (
        [f"{name}/1", f"{name}/2"],
        [f"{name}@champion", run],
        [f"{name}@champion", "models:/other/2"],
        [f"{name}@champion", f"{name}/2", "--no-log"],
    ):
        assert command("gate", *arguments, "--promote").status == 2
    assert lab.champion() == 1
    assert lab.verdicts() == []


def test_a_retrain_on_other_rows_is_pointed_to_new_data(lab, command):
    other = lab.run(better_by(0.1), tags=RECORDED | {"comparator.fingerprint.target": "new rows"})
    status, _, err = command("gate", lab.run(better_by(0), tags=RECORDED), other)
    assert status == 2
    assert "--data holdout.parquet --target COLUMN" in err


def test_the_loser_of_a_race_is_stored_as_undecided(lab):
    name = model(lab, 0, 0.1, 0.2)
    decision = decide(Request(f"{name}@champion", f"{name}/3", promote=True), Job.of({}), print)
    comparator.gate(f"{name}@champion", f"{name}/2", promote=True)
    outcome = decision.carry_out()
    run = lab.client.get_run(outcome.logged.run_id)
    assert decision.result.gate.status == "passed"
    assert outcome.result.gate.status == "undecided"
    assert lab.champion() == 2
    assert "moved to version 2" in str(outcome.result)
    assert comparator.load_verdict(run.info.run_id) == outcome.result
    assert run.data.tags["comparator.gate"] == "undecided"
    assert run.data.tags["comparator.promotion"] == "not promoted"
    assert "gate undecided" in run.info.run_name


def abandon_promotion(lab, before, after):
    """Leave what a gate leaves if it dies just after its claim."""
    verdict = comparator.gate(f"models:/{lab.name}/{before}", f"models:/{lab.name}/{after}", log=False)
    record, run_id = Ledger(lab.name, "champion", Store()), comparator.log_verdict(verdict)
    assert record.claim(Move("promotion", lab.name, "champion", before, after, run_id, "dead gate"), record.read())
    return run_id


@pytest.mark.parametrize(
    ("live", "told", "status"), [(1, "is cancelled", "undecided"), (2, "had already made", "passed")]
)
def test_an_abandoned_move_is_ended_by_what_the_alias_shows(lab, command, monkeypatch, live, told, status):
    monkeypatch.setattr(promotion, "GRACE", 0.3)
    name = model(lab, 0, 0.1)
    run_id = abandon_promotion(lab, "1", "2")
    lab.client.set_registered_model_alias(lab.name, "champion", str(live))
    mistyped = command("gate", f"{name}@champion", f"{name}/99", "--promote")
    assert mistyped.status == 2
    assert told in mistyped.err
    assert lab.champion() == live
    assert comparator.load_verdict(run_id).gate.status == status


def test_a_rollback_after_an_abandoned_move_undoes_the_real_promotion(lab, monkeypatch):
    monkeypatch.setattr(promotion, "GRACE", 0.3)
    name = model(lab, 0, 0.1, 0.2)
    comparator.gate(f"{name}@champion", f"{name}/2", promote=True)
    abandon_promotion(lab, "2", "3")
    assert "Rolled back version 2" in comparator.rollback(f"{name}@champion")
    assert lab.champion() == 1


def test_a_write_that_lands_after_a_later_promotion_is_undone(lab, monkeypatch):
    monkeypatch.setattr(promotion, "GRACE", 0.3)
    name = model(lab, 0, 0.1, 0.2)
    decision = decide(Request(f"{name}@champion", f"{name}/2", promote=True), Job.of({}), print)
    write, written = decision.alias._point_at, []

    def write_late(version):
        if not written:
            assert comparator.gate(f"{name}@champion", f"{name}/3", promote=True).baseline.model_version == "1"
        written.append(version)
        write(version)

    monkeypatch.setattr(decision.alias, "_point_at", write_late)
    outcome = decision.carry_out()
    assert written == ["2", "3"]
    assert lab.champion() == 3
    assert isinstance(outcome.failure, comparator.StoreError)
    assert not comparator.load_verdict(outcome.logged.run_id).gate.passed
    assert lab.client.get_model_version(lab.name, "2").tags == {}


def test_version_tags_are_per_alias_and_current(lab):
    name = model(lab, 0, 0.1, 0.05)
    lab.client.set_registered_model_alias(lab.name, "shadow", "3")
    comparator.gate(f"{name}@champion", f"{name}/2", promote=True)
    comparator.gate(f"{name}@shadow", f"{name}/2", promote=True)
    comparator.rollback(f"{name}@champion")
    assert lab.client.get_model_version(lab.name, "2").tags["comparator.champion.rolled_back_to"] == "1"
    assert lab.client.get_model_version(lab.name, "2").tags["comparator.replaced"] == "1"

    comparator.gate(f"{name}@champion", f"{name}/2", promote=True)
    tags = lab.client.get_model_version(lab.name, "2").tags
    assert tags["comparator.champion.replaced"] == "1"
    assert tags["comparator.shadow.replaced"] == "3"
    assert comparator.load_verdict(tags["comparator.shadow.verdict"]).baseline.model_version == "3"
    assert not any("rolled_back" in key for key in tags)


def test_a_renamed_model_keeps_its_history(lab):
    name = model(lab, 0, 0.1)
    comparator.gate(f"{name}@champion", f"{name}/2", promote=True)
    lab.client.rename_registered_model(lab.name, "renamed")
    lab.name = "renamed"
    comparator.rollback("models:/renamed@champion")
    assert lab.champion() == 1


def test_a_full_record_goes_on_in_another_run(lab, monkeypatch):
    monkeypatch.setattr(ledger, "FULL", 2)
    name = model(lab, 0, 0.1, 0.2)
    for version in (2, 3):
        comparator.gate(f"{name}@champion", f"{name}/{version}", promote=True)
    comparator.rollback(f"{name}@champion")
    runs = lab.client.search_runs([lab.client.get_experiment_by_name(ledger.EXPERIMENT).experiment_id])
    assert lab.champion() == 2
    assert sorted(len(run.data.params) for run in runs) == [2, 3, 3]


def test_a_rollback_leaves_a_persons_choice_alone(lab, command):
    name = model(lab, 0, 0.1, 0.2)
    comparator.gate(f"{name}@champion", f"{name}/2", promote=True)
    lab.client.set_registered_model_alias(lab.name, "champion", "3")
    assert command("rollback", f"{name}@champion").status == 2
    assert lab.champion() == 3


@pytest.mark.slow
def test_through_mlflow_run_anything_but_a_pass_fails_the_run(lab):
    name = model(lab, 0, -0.1, 0.1)
    for version, promote, status, champion in (
        (2, "true", "FAILED", 1),
        (3, "false", "FINISHED", 1),
        (3, "true", "FINISHED", 3),
    ):
        done = mlflow_run("gate", lab, baseline=f"{name}@champion", candidate=f"{name}/{version}", promote=promote)
        assert bool(done.returncode) == (status == "FAILED")
        assert lab.verdicts()[0].info.status == status
        assert lab.champion() == champion
