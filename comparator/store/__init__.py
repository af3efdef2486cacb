"""The one door to MLflow: an explicit client, bounded waits, and errors that a user can act on."""

from __future__ import annotations

import io
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

from comparator.store import waits
from comparator.store.checks import check_store
from comparator.store.failures import explained, if_it_exists, is_the_stores
from comparator.store.hosts import Host

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run
    from mlflow.store.artifact.artifact_repo import ArtifactRepository

T = TypeVar("T")
WORKERS = 8  # requests at once
_BULK_HISTORY = "/ajax-api/2.0/mlflow/metrics/get-history-bulk"  # unlike the UI's own, it does not downsample
_printing = Lock()


class Store:
    """An MLflow store. MLflow is imported and the store opened only on first use."""

    def __init__(self, uri: str | None = None) -> None:
        self._given = uri
        self._settings: Mapping[str, object] = waits.BOUNDED

    @cached_property
    def uri(self) -> str:
        import mlflow

        return self._given or str(mlflow.get_tracking_uri())

    @cached_property
    def client(self) -> MlflowClient:
        from mlflow import MlflowClient

        check_store(self.uri)
        return waits.Waiting(MlflowClient(self.uri), lambda: self._settings)

    @cached_property
    def registry(self) -> MlflowClient:
        if self.registry_host != self.host:
            check_store(self.registry_host.uri)
        return self.client

    @property
    def host(self) -> Host:
        return Host(self.uri)

    @cached_property
    def registry_host(self) -> Host:
        from mlflow.tracking._model_registry.utils import _resolve_registry_uri

        return Host(_resolve_registry_uri(None, self.uri))

    def artifacts(self, run: Run) -> ArtifactRepository:
        return self.repository(run.info.artifact_uri)

    def repository(self, location: str) -> ArtifactRepository:
        from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
        from mlflow.store.artifact.mlflow_artifacts_repo import MlflowArtifactsRepository
        from mlflow.utils.uri import add_databricks_profile_info_to_artifact_uri

        # MLflow 2 would resolve a proxied location against the global tracking URI, not ours.
        if location.startswith("mlflow-artifacts:"):
            location = MlflowArtifactsRepository.resolve_uri(location, self.uri)
        profile = self.registry_host.uri if location.startswith("models:") else self.uri
        found = get_artifact_repository(add_databricks_profile_info_to_artifact_uri(location, profile))
        return waits.Waiting(found, lambda: self._settings)

    def download(self, location: str, path: str, folder: str) -> Path:
        return Path(waits.call(waits.DOWNLOADING, self.repository(location).target.download_artifacts, path, folder))

    def get_run(self, run_id: str) -> Run | None:
        return if_it_exists(self.client.get_run, run_id)

    def create_run(self, experiment_id: str, name: str, tags: Mapping[str, str]) -> Run:
        run = self.client.create_run(experiment_id, tags=tags, run_name=name)
        if self.host.is_remote:  # MLflow's own client reads a run back in order to end it
            self.until_seen(lambda: self.get_run(run.info.run_id))
        return run

    def until_seen(self, read: Callable[[], T]) -> T:
        return waits.until_seen(read, may_lag=self.host.is_remote or self.registry_host.is_remote)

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

        if not self.host.is_mlflow_server:
            backend = getattr(getattr(self.client, "_tracking_client", None), "store", None)
            in_bulk = getattr(backend, "get_metric_history_bulk", None)
            return [point.to_dict() for point in in_bulk(run_ids, key, most)] if in_bulk else None
        credentials = get_default_host_creds(self.uri)
        query = {"metric_key": key, "run_id": run_ids, "max_results": most}
        reply = waits.call(self._settings, http_request, credentials, _BULK_HISTORY, "GET", params=query)
        offered = reply.ok and "json" in reply.headers.get("Content-Type", "")
        return list(reply.json().get("metrics", ())) if offered else None

    @property
    def opened(self) -> bool:
        return "client" in vars(self)

    @contextmanager
    def session(self, *, patient: bool = False) -> Iterator[Store]:
        """Turn MLflow's failures into ours. Its waits are bounded, unless hours of training are at stake."""
        before, self._settings = self._settings, {} if patient else waits.BOUNDED
        try:
            yield self
        except Exception as error:
            if not is_the_stores(error):
                raise
            raise explained(error, self.uri) from None  # the cause may quote the URI's password
        finally:
            self._settings = before


def pages(search: Callable[..., Any], *args: Any, **options: Any) -> Iterator[Any]:
    """Every result of one of MLflow's paged searches."""
    token = None
    while True:
        page = search(*args, **options, page_token=token)
        yield from page
        if not (token := page.token):
            return


@contextmanager
def quietly() -> Iterator[None]:
    """On ending a run, MLflow prints its address, password and all, where our results go."""
    with _printing, redirect_stdout(io.StringIO()):
        yield
