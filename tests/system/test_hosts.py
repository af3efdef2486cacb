"""Stand-ins for hosted services: a real MLflow server behind a relay that adds each one's known limits."""

import json
import time

import mlflow
import pytest
from mlflow.environment_variables import MLFLOW_HTTP_REQUEST_TIMEOUT

import comparator
from comparator.publish.ledger import EXPERIMENT
from comparator.store import waits
from comparator.store.hosts import Host
from tests.support import FAR_BETTER, RECORDED, V12, better_by, predictions, table
from tests.system.relay import refusal, relay_to

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("hosts")]


@pytest.fixture
def relay(remote_lab, monkeypatch):
    with relay_to(remote_lab.uri) as relay:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", relay.uri)
        yield relay


def first_promotion(lab):
    """The arguments of a gate that passes, on a server that has no record of promotions yet."""
    if ledger := lab.client.get_experiment_by_name(EXPERIMENT):
        lab.client.rename_experiment(ledger.experiment_id, f"ledger before {lab.name}")
    name = lab.register(*(lab.run(better_by(gain), tags=RECORDED) for gain in (0, 0.1)), champion=1)
    return "gate", f"{name}@champion", f"{name}/2", "--promote"


def like_databricks(request, pass_on):
    if request.path.endswith("experiments/create") and not request.fields["name"].startswith("/"):
        return refusal(400, "INVALID_PARAMETER_VALUE")
    if request.path.endswith("runs/search") and len(request.fields["experiment_ids"]) > 100:
        return refusal(400, "INVALID_PARAMETER_VALUE")
    if request.path.endswith("experiment_id=0"):
        return refusal(404, "RESOURCE_DOES_NOT_EXIST")
    return pass_on(request)


@pytest.fixture
def databricks(relay, monkeypatch):
    relay.serve = like_databricks
    for name, value in {
        "MLFLOW_TRACKING_URI": "databricks",
        "MLFLOW_ENABLE_DB_SDK": "false",
        "DATABRICKS_HOST": relay.uri,
        "DATABRICKS_TOKEN": "for the stand-in",
    }.items():
        monkeypatch.setenv(name, value)
    return relay


@pytest.fixture
def local_lab(remote_lab, tmp_path, use, monkeypatch):
    """On the server, with artifacts in a folder, since Databricks proxies none."""
    lab = type(remote_lab)(remote_lab.uri, (tmp_path / "artifacts").as_uri())
    monkeypatch.setenv("MLFLOW_EXPERIMENT_ID", lab.experiment)
    return lab


def test_databricks_finds_runs_by_name_among_many_experiments(local_lab, databricks, command):
    lab = local_lab
    lab.run(V12, name=f"old {lab.name}")
    lab.run(FAR_BETTER, name=f"new {lab.name}")
    for number in range(101):
        lab.client.create_experiment(f"{lab.name} {number}")
    status, out, err = command("compare", f"old {lab.name}", f"new {lab.name}")
    (run,) = lab.verdicts()
    assert status == 0, err
    assert f"Report: {databricks.uri}/ml/experiments/{lab.experiment}/runs/{run.info.run_id}/" in out
    assert "](/ml/experiments/" in run.data.tags["mlflow.note.content"]


def test_databricks_keeps_the_record_under_a_workspace_path(local_lab, databricks, command, monkeypatch):
    monkeypatch.setattr(mlflow.tracking._model_registry.utils, "_registry_uri", local_lab.uri)
    status, _, err = command(*first_promotion(local_lab))
    assert status == 0, err
    assert local_lab.client.get_experiment_by_name(f"/Shared/{EXPERIMENT}")


@pytest.mark.parametrize(
    "uri", ["azureml://127.0.0.1/mlflow/v1.0/x", "{relay}/api/v4/projects/7/ml/mlflow", "uc:{relay}", "databricks"]
)
def test_a_host_without_aliases_says_so_before_any_request(databricks, command, monkeypatch, uri):
    uri = uri.format(relay=databricks.uri)
    monkeypatch.setattr(mlflow.tracking._model_registry.utils, "_registry_uri", uri)
    status, _, err = command("gate", "models:/m@champion", "models:/m/2", "--promote")
    assert status == 2
    assert "has no model aliases" in err
    assert databricks.requests == []


def test_what_is_only_known_from_documentation():
    sagemaker = Host("arn:aws:sagemaker:eu-west-1:123456789012:mlflow-tracking-server/team")
    assert sagemaker.is_remote
    assert sagemaker.link("#/experiments/1") is None
    assert Host("databricks-uc://profile").version_tag("comparator.my-alias.verdict") == "comparator_my_alias_verdict"


