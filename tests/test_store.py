import os
import shutil
import socket
from pathlib import Path

import pytest
import sqlalchemy
from alembic import command as alembic
from mlflow.store.db import utils

import comparator
from experiments.server import free_port
from tests.support import V12, V13, Lab, shell, table


def test_a_mistyped_store_is_not_created(tmp_path, command):
    uri = f"sqlite:///{tmp_path}/typo/mlflow.db"
    status, _, err = command("compare", "a" * 32, "b" * 32, "--tracking-uri", uri)
    assert status == 2
    assert "no MLflow store" in err
    with pytest.raises(comparator.InputError):
        comparator.log_verdict(comparator.compare(table(V12), table(V13)), tracking_uri=uri)
    assert command("compare", "a" * 32, "b" * 32).status == 2  # nor is the default one
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_another_file_is_left_alone(tmp_path, command, content):
    (tmp_path / "x.db").write_bytes(content)
    assert command("compare", "a", "b", "--tracking-uri", "sqlite:///x.db").status in (2, 4)
    assert (tmp_path / "x.db").read_bytes() == content


def test_an_older_store_is_not_migrated(tmp_path, command):
    uri = f"sqlite:///{tmp_path}/old.db"
    utils.InitialBase.metadata.create_all(sqlalchemy.create_engine(uri))
    alembic.upgrade(utils._get_alembic_config(uri), "acf3f17fdcc7")  # the schema of MLflow 2.9
    before = (tmp_path / "old.db").read_bytes()
    status, _, err = command("compare", "a" * 32, "b" * 32, "--tracking-uri", uri)
    assert status == 2
    assert "mlflow db upgrade" in err
    assert (tmp_path / "old.db").read_bytes() == before


def test_a_newer_store_is_called_newer(lab, command):
    with sqlalchemy.create_engine(lab.uri).begin() as database:
        database.execute(sqlalchemy.text("update alembic_version set version_num = 'from_the_future'"))
    shutil.copy(lab.uri.removeprefix("sqlite:///"), "newer.db")
    status, _, err = command("compare", "a", "b", "--tracking-uri", f"sqlite:///{Path('newer.db').absolute()}")
    assert status == 2
    assert "newer MLflow" in err


def test_a_folder_that_is_no_store_is_left_alone(tmp_path, command):
    status, _, err = command("compare", "a", "b", "--tracking-uri", tmp_path)
    assert status == 2
    assert "no MLflow store" in err
    assert list(tmp_path.iterdir()) == []


def test_a_file_store_that_git_has_thinned_names_the_cause(tmp_path, command, monkeypatch):
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    lab = Lab((tmp_path / "mlruns").as_uri())
    sides = lab.run(V12), lab.run(V13)
    for folder in tmp_path.glob("mlruns/*/*/artifacts"):
        folder.rmdir()
    status, _, err = command("compare", *sides, "--no-log", "--tracking-uri", lab.uri)
    assert ("lacks the folder artifacts" in err) == (status != 0)  # MLflow 2 still reads it


@pytest.mark.parametrize("scheme", ["http", "postgresql+psycopg2", "mysql+nodriver"])
@pytest.mark.parametrize("password", ["open sesame", "open%20sesame", "open/sesame", "open#sesame now"])
def test_no_part_of_a_password_is_printed(command, scheme, password):
    uri = f"{scheme}://me:{password}@127.0.0.1:{free_port()}/db"
    status, out, err = command("compare", "a" * 32, "b", "--tracking-uri", uri)
    assert status in (2, 4)
    assert "sesame" not in out + err
    assert "me:open" not in out + err


def test_a_dead_server_is_reported_without_its_password():
    before, uri = dict(os.environ), f"http://me:s3cr@t@127.0.0.1:{free_port()}"
    done = shell("python", "-m", "comparator", "compare", "a" * 32, "b", "--tracking-uri", uri)
    assert done.returncode == 4
    assert done.stdout == ""
    assert "cannot be reached" in done.stderr
    with pytest.raises(comparator.StoreError) as error:
        comparator.inspect("a" * 32, tracking_uri=uri)
    assert "s3cr" not in done.stderr + str(error.value)
    assert dict(os.environ) == before


@pytest.mark.parametrize(
    ("own", "attempts"),
    [
        ({"MLFLOW_HTTP_REQUEST_TIMEOUT": "1", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}, 1),
        pytest.param({}, 2, marks=pytest.mark.slow),
    ],
)
def test_a_hung_server_is_given_up_on_as_the_users_settings_say(command, monkeypatch, own, attempts):
    for name, value in own.items():
        monkeypatch.setenv(name, value)
    with socket.create_server(("127.0.0.1", 0)) as hung:
        status, _, err = command(
            "compare", "a" * 32, "b", "--tracking-uri", f"http://127.0.0.1:{hung.getsockname()[1]}"
        )
        hung.setblocking(False)
        for _ in range(attempts):
            hung.accept()[0].close()
        with pytest.raises(BlockingIOError):
            hung.accept()
    assert status == 4
    assert "did not answer in time" in err
