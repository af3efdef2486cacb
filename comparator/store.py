"""The one door to MLflow: an explicit client, bounded waits, and errors that a user can act on."""

from __future__ import annotations

import io
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import cache, cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from comparator.errors import InputError, StoreError
from comparator.text import without_credentials

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run
    from mlflow.store.artifact.artifact_repo import ArtifactRepository

# MLflow's own defaults wait four minutes for a dead server and twenty for a hung one.
_PATIENCE = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "13",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "PGCONNECT_TIMEOUT": "13",
}
WORKERS = 8  # requests at once
_BULK_HISTORY = "/ajax-api/2.0/mlflow/metrics/get-history-bulk"  # unlike the UI's own, it does not downsample
_DATABASES = ("sqlite", "postgresql", "mysql", "mssql")
_CHOOSE = "Set --tracking-uri or MLFLOW_TRACKING_URI to the store that holds your runs."


class Store:
    """An MLflow store. MLflow is imported and the store opened only on first use."""

    def __init__(self, uri: str | None = None) -> None:
        self._given = uri

    @cached_property
    def uri(self) -> str:
        import mlflow

        return self._given or str(mlflow.get_tracking_uri())

    @cached_property
    def client(self) -> MlflowClient:
        from mlflow import MlflowClient

        check_store(self.uri)
        return MlflowClient(self.uri)

    @cached_property
    def registry(self) -> MlflowClient:
        import mlflow

        if mlflow.get_registry_uri() != mlflow.get_tracking_uri():
            check_store(mlflow.get_registry_uri())
        return self.client

    def artifacts(self, run: Run) -> ArtifactRepository:
        return self.repository(run.info.artifact_uri)

    def repository(self, location: str) -> ArtifactRepository:
        from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
        from mlflow.store.artifact.mlflow_artifacts_repo import MlflowArtifactsRepository
        from mlflow.utils.uri import add_databricks_profile_info_to_artifact_uri

        # MLflow 2 would resolve a proxied location against the global tracking URI, not ours.
        if location.startswith("mlflow-artifacts:"):
            location = MlflowArtifactsRepository.resolve_uri(location, self.uri)
        return get_artifact_repository(add_databricks_profile_info_to_artifact_uri(location, self.uri))

    def log(
        self,
        run_id: str,
        *,
        metrics: Iterable[tuple[str, float, int]] = (),
        parameters: Mapping[str, str] | None = None,
        tags: Mapping[str, str] | None = None,
    ) -> None:
        """Log (key, value, step) metrics, parameters and tags in as few requests as MLflow allows."""
        from mlflow.entities import Metric, Param, RunTag

        now = int(time.time() * 1000)
        self.client.log_batch(
            run_id,
            [Metric(key, float(value), now, step) for key, value, step in metrics],
            [Param(key, value) for key, value in (parameters or {}).items()],
            [RunTag(key, value) for key, value in (tags or {}).items()],
            synchronous=True,
        )

    def end_run(self, run_id: str, status: str) -> None:
        with quietly():
            self.client.set_terminated(run_id, status)

    def histories(self, key: str, run_ids: list[str], most: int) -> list[dict[str, Any]] | None:
        """One metric's points in many runs at once, which the client cannot ask for. None if it is not offered."""
        from mlflow.utils.credentials import get_default_host_creds
        from mlflow.utils.rest_utils import http_request

        if not self.is_server:
            backend = getattr(getattr(self.client, "_tracking_client", None), "store", None)
            in_bulk = getattr(backend, "get_metric_history_bulk", None)
            return [point.to_dict() for point in in_bulk(run_ids, key, most)] if in_bulk else None
        query = {"metric_key": key, "run_id": run_ids, "max_results": most}
        reply = http_request(get_default_host_creds(self.uri), _BULK_HISTORY, "GET", params=query)
        offered = reply.ok and "json" in reply.headers.get("Content-Type", "")
        return list(reply.json().get("metrics", ())) if offered else None

    @property
    def opened(self) -> bool:
        return "client" in vars(self)

    @property
    def is_server(self) -> bool:
        return self.uri.startswith(("http://", "https://"))

    @contextmanager
    def session(self, *, patient: bool = False) -> Iterator[Store]:
        """Turn MLflow's failures into ours, and bound its waits unless hours of training are at stake."""
        with nullcontext() if patient else _bounded_waits():
            try:
                yield self
            except Exception as error:
                if not type(error).__module__.startswith(("mlflow", "requests", "urllib3", "sqlalchemy")):
                    raise
                raise self._explain(error) from None  # the cause may quote the URI's password

    @property
    def address(self) -> str:
        """Where the UI is. A local store's is taken to be on MLflow's default port."""
        return without_credentials(self.uri).rstrip("/") if self.is_server else "http://127.0.0.1:5000"

    def _explain(self, error: Exception) -> Exception:
        where = without_credentials(self.uri)
        detail = " ".join(without_credentials(str(error)).split())[:400]
        if re.search(r"\b40[13]\b|UNAUTHENTICATED|PERMISSION_DENIED", detail):
            return StoreError(
                f"MLflow at {where} refused these credentials, or denied them access. Check "
                "MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, or MLFLOW_TRACKING_TOKEN."
            )
        if re.search(r"(?i)timed out|timeout", detail):
            return StoreError(
                f"MLflow at {where} did not answer in time. Check the server, "
                "or allow it longer with MLFLOW_HTTP_REQUEST_TIMEOUT."
            )
        if re.search(r"(?i)connection refused|failed to (establish|resolve)", detail):
            return StoreError(f"MLflow at {where} cannot be reached. Start the server, or correct the URI.")
        return StoreError(f"MLflow at {where} failed: {detail}. Check the store and the tracking URI.")