def test_a_host_that_cannot_rename_experiments_still_promotes(remote_lab, relay, command):
    arguments = first_promotion(remote_lab)
    relay.serve = lambda request, pass_on: (
        refusal(400, "BAD_REQUEST") if request.path.endswith("experiments/update") else pass_on(request)
    )
    assert command(*arguments).status == 0
    assert command("rollback", arguments[1]).status == 0
    assert remote_lab.champion() == 1


def test_a_host_that_ignores_filters(remote_lab, relay):
    for number, team in enumerate("aab"):
        remote_lab.run(better_by(number / 10), name=f"run {number}", tags={"team": team})
    relay.serve = lambda request, pass_on: pass_on(
        request.with_fields(filter="") if request.path.endswith("runs/search") else request
    )
    ranking = comparator.rank(experiment=remote_lab.name, filter="tags.team = 'a'")
    assert [run.name for run in ranking.runs] == ["run 1", "run 0"]


def test_a_workspace_has_no_experiment_0_and_is_named_in_links(remote_lab, relay, command, monkeypatch):
    monkeypatch.delenv("MLFLOW_EXPERIMENT_ID")
    monkeypatch.setenv("MLFLOW_WORKSPACE", "team-a")

    def serve(request, pass_on):
        if request.path.endswith("server-info"):
            return 200, json.dumps({"workspaces_enabled": True}).encode(), "application/json"
        return refusal(404, "RESOURCE_DOES_NOT_EXIST") if request.path.endswith("experiment_id=0") else pass_on(request)

    relay.serve = serve
    table(V12).to_csv("a.csv", index=False)
    table(FAR_BETTER).to_csv("b.csv", index=False)
    status, out, err = command("compare", "a.csv", "b.csv", "--log")
    monkeypatch.delenv("MLFLOW_WORKSPACE")
    assert status == 0, err
    assert f"/experiments/{remote_lab.client.get_experiment_by_name('comparator').experiment_id}/" in out
    assert out.endswith("report.html?workspace=team-a\n")


def test_three_seconds_of_throttling_are_waited_out(remote_lab, relay):
    sides, until = (remote_lab.run(V12), remote_lab.run(FAR_BETTER)), time.monotonic() + 3
    relay.serve = lambda request, pass_on: (429, b"slow down") if time.monotonic() < until else pass_on(request)
    assert comparator.compare(*sides).outcome == "better"


def test_a_download_may_be_slower_than_a_query(remote_lab, relay, monkeypatch):
    monkeypatch.setitem(waits.BOUNDED, "MLFLOW_HTTP_REQUEST_TIMEOUT", 2)
    runs = [remote_lab.run(), remote_lab.run()]
    for run, rows in zip(runs, predictions(), strict=True):
        remote_lab.client.log_text(run, rows.to_csv(index=False), "predictions.csv")
    relay.serve = lambda request, pass_on: time.sleep(3 * request.path.endswith(".csv")) or pass_on(request)
    assert comparator.compare(*runs).outcome == "better"


def test_other_threads_keep_mlflows_own_patience(remote_lab, relay):
    sides, seen = (remote_lab.run(V12), remote_lab.run(FAR_BETTER)), set()
    relay.serve = lambda request, pass_on: seen.add(MLFLOW_HTTP_REQUEST_TIMEOUT.get()) or pass_on(request)
    comparator.compare(*sides)
    assert seen == {MLFLOW_HTTP_REQUEST_TIMEOUT.default}


def test_a_refused_host_name_is_not_called_bad_credentials(relay, command):
    relay.serve = lambda *_: (403, b"Invalid Host header - possible DNS rebinding attack detected")
    status, _, err = command("compare", "a" * 32, "b" * 32)
    assert status == 4
    assert "--allowed-hosts" in err


class Replica:
    """For a second after each write, a read gets the answer that it got before, or else finds nothing new."""

    def __init__(self):
        self.answers, self.made, self.written = {}, {}, 0.0

    def __call__(self, request, pass_on):
        now = time.monotonic()
        if request.writes:
            self.written, answer = time.monotonic(), pass_on(request)
            if request.path.endswith("runs/create"):
                self.made[json.loads(answer[1])["run"]["info"]["run_id"]] = now
            return answer
        if any(run_id in request.path and now < made + 1 for run_id, made in self.made.items()):
            return refusal(404, "RESOURCE_DOES_NOT_EXIST")
        if request not in self.answers or now > self.written + 1:
            self.answers[request] = pass_on(request)
        return self.answers[request]


def test_a_read_replica_a_second_behind(remote_lab, relay, command):
    arguments = first_promotion(remote_lab)
    before = len(remote_lab.client.search_experiments())
    relay.serve = Replica()
    status, _, err = command(*arguments)
    assert status == 0, err
    assert "Rolled back" in command("rollback", arguments[1]).out
    assert relay.alias_moves == ["2", "1"]
    assert len(remote_lab.client.search_experiments()) == before + 1
