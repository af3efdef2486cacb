import json
import shlex
import shutil
from pathlib import Path

import jsonschema
import pytest

import comparator
from tests.support import FAR_BETTER, RECORDED, ROOT, V12, V13, Lab, mlflow_run, table

FILES = {"verdict.json", "report.html", "summary.md", "plots/decision.png", "plots/folds.png", "plots/permutation.png"}


def files_in(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def test_the_verdict_is_a_run_of_its_own(any_lab, command, tmp_path):
    baseline = any_lab.run(V12, name="v12", params={"depth": 3, "same": 1})
    candidate = any_lab.run(V13, name="v13", params={"depth": 5, "same": 1})
    status, out, err = command("compare", baseline, candidate, "--format", "json", "--out", "out")
    (run,) = any_lab.verdicts()
    tags, printed = run.data.tags, json.loads(out)

    assert status == 0
    assert run.info.status == "FINISHED"
    assert run.info.run_name == "inconclusive: v13 vs v12"
    assert [tags[f"comparator.{k}"] for k in ("outcome", "baseline", "candidate")] == [
        "inconclusive",
        baseline,
        candidate,
    ]
    assert run.data.metrics["kappa.difference_low"] == pytest.approx(-0.009630, abs=1e-6)
    assert all(part in tags["mlflow.note.content"] for part in ("INCONCLUSIVE", baseline, candidate, "decision.png"))
    assert f"runs/{run.info.run_id}/artifacts/report.html" in err
    assert printed["parameters"] == {"depth": ["3", "5"]}
    jsonschema.validate(printed, json.loads((ROOT / "docs/schemas/verdict.json").read_text()))

    (tmp_path / "stored").mkdir()
    stored = files_in(any_lab.client.download_artifacts(run.info.run_id, "", str(tmp_path / "stored")))
    assert stored.keys() == FILES
    assert json.loads(stored["verdict.json"]) == printed == comparator.compare(baseline, candidate).to_dict()
    assert command("show", run.info.run_id, "--out", "again").status == 0
    assert stored == files_in("out") == files_in("again")


def test_the_printed_command_repeats_the_verdict(lab, command):
    sides = lab.run(V12), lab.run(V13)
    first = command("compare", *sides, "--metric", "loss", "--margin", "0.1", "--design", "kfold", "--format", "json")
    again = command(*shlex.split(json.loads(first.out)["command"])[1:], "--format", "json")
    assert json.loads(again.out) == json.loads(first.out)


def test_no_log_and_the_library_write_nothing(lab, command):
    sides = lab.run(V12), lab.run(V13)
    assert command("compare", *sides, "--no-log").out.startswith("INCONCLUSIVE")
    verdict = comparator.compare(*sides)
    assert lab.verdicts() == []
    assert comparator.load_verdict(comparator.log_verdict(verdict)) == verdict


def test_a_run_whose_artifacts_cannot_be_written_never_looks_like_a_verdict(lab, command, use, tmp_path):
    (tmp_path / "blocked").write_text("a file where the folder should be")
    broken = use(Lab(lab.uri, (tmp_path / "blocked").as_uri()))
    status, out, _ = command("compare", broken.run(V12), broken.run(FAR_BETTER))
    assert status == 4
    assert out == ""
    assert broken.verdicts() == []
    assert sorted(run.info.status for run in broken.runs()) == ["FAILED", "FINISHED", "FINISHED"]
    assert not any("better" in run.info.run_name.split(":") for run in broken.runs())


def test_an_unwritable_out_is_found_before_anything_is_logged(lab, command, tmp_path):
    (tmp_path / "file").write_text("")
    status, _, err = command("compare", lab.run(V12), lab.run(V13), "--out", "file/report")
    assert status == 2
    assert "Cannot write to file/report" in err
    assert len(lab.runs()) == 2


@pytest.mark.parametrize("mistake", [["no-such-run"], ["--no-such-flag"], ["--margin", "wide"]])
def test_no_earlier_result_survives_a_failure_in_a_reused_out(lab, command, mistake):
    sides = lab.run(V12, tags=RECORDED), lab.run(FAR_BETTER, tags=RECORDED)
    assert command("gate", *sides, "--out", "out").status == 0
    Path("out/plots/mine.png").write_text("mine")
    assert command("gate", *(sides if "--" in mistake[0] else sides[:1]), *mistake, "--out=out").status == 2
    assert files_in("out") == {"plots/mine.png": b"mine"}


def test_a_new_result_replaces_all_of_the_old(lab, command):
    sides = lab.run(V12, tags=RECORDED), lab.run(FAR_BETTER, tags=RECORDED)
    command("gate", *sides, "--out", "out")
    command("rank", *sides, "--out", "out")
    assert files_in("out").keys() == {
        "ranking.json",
        "leaderboard.json",
        "report.html",
        "summary.md",
        "plots/ranking.png",
    }


def test_files_that_only_share_our_names_survive_a_failure(command):
    Path("summary.md").write_text("mine")
    assert command("gate", "a.csv", "b.csv", "--out", ".").status == 2
    assert Path("summary.md").read_text() == "mine"


@pytest.mark.parametrize(("switch", "logged"), [("--log false", 0), ("--no-log true", 0), ("--no-log false", 1)])
def test_switches_take_the_values_that_mlflow_run_gives_them(lab, command, switch, logged):
    assert command("compare", lab.run(V12), lab.run(V13), "--log", *switch.split()).status == 0
    assert len(lab.verdicts()) == logged


def test_the_ids_of_another_store_are_not_used(lab, empty_store, tmp_path, monkeypatch):
    shutil.copy(empty_store, "other.db")
    other = Lab(f"sqlite:///{tmp_path}/other.db", (tmp_path / "other").as_uri())
    own = Lab(other.uri, (tmp_path / "own").as_uri())
    monkeypatch.setenv("MLFLOW_RUN_ID", lab.run())
    assert other.experiment == lab.experiment
    comparator.gate(own.run(V12), own.run(V13), tracking_uri=own.uri)
    assert len(own.verdicts()) == 1


def test_a_training_run_that_calls_us_keeps_its_name(lab, monkeypatch):
    training = lab.run(name="training", tags={"mlflow.project.entryPoint": "train"}, status="RUNNING")
    monkeypatch.setenv("MLFLOW_RUN_ID", training)
    assert comparator.log_verdict(comparator.compare(table(V12), table(V13))) != training
    assert lab.client.get_run(training).info.run_name == "training"


@pytest.mark.long
def test_under_mlflow_run_that_run_is_the_verdict(lab):
    baseline, candidate = lab.run(FAR_BETTER, name="it's old"), lab.run(V12, name="new")
    done = mlflow_run("compare", lab, baseline="it's old", candidate=candidate, margin=0.01, metric="kappa,loss")
    assert done.returncode == 0, done.stderr
    (run,) = lab.verdicts()
    assert run.info.run_name == "worse: new vs it's old"
    assert run.info.status == "FINISHED"
    assert len(lab.runs()) == 3
    assert run.data.tags["comparator.baseline"] == baseline
    assert comparator.load_verdict(run.info.run_id).margin == 0.01


@pytest.mark.slow
def test_bad_input_under_mlflow_run_fails_that_run(lab):
    done = mlflow_run("compare", lab, baseline=lab.run(V12), candidate="nothing")
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert lab.verdicts() == []
    assert sorted(run.info.status for run in lab.runs()) == ["FAILED", "FINISHED"]


@pytest.mark.slow
def test_a_password_in_the_uri_reaches_nothing(server, command):
    remote = Lab(server)
    sides = remote.run(V12, params={"db": "postgresql://me:s3cret@host/a"}), remote.run(V13)
    status, out, err = command(
        "compare", *sides, "--out", "out", "--tracking-uri", server.replace("//", "//me:s3cret@")
    )
    written = b"".join(files_in("out").values()).decode(errors="replace")
    assert status == 0
    assert "s3cret" not in out + err + written + str(remote.verdicts()[0].data.tags)
