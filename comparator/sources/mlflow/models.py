"""A model, however it is named: as a registered version, a logged model, or a folder of a run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from comparator import names
from comparator.errors import InputError
from comparator.evidence.side import Side
from comparator.store import Store, registry
from comparator.store.failures import if_it_exists
from comparator.store.runs import Runs, name_of

if TYPE_CHECKING:
    from mlflow.entities import Run
    from mlflow.entities.model_registry import ModelVersion

_IN_RUN = re.compile(r"runs:/+([^/]+)/+([^.*#]+?)/*")


@dataclass(frozen=True)
class Model:
    side: Side
    run: Run | None  # that made it
    origin: str  # where it was logged
    version: str | None = None

    def logged(self, runs: Runs) -> Any:
        """MLflow 3's record of it, which has the metrics that are linked to it."""
        if found := re.search(rf"\b{registry.LOGGED_ID}\b", self.origin):
            return _logged_model(found[0], runs)
        namesakes = [each for each in logged_in(self.run, runs) if self.origin.endswith(f"/{each.name}")]
        return max(namesakes, key=lambda each: each.creation_timestamp, default=None)

    @contextmanager
    def downloaded(self, runs: Runs) -> Iterator[Path]:
        store, run, location = runs.store, self.run, self.origin
        if self.version and store.registry_host.is_unity_catalog:  # only this address gets a token for the files
            location = str(self.side.source)
        elif self.version:
            location = store.registry.get_model_version_download_uri(self.side.model_name, self.version)
        inside = location.removeprefix(f"runs:/{run.info.run_id}/") if run else location
        if run and inside != location and runs.has_artifact(run, inside):
            with runs.download(run, inside) as folder:
                yield folder
            return
        if location == self.origin and (logged := self.logged(runs)):
            location = logged.artifact_location
        with TemporaryDirectory() as scratch:
            try:
                folder = store.download(location, "", scratch)
            except FileNotFoundError:
                raise InputError(f"The files of {self.side.name} are not at {location}. Restore them.") from None
            yield folder


def find_model(text: str, runs: Runs) -> Model | None:
    if found := re.fullmatch(rf"{registry.PREFIX}({registry.LOGGED_ID})/*", text):
        logged = _logged_model(found[1], runs)
        if logged is None:
            raise InputError(f"There is no logged model {found[1]}. Check its ID, and that it is not deleted.")
        run = runs.store.get_run(logged.source_run_id) if logged.source_run_id else None
        return Model(Side(_name(logged.name, run), text, experiment_id=logged.experiment_id), run, text)
    if text.startswith(registry.PREFIX):
        version = registry.resolve(registry.ModelRef.parse(text), runs.store)
        side = version_side(version)
        return Model(side, _run_of(version, runs), version.source or "", side.model_version)
    if (found := _IN_RUN.fullmatch(text)) and (run := runs.find(found[1])):
        origin = f"runs:/{run.info.run_id}/{found[2]}"
        model = Model(Side(_name(found[2], run), origin), run, origin)
        is_folder = runs.has_artifact(run, found[2]) and runs.has_artifact(run, f"{found[2]}/MLmodel")
        return model if is_folder or model.logged(runs) else None
    return None


def logged_ids(run: Run | None) -> list[str]:
    return list(dict.fromkeys(each.model_id for each in getattr(getattr(run, "outputs", None), "model_outputs", ())))


def logged_in(run: Run | None, runs: Runs) -> list[Any]:
    return list(filter(None, (_logged_model(model_id, runs) for model_id in logged_ids(run))))


def _logged_model(model_id: str, runs: Runs) -> Any:
    if not hasattr(runs.store.client, "get_logged_model"):
        raise InputError("Logged models, such as models:/m-..., need MLflow 3. Upgrade MLflow.")
    return if_it_exists(runs.store.client.get_logged_model, model_id)


def _name(own: str, run: Run | None) -> str:
    return name_of(run) if run and own == names.MODEL_FOLDER else own


def version_side(version: ModelVersion) -> Side:
    name, number = version.name, str(version.version)
    return Side(f"{name} v{number}", str(registry.ModelRef(name, number)), model_name=name, model_version=number)


def _run_of(version: ModelVersion, runs: Runs) -> Run | None:
    run_id = _run_id_of(version, runs.store)
    return runs.store.get_run(run_id) if run_id else None


def _run_id_of(version: ModelVersion, store: Store) -> str | None:
    if version.run_id:
        return str(version.run_id)
    if logged := re.fullmatch(r"models:/(m-\w+)", version.source or ""):
        return store.client.get_logged_model(logged[1]).source_run_id or None
    in_run = re.match(r"runs:/(\w+)", version.source or "")
    return in_run[1] if in_run else None
