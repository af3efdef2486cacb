import gc
import os
import sqlite3
from contextlib import closing
from typing import NamedTuple

for name in [name for name in os.environ if name.startswith("MLFLOW_")]:
    del os.environ[name]  # the tests never touch the developer's own store
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test processes already fill the cores
gc.set_threshold(200_000)  # by default, collecting takes a sixth of the suite's time

import mlflow  # noqa: E402
import pytest  # noqa: E402
import sqlalchemy  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

from comparator import cli  # noqa: E402
from comparator.api import comparing, gating, ranking  # noqa: E402
from experiments.server import mlflow_server  # noqa: E402
from tests.advice import following_advice  # noqa: E402
from tests.support import Lab  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@sqlalchemy.event.listens_for(sqlalchemy.Engine, "connect")
def _never_wait_for_the_disk(connection, _record):
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = OFF")


def pytest_collection_finish():
    gc.freeze()  # the libraries stay, so no collection need look through them


def pytest_sessionfinish():
    gc.freeze()


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _advice_is_followed(monkeypatch):
    monkeypatch.setattr(comparing, "compare", following_advice(comparing.compare))
    monkeypatch.setattr(comparing, "look_into", following_advice(comparing.look_into))
    monkeypatch.setattr(ranking, "rank", following_advice(ranking.rank))
    monkeypatch.setattr(gating, "gate", following_advice(gating.gate, promote=False, log=False))


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        mlflow.MlflowClient(f"sqlite:///{folder}/mlflow.db").search_experiments()
    return folder / "mlflow.db"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with mlflow_server(folder, f"sqlite:///{folder}/mlflow.db") as uri:
        yield uri


@pytest.fixture
def use(monkeypatch):
    """Make a lab's store and experiment the ambient ones."""

    def use(lab):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", lab.uri)
        monkeypatch.setenv("MLFLOW_EXPERIMENT_ID", lab.experiment)
        return lab

    return use


@pytest.fixture
def lab(empty_store, tmp_path, use):
    """One store is emptied for each test, since MLflow is slow to open another."""
    store = empty_store.with_name("store.db")
    with closing(sqlite3.connect(empty_store)) as empty, closing(sqlite3.connect(store)) as used:
        empty.backup(used)
    return use(Lab(f"sqlite:///{store}", (tmp_path / "artifacts").as_uri()))


@pytest.fixture
def remote_lab(server, use):
    return use(Lab(server))


@pytest.fixture(params=["lab", pytest.param("remote_lab", marks=pytest.mark.slow)])
def any_lab(request):
    return request.getfixturevalue(request.param)


class Output(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys):
    """Run the command line in this process."""

    def command(*arguments, program=cli.commands):
        capsys.readouterr()
        status = cli.run([str(argument) for argument in arguments], program)
        return Output(status, *capsys.readouterr())

    return command
