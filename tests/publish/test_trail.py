"""Links between models and their verdicts, and the history of an alias."""

import json
import re
import shutil
from datetime import UTC, datetime
from urllib.parse import unquote

import numpy as np
import pytest

import comparator
from tests.support import RECORDED, better_by, codes

NOTE = "mlflow.note.content"
OWN = "    code\n\n[All verdicts](mine) are *mine*.\n"
NOT_WORSE = {"rules": [{"metric": "kappa", "require": "not_worse", "margin": 0.02}]}


def versions(lab, *gains):
    runs = [lab.run(better_by(gain), tags=RECORDED | {NOTE: OWN}) for gain in gains]
    return runs, lab.register(*runs, champion=1)


def note_of(lab, run):
    return lab.client.get_run(run).data.tags.get(NOTE)


def test_one_line_leads_to_the_latest_verdict_and_the_users_text_stays_whole(lab, command):
    runs, model = versions(lab, 0, 0.1, 0.2)
    lab.client.update_model_version(lab.name, "1", OWN)
    for version in (2, 3):
        command("compare", f"{model}/1", f"{model}/{version}")
    latest = lab.verdicts()[0].info.run_id
    for description in (note_of(lab, runs[0]), lab.client.get_model_version(lab.name, "1").description):
        line, _, own = description.partition("\n\n")
        assert own == OWN
        assert latest in line
    assert "/versions/3" in note_of(lab, latest).splitlines()[0]


def test_the_line_is_replaced_after_the_user_has_edited_around_it(lab, command):
    runs, _ = versions(lab, 0, 0.1)
    command("compare", *runs)
    lab.client.set_tag(runs[0], NOTE, note_of(lab, runs[0]).replace("\n\n", "\r\n"))
    command("compare", *runs)
    assert note_of(lab, runs[0]).count("Latest") == 1


def test_the_search_finds_a_runs_verdicts_in_either_role(lab, command):
    runs, _ = versions(lab, 0, 0.1, 0.2)
    for pair in ((0, 1), (1, 2), (0, 2)):
        command("compare", *(runs[n] for n in pair))
    search = unquote(re.search(r"searchFilter=([^&]*)", note_of(lab, runs[1]))[1])
    assert len(lab.client.search_runs([lab.experiment], search)) == 2


def test_no_log_leaves_no_trail(lab, command):
    runs, model = versions(lab, 0, 0.1)
    for verb in ("compare", "gate"):
        assert command(verb, f"{model}/1", f"{model}/2", "--no-log").status == 0
    assert note_of(lab, runs[1]) == OWN
    assert not lab.client.get_model_version(lab.name, "2").description


def test_a_trail_that_cannot_be_left_fails_nothing(lab):
    runs = [lab.run(better_by(0), tags={NOTE: "x" * 4990}), lab.run(better_by(0.1))]
    verdict = comparator.compare(*runs)
    lab.client.delete_run(runs[1])
    assert comparator.load_verdict(comparator.log_verdict(verdict)) == verdict
    assert note_of(lab, runs[0]) == "x" * 4990


def promote(model, *numbers):
    return [comparator.gate(f"{model}@champion", f"{model}/{n}", policy=NOT_WORSE, promote=True) for n in numbers]


def lost(first, last):
    return np.mean(better_by(last)["kappa"]) - np.mean(better_by(first)["kappa"])


def test_small_losses_are_added_up_since_the_last_gain(any_lab, command):
    _, model = versions(any_lab, 0, 0.1, 0.088, 0.076)
    gates = promote(model, 2, 3, 4)
    assert ["drift" in codes(each) for each in gates] == [False, False, True]
    assert "past the margin of 0.02" in str(gates[-1])
    assert any_lab.champion() == 4
    (drift,) = comparator.history(f"{model}@champion").drifts
    assert drift.since == "2"
    assert drift.total == pytest.approx(lost(0.1, 0.076))

    comparator.rollback(f"{model}@champion")
    history = json.loads(command("history", f"{model}@champion", "--format", "json").out)
    assert [step["after"] for step in history["steps"]] == ["2", "3", "4", "3"]
    assert history["drifts"][0]["total"] == pytest.approx(lost(0.1, 0.088))
    assert not history["drifts"][0]["past_margin"]
    assert abs(datetime.now(UTC) - datetime.fromisoformat(history["steps"][-1]["time"])).total_seconds() < 600
    assert "rollback   4 → 3" in command("history", f"{model}@champion").out


def test_a_move_by_hand_starts_the_sum_afresh(lab):
    _, model = versions(lab, 0.1, 0.088, 0.3, 0.289)
    promote(model, 2)
    lab.client.set_registered_model_alias(lab.name, "champion", "3")
    assert "by hand" in str(comparator.history(f"{model}@champion"))
    promote(model, 4)
    assert comparator.history(f"{model}@champion").drifts[0].total == pytest.approx(lost(0.3, 0.289))


def test_a_verdict_that_is_gone_is_counted_as_unknown(lab, tmp_path):
    _, model = versions(lab, 0.1, 0.088, 0.076)
    promote(model, 2)
    shutil.rmtree(tmp_path / "artifacts")
    promote(model, 3)
    assert comparator.history(f"{model}@champion").drifts[0].unknown == 1


@pytest.mark.parametrize(("ending", "message"), [("/1", "needs an alias"), ("@champ", "no alias 'champ'")])
def test_a_history_needs_an_alias_that_exists(lab, command, ending, message):
    done = command("history", versions(lab, 0)[1] + ending)
    assert done.status == 2
    assert message in done.err