def code_of(error: Exception) -> str | None:
    return getattr(error, "error_code", None)


def pages(search: Callable[..., Any], *args: Any, **options: Any) -> Iterator[Any]:
    """Every result of one of MLflow's paged searches."""
    token = None
    while True:
        page = search(*args, **options, page_token=token)
        yield from page
        if not (token := page.token):
            return


def check_store(uri: str, *, may_be_new: bool = False) -> None:
    """Refuse a store that MLflow would migrate or, unless that is wanted, create merely by opening it."""
    scheme = re.split(r"[+:]", uri)[0] if ":" in uri[2:] else "file"
    if scheme == "file":
        from mlflow.utils.file_utils import local_file_uri_to_path

        if not (may_be_new or Path(local_file_uri_to_path(uri)).is_dir()):
            raise InputError(f"There is no MLflow store at {without_credentials(uri)}. {_CHOOSE}")
    elif scheme in _DATABASES:
        from sqlalchemy import make_url

        try:
            path = Path(make_url(uri).database or "").absolute()
        except ValueError:
            raise InputError(f"The tracking URI is not a database's address. {_CHOOSE}") from None
        if scheme == "sqlite" and not path.is_file():
            if may_be_new:
                return
            raise InputError(f"There is no MLflow store at {path}. {_CHOOSE}")
        try:
            _check_schema(uri, path, may_be_new)
        except ModuleNotFoundError as error:
            raise InputError(f"That database needs a driver, {error.name}. Install it with pip.") from None


@cache
def _check_schema(uri: str, _path: Path, may_be_new: bool) -> None:
    import sqlalchemy
    from mlflow.store.db.utils import _all_tables_exist

    where = without_credentials(uri)
    engine = sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool)
    tables = sqlalchemy.inspect(engine).get_table_names()
    if may_be_new and not tables:
        return
    if "runs" not in tables:
        raise InputError(f"The database at {where} is not an MLflow store. {_CHOOSE}")
    if not _all_tables_exist(engine):  # the very test on which MLflow migrates in place
        raise InputError(
            f"The store at {where} was made by an older MLflow, and opening it would migrate it. "
            f"Use that version of MLflow, or back the store up and run: mlflow db upgrade {where}"
        )


_lock, _printing = Lock(), Lock()
_sessions: list[list[str]] = []


@contextmanager
def quietly() -> Iterator[None]:
    """On ending a run, MLflow prints its address, password and all, where our results go."""
    with _printing, redirect_stdout(io.StringIO()):
        yield


@contextmanager
def _bounded_waits() -> Iterator[None]:
    """MLflow takes these only from the environment. The user's own stand, and the last one out tidies up."""
    with _lock:
        ours = _sessions[0] if _sessions else [name for name in _PATIENCE if name not in os.environ]
        os.environ.update({name: _PATIENCE[name] for name in ours})
        _sessions.append(ours)
    try:
        yield
    finally:
        with _lock:
            _sessions.pop()
            for name in [] if _sessions else ours:
                os.environ.pop(name, None)
