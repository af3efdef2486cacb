"""Log a result as an MLflow run of its own."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from comparator import names
from comparator.errors import InputError, StoreError
from comparator.evidence.side import Side
from comparator.publish.folder import write_files
from comparator.publish.marks import figures_of, tags_of
from comparator.report.markdown import to_description
from comparator.report.render import page_of
from comparator.results.document import Result
from comparator.store import Store
from comparator.text import printable

if TYPE_CHECKING:
    from mlflow.entities import Run


_UNFINISHED = "unfinished comparison"


@dataclass(frozen=True)
class Logged:
    run_id: str
    report: str  # its address in the UI


def log_result(result: Result, store: Store) -> Logged:
    """The name and tags that mark a result come last, so a run that breaks off never looks like one."""
    files, page = result.files, page_of(result)
    run = _project_run(store) or store.client.create_run(
        _experiment(result.sides(), store), tags={names.SOURCE_TAG: names.SOURCE}, run_name=_UNFINISHED
    )
    run_id, experiment_id = run.info.run_id, run.info.experiment_id
    report = f"#/experiments/{experiment_id}/runs/{run_id}/artifacts/{names.REPORT_FILE}"
    picture = next((f"get-artifact?path={path}&run_uuid={run_id}" for path in files if path.endswith(".png")), None)
    marks = {
        **tags_of(result),
        names.RESULT_TAG: result.json_file,
        names.DESCRIPTION_TAG: to_description(page, report, picture),
        names.RUN_NAME_TAG: printable(page.title)[:200],
    }
    marked = False
    try:
        with TemporaryDirectory() as folder:
            write_files(files, Path(folder))
            store.artifacts(run).log_artifacts(folder)
        marked = True
        store.log(run_id, metrics=[(key, x, 0) for key, x in figures_of(result).items() if x is not None], tags=marks)
        store.end_run(run_id, "FINISHED")
    except BaseException as error:
        _abandon(run_id, marks if marked else {}, store)
        if type(error).__module__ == "builtins" and isinstance(error, OSError):
            raise StoreError(f"The run's artifacts cannot be written: {error}. Check its location.") from None
        raise
    return Logged(run_id, f"{store.address}/{report}")


def _abandon(run_id: str, marks: Iterable[str], store: Store) -> None:
    with suppress(Exception):  # the first failure is the one to report
        store.end_run(run_id, "FAILED")
        store.client.update_run(run_id, name=_UNFINISHED)
        for key in store.client.get_run(run_id).data.tags.keys() & set(marks) - {names.RUN_NAME_TAG}:
            store.client.delete_tag(run_id, key)


def _project_run(store: Store) -> Run | None:
    """The run that `mlflow run` made for us. A training run whose script calls us is not ours to take."""
    run_id = os.environ.get("MLFLOW_RUN_ID")
    run = store.client.get_run(run_id) if run_id else None
    ours = run and run.data.tags.get(names.ENTRY_POINT_TAG) in names.ENTRY_POINTS and not run.data.metrics
    return run if ours else None


def _experiment(sides: Iterable[Side], store: Store) -> str:
    if name := os.environ.get("MLFLOW_EXPERIMENT_NAME"):
        if experiment := store.client.get_experiment_by_name(name):
            return str(experiment.experiment_id)
        raise InputError(f"MLFLOW_EXPERIMENT_NAME is '{name}', which does not exist. Create it, or unset it.")
    own = (side.experiment_id for side in sides if side.experiment_id)
    return os.environ.get("MLFLOW_EXPERIMENT_ID") or next(own, "0")
