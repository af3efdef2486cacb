"""The gate against real servers: racing, killed, refused and cut off."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count, pairwise
from pathlib import Path

import pytest

import comparator
from comparator.publish import promotion
from comparator.publish.ledger import EXPERIMENT, Ledger
from comparator.store import Store
from experiments.server import free_port, mlflow_server
from tests.support import RECORDED, Lab, better_by
from tests.system.relay import relay_to

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("postgres")]


@pytest.fixture(scope="module")
def postgres_server(tmp_path_factory):
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as data:
        if user:
            shutil.chown(data, user)

        def run(program, *arguments):
            subprocess.run([programs / program, "-D", data, *arguments], user=user, cwd=data, check=True)

        run("initdb", "--auth=trust", "--username=mlflow", "--no-sync")
        run("pg_ctl", "-w", "-l", f"{data}/log", "-o", f"-h 127.0.0.1 -p {port} -k {data} -F", "start")
        try:
            backend = f"postgresql+psycopg2://mlflow@127.0.0.1:{port}/postgres"
            with mlflow_server(tmp_path_factory.mktemp("postgres"), backend, "--workers", "2") as uri:
                yield uri
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


def contest(server, use, versions):
    """Version 1 is the champion, and each later version beats all before it. There is no ledger yet."""
    lab = use(Lab(server))
    if ledger := lab.client.get_experiment_by_name(EXPERIMENT):
        lab.client.rename_experiment(ledger.experiment_id, f"ledger before {lab.name}")
    return lab, lab.register(*(lab.run(better_by(n / 20), tags=RECORDED) for n in range(versions)), champion=1)


def start(uri, *arguments):
    command = [sys.executable, "-m", "comparator", *arguments, "--tracking-uri", uri]
    # A test run in the background ignores Ctrl-C, and its children would too.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, preexec_fn=heed)


def judged_against(lab, version):
    verdict = comparator.load_verdict(lab.client.get_model_version(lab.name, version).tags["comparator.verdict"])
    assert verdict.gate.passed
    assert verdict.candidate.model_version == version
    return verdict.baseline.model_version


def test_eight_gates_racing(postgres_server, use):
    lab, name = contest(postgres_server, use, 9)
    with relay_to(postgres_server) as relay:
        held = []

        def hold_until_all_have_a_verdict(path):
            if path.endswith("runs/update") and len(held) < 8:
                held.append(path)
                deadline = time.monotonic() + 10
                while len(held) < 8 and time.monotonic() < deadline:
                    time.sleep(0.01)

        relay.before_write = hold_until_all_have_a_verdict
        for _round in range(3):
            gates = [start(relay.uri, "gate", f"{name}@champion", f"{name}/{n}", "--promote") for n in range(2, 10)]
            outputs = [gate.communicate()[0] for gate in gates]
            assert {gate.returncode for gate in gates} <= {0, 1, 3}, outputs
            assert 0 in [gate.returncode for gate in gates]
            held.clear()
    moves = ["1", *dict.fromkeys(relay.alias_moves)]
    assert relay.alias_moves == sorted(relay.alias_moves)
    assert lab.champion() == int(moves[-1]) > 1
    assert [judged_against(lab, after) for _, after in pairwise(moves)] == moves[:-1]


@pytest.mark.parametrize("job", ["gate", "rollback"])
def test_killed_between_each_two_writes(postgres_server, use, monkeypatch, job):
    monkeypatch.setattr(promotion, "GRACE", 0.3)  # for the later gate, which runs in this process
    champions = set()
    for writes in count(1):
        lab, name = contest(postgres_server, use, 3)
        champion = f"{name}@champion"
        if job == "rollback":
            comparator.gate(champion, f"{name}/2", promote=True)
        with relay_to(postgres_server) as relay:
            victim = start(relay.uri, job, champion, *[f"{name}/2", "--promote"] * (job == "gate"))

            def kill(_path, relay=relay, victim=victim, writes=writes):
                if len(relay.writes) == writes:
                    victim.kill()
                    relay.broken = True

            relay.before_write = kill
            victim.communicate()
        if victim.returncode == 0:
            break
        assert victim.returncode == -signal.SIGKILL
        assert comparator.gate(champion, f"{name}/3", promote=True).gate.passed
        champions.add(before := judged_against(lab, "3"))
        assert lab.champion() == 3
        assert before == "1" or judged_against(lab, "2") == "1"
    assert champions == {"1", "2"}
    assert writes > (12 if job == "gate" else 3)


@pytest.mark.parametrize("fails_at", ["runs/create", "report.html", "log-batch", "runs/update", "log-parameter"])
def test_a_server_that_fails_midway_promotes_nothing(postgres_server, use, command, fails_at):
    lab, name = contest(postgres_server, use, 2)
    with relay_to(postgres_server) as relay:
        relay.before_write = lambda path: setattr(relay, "broken", path.endswith(fails_at))
        status, out, err = command("gate", f"{name}@champion", f"{name}/2", "--promote", "--tracking-uri", relay.uri)
    assert status == 4
    assert out == ""
    assert "Internal" not in err
    assert lab.champion() == 1
    assert Ledger(lab.name, "champion", Store()).read().entries == []


def test_a_failed_lookup_is_never_no_champion(postgres_server, use, command):
    lab, name = contest(postgres_server, use, 2)
    with relay_to(postgres_server) as relay:
        relay.broken = True
        status = command(
            "gate", f"{name}@champion", f"{name}/2", "--promote", "--allow-first", "--tracking-uri", relay.uri
        ).status
    assert status == 4
    assert lab.champion() == 1


def test_ctrl_c_leaves_no_run_running(postgres_server, use):
    lab, name = contest(postgres_server, use, 2)
    with relay_to(postgres_server) as relay:
        victim = start(relay.uri, "gate", f"{name}@champion", f"{name}/2", "--promote")
        relay.before_write = lambda path: path.endswith("report.html") and victim.send_signal(signal.SIGINT)
        output = victim.communicate()[0]
    assert victim.returncode == 130
    assert output.strip() == "Error: Interrupted."
    assert lab.champion() == 1
    assert lab.verdicts() == []
    assert "RUNNING" not in [run.info.status for run in lab.runs()]


def test_basic_authentication(tmp_path, use, monkeypatch):
    right, wrong = "the-right-password", "the-wrong-password"
    (tmp_path / "auth.ini").write_text(
        f"[mlflow]\ndefault_permission = READ\ndatabase_uri = sqlite:///{tmp_path}/auth.db\nadmin_username = admin\n"
        f"admin_password = {right}\nauthorization_function = mlflow.server.auth:authenticate_request_basic_auth\n"
    )
    settings = {"MLFLOW_AUTH_CONFIG_PATH": str(tmp_path / "auth.ini"), "MLFLOW_FLASK_SERVER_SECRET_KEY": "for the test"}
    with mlflow_server(tmp_path, f"sqlite:///{tmp_path}/mlflow.db", "--app-name", "basic-auth", **settings) as uri:
        lab, name = contest(uri.replace("//", f"//admin:{right}@"), use, 3)
        seen = ""
        for version, in_uri in ((2, True), (3, False)):
            for password, status in ((wrong, 4), (right, 0)):
                if not in_uri:
                    monkeypatch.setenv("MLFLOW_TRACKING_USERNAME", "admin")
                    monkeypatch.setenv("MLFLOW_TRACKING_PASSWORD", password)
                address = uri.replace("//", f"//admin:{password}@") if in_uri else uri
                gate = start(address, "gate", f"{name}@champion", f"{name}/{version}", "--promote")
                seen += (output := gate.communicate()[0])
                assert gate.returncode == status, output
                assert ("refused these credentials" in output) == bool(status)
        assert lab.champion() == 3
    stored = b"".join(path.read_bytes() for path in [tmp_path / "mlflow.db", *(tmp_path / "artifacts").rglob("*.*")])
    assert b"GATE PASSED" in stored
    assert "-password" not in seen + stored.decode(errors="replace")
