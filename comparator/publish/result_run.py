"""Log a result as an MLflow run of its own."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from comparator import names
from comparator.errors import InputError, StoreError
from comparator.evidence.side import Side
from comparator.publish.folder import write_files
from comparator.publish.links import model_links, report_route
from comparator.publish.marks import figures_of, tags_of
from comparator.report.markdown import to_description
from comparator.report.render import page_of
from comparator.results.document import Result
from comparator.results.stored import from_json
from comparator.store import Store
from comparator.store.failures import is_the_stores, was_refused
from comparator.store.runs import Runs, awaits_our_result, name_of
from comparator.text import printable, without_credentials

if TYPE_CHECKING:
    from mlflow.entities import Run


_UNFINISHED = "unfinished comparison"


@dataclass(frozen=True)
class ResultRun:
    run_id: str
    experiment_id: str
    report: str  # its address in the UI


def log_result(result: Result, store: Store, tags: Mapping[str, str] | None = None) -> ResultRun:
    """The name and tags that mark a result come last, so a run that breaks off never looks like one."""
    files = result.files
    run = _project_run(store) or store.create_run(
        _experiment(result.sides(), store), _UNFINISHED, {names.SOURCE_TAG: names.SOURCE}
    )
    run_id, marks = run.info.run_id, {}
    try:
        _upload(files, run, store)
        marks = {**_marks(result, run, store), **(tags or {})}
        store.log(run_id, metrics=[(key, x, 0) for key, x in figures_of(result).items() if x is not None], tags=marks)
        store.end_run(run_id, "FINISHED")
    except BaseException:
        _abandon(run_id, marks, store)
        raise
    report = store.host.link(report_route(run.info.experiment_id, run_id))
    return ResultRun(run_id, run.info.experiment_id, report or f"runs:/{run_id}/{names.REPORT_FILE}")


def mark_result(result: Result, run_id: str, store: Store) -> Run:
    """Write its name, tags and description again."""
    run = store.client.get_run(run_id)
    store.log(run_id, tags=_marks(result, run, store))
    return run


def revise_result(result: Result, run_id: str, store: Store) -> None:
    _upload(result.files, mark_result(result, run_id, store), store)


def read_result(run: Run, store: Store) -> Result:
    if names.RESULT_TAG not in run.data.tags:
        raise InputError(f"Run {name_of(run)} holds no verdict. Give a run that compare, gate or rank logged.")
    with Runs(store).download(run, run.data.tags[names.RESULT_TAG]) as path:
        return from_json(path.read_bytes(), f"The result in run {run.info.run_id}")


def _upload(files: Mapping[str, bytes], run: Run, store: Store) -> None:
    try:
        with TemporaryDirectory() as folder:
            write_files(files, Path(folder))
            store.artifacts(run).log_artifacts(folder)
    except OSError as error:
        if is_the_stores(error):
            raise
        raise StoreError(f"The run's artifacts cannot be written: {error}. Check its location.") from None


def _marks(result: Result, run: Run, store: Store) -> dict[str, str]:
    page, host = page_of(result), store.host
    if run.data.tags.get(names.PROMOTION_TAG) == "promoted":
        page = replace(page, status=f"{page.status}, PROMOTED")
    routes = [
        ("Report", report_route(run.info.experiment_id, run.info.run_id)),
        *model_links(result, store.registry_host),
    ]
    links = [(text, host.within_ui(route)) for text, route in routes]
    plot = next((path for path in result.files if path.endswith(".png")), None)
    picture = plot and host.within_ui(f"get-artifact?path={plot}&run_uuid={run.info.run_id}")
    return {
        **tags_of(result),
        names.RESULT_TAG: result.json_file,
        names.DESCRIPTION_TAG: to_description(page, links, picture),
        names.RUN_NAME_TAG: printable(page.title)[:200],
    }


def _abandon(run_id: str, marks: Iterable[str], store: Store) -> None:
    with suppress(Exception):  # the first failure is the one to report
        store.end_run(run_id, "FAILED")
        store.client.update_run(run_id, name=_UNFINISHED)
        for key in store.client.get_run(run_id).data.tags.keys() & set(marks) - {names.RUN_NAME_TAG}:
            store.client.delete_tag(run_id, key)


def _project_run(store: Store) -> Run | None:
    """The run that `mlflow run` made for us. A training run whose script calls us is not ours to take."""
    run_id = os.environ.get("MLFLOW_RUN_ID")
    run = store.get_run(run_id) if run_id else None
    return run if run and awaits_our_result(run) else None


def _experiment(sides: Iterable[Side], store: Store) -> str:
    if name := os.environ.get("MLFLOW_EXPERIMENT_NAME"):
        if experiment := store.client.get_experiment_by_name(name):
            return str(experiment.experiment_id)
        raise InputError(f"MLFLOW_EXPERIMENT_NAME is '{name}', which does not exist. Create it, or unset it.")
    if (chosen := os.environ.get("MLFLOW_EXPERIMENT_ID")) and not _another_store_is_active(store):
        return chosen
    return next((side.experiment_id for side in sides if side.experiment_id), None) or _default_experiment(store)


def _another_store_is_active(store: Store) -> bool:
    """`mlflow.set_experiment` exports an ID, which means something else in any store but its own."""
    import mlflow

    was_chosen = mlflow.is_tracking_uri_set() or mlflow.tracking.fluent._active_experiment_id
    active, ours = (without_credentials(uri).rstrip("/") for uri in (mlflow.get_tracking_uri(), store.uri))
    return bool(was_chosen) and active != ours


def _default_experiment(store: Store) -> str:
    """A workspace has no experiment 0, and elsewhere it may be deleted."""
    client, name = store.client, store.host.experiment_name(names.SOURCE)
    try:
        if client.get_experiment("0").lifecycle_stage == "active":
            return "0"
    except Exception as error:
        if not was_refused(error):
            raise
    found = client.get_experiment_by_name(name)
    return str(found.experiment_id if found else client.create_experiment(name))
