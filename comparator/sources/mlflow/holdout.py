"""Score models on the same new rows. This is the only code that loads a model, and so runs its code."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from comparator import names
from comparator.errors import InputError
from comparator.evidence.findings import finding
from comparator.evidence.scale import class_of
from comparator.evidence.side import Evidence, Side
from comparator.metrics.catalogue import KAPPA
from comparator.options import Options
from comparator.progress import progress
from comparator.sources.mlflow import registry
from comparator.sources.mlflow.reader import in_run, recorded_in, shown_parameters
from comparator.sources.mlflow.runs import Runs
from comparator.sources.mlflow.steps import single_numbers
from comparator.sources.records import Recorded
from comparator.sources.tables.features import read_features
from comparator.sources.tables.ids import read_ids
from comparator.sources.tables.layouts import load_table
from comparator.sources.tables.predictions import read_predictions
from comparator.sources.tables.table import Table
from comparator.text import listing

if TYPE_CHECKING:
    from mlflow.entities import Run
    from mlflow.entities.model_registry import ModelVersion

BATCH = 20_000


class Holdout:
    def __init__(self, path: Path, target: str, options: Options) -> None:
        self.name = str(path)
        id_name, group = (options.columns.get(role, (role,))[0] for role in ("id", "group"))
        weight = options.columns.get("weight", ("sample_weight",))[0]
        self.frame, self.ids = read_features(path, [target, group, weight, *options.all_slices], id_name)
        if self.ids is not None and id_name in options.all_slices:
            raise InputError(f"{id_name} is the ID column. Slice by a coarser one.")
        named = [target, *options.all_slices, *(options.columns.get("group", ())[:1])]
        if missing := [name for name in named if name not in self.frame]:
            raise InputError(f"{path} has no column '{missing[0]}'. Choose from: {listing(self.frame.columns, 50)}.")
        if self.ids is None and "id" in options.columns:
            raise InputError(f"{path} has no column '{id_name}'. Choose from: {listing(self.frame.columns, 50)}.")
        self.known = {name: self.frame[name] for name in options.all_slices} | {"y_true": self.frame.pop(target)}
        self.known["id"] = pd.Series(range(len(self.frame))) if self.ids is None else self.ids
        if group in self.frame:
            self.known["group"] = self.frame[group]
        if weight in self.frame:
            self.known["sample_weight"] = self.frame[weight]
        elif "weight" in options.columns and not options.turned_off("weight"):
            raise InputError(f"{path} has no column '{weight}'. Choose from: {listing(self.frame.columns, 50)}.")
        self.not_features = [group, weight, "sample_weight"]

    def score(self, source: object, runs: Runs, options: Options) -> Evidence:
        if not (isinstance(source, str) and source.startswith(registry.PREFIX)):
            raise InputError(
                "--data scores registered models. Give both as models:/NAME/VERSION or models:/NAME@ALIAS."
            )
        version = registry.resolve(registry.ModelRef.parse(source), runs.store)
        side = registry.version_side(version)
        run_id = registry.run_id_of(version, runs.store)
        run = runs.get(run_id) if run_id else None
        checked = run is not None and self._check_unseen(run, side, runs)
        with _downloaded(version, run, runs) as folder:
            predicted = self._predict(folder, side.name, options)
        table = Table.of(pd.DataFrame(self.known | predicted), f"the predictions of {side.name}")
        recorded = recorded_in(run) if run else Recorded()
        table = replace(table, metadata={"labels": recorded.task.order})
        evidence = read_predictions(table, side, None, replace(options, columns={}))
        side = replace(side, layout=f"version {side.model_version} scored on {self.name}", loss=recorded.loss)
        message = f"It is not known whether {side.name} trained on rows of {self.name}."
        return replace(
            evidence,
            side=in_run(side, run) if run else side,
            numbers=single_numbers(run, runs, options) if run else {},
            available=tuple(key for key in recorded.keys if not recorded.tracked or KAPPA in recorded.chosen),
            chosen=recorded.chosen,
            task=recorded.task,
            parameters=shown_parameters(run.data.params) if run else {},
            findings=() if checked else (finding("overlap-unchecked", message),),
        )

    def _check_unseen(self, run: Run, side: Side, runs: Runs) -> bool:
        """Refuse rows that the model's run has seen. Returns whether IDs allowed the check."""
        if self.ids is None or names.PREDICTIONS_TAG not in run.data.tags:
            return False
        with runs.download(run, run.data.tags[names.PREDICTIONS_TAG]) as path:
            seen = load_table(path, path.name, Options()).columns.get("id")
        if seen is None:
            return False
        overlap = np.isin(read_ids(self.ids, f"id in {self.name}").keys, read_ids(seen, "id").keys)
        if overlap.any():
            raise InputError(
                f"{int(overlap.sum()):,} rows of {self.name} ({listing(self.ids[overlap], 5)}) overlap those that "
                f"{side.name} was built on, and would flatter it. Remove them from the holdout set."
            )
        return True

    def _predict(self, folder: Path, name: str, options: Options) -> dict[str, Any]:
        import mlflow.pyfunc

        try:
            with redirect_stdout(sys.stderr):  # a model's chatter must not mix with our results
                model = mlflow.pyfunc.load_model(str(folder))
                features = self._features(model)
                starts = range(0, len(features), BATCH)
                batches = (features.iloc[start : start + BATCH] for start in progress(starts, "Scoring", len(starts)))
                output = pd.concat([pd.DataFrame(_outputs(model, batch)) for batch in batches], ignore_index=True)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise InputError(
                f"{name} cannot score {self.name}: {type(error).__name__}: {str(error)[-400:]}. "
                "Check the columns, and that the model's requirements are installed."
            ) from None
        if len(output) != len(features):
            raise InputError(
                f"{name} gave {len(output):,} predictions for {len(features):,} rows. It must give one each."
            )
        if output.shape[1] == 1 and output.columns[0] not in ("y_pred", "y_score"):
            return {"prediction": output.iloc[:, 0]}
        if isinstance(output.columns, pd.RangeIndex):
            labels = options.labels or sorted(self.known["y_true"].dropna().unique())
            if len(labels) != output.shape[1]:
                raise InputError(
                    f"{name} gives {output.shape[1]} probabilities a row. Name their classes with --labels."
                )
            output.columns = pd.Index([f"proba_{label}" for label in labels])
        return {str(column): values for column, values in output.items() if column not in self.known}

    def _features(self, model: Any) -> pd.DataFrame:
        """The columns that the model names, in its types; failing that, all but the target, ID and group."""
        schema = model.metadata.get_input_schema()
        wanted = schema.input_names() if schema and schema.has_input_names() else None
        with suppress(AttributeError, NotImplementedError):
            wanted = wanted or list(model.get_raw_model().feature_names_in_)
        if wanted is None:
            return self.frame.drop(columns=self.not_features, errors="ignore")
        frame = self.frame if self.ids is None else self.frame.assign(**{str(self.ids.name): self.ids})
        if missing := [name for name in wanted if name not in frame]:
            raise InputError(f"{self.name} lacks the features {listing(missing)}, which a model needs. Add them.")
        kinds = dict(zip(wanted, schema.numpy_types(), strict=True)) if schema and schema.has_input_names() else {}
        # CSV has no types, and MLflow will not narrow a number or make an integer a float.
        fits = {n: kind for n, kind in kinds.items() if kind.kind == "f" or kind.kind == frame[n].dtype.kind == "i"}
        return pd.DataFrame(frame[wanted]).astype(fits)


def _outputs(model: Any, features: pd.DataFrame) -> Any:
    """What the model serves and, from a scikit-learn classifier, its probabilities too."""
    served = model.predict(features)
    raw: Any = None
    with suppress(AttributeError, NotImplementedError):
        raw = model.get_raw_model()
    if np.ndim(served) != 1 or not (hasattr(raw, "predict_proba") and hasattr(raw, "classes_")):
        return served
    names = [f"proba_{class_of(label)}" for label in raw.classes_]
    return pd.DataFrame(raw.predict_proba(features), columns=names).assign(y_pred=np.asarray(served))


@contextmanager
def _downloaded(version: ModelVersion, run: Run | None, runs: Runs) -> Iterator[Path]:
    location = runs.store.registry.get_model_version_download_uri(version.name, version.version)
    inside = location.removeprefix(f"runs:/{run.info.run_id}/") if run else location
    if run and inside != location and runs.has_artifact(run, inside):
        with runs.download(run, inside) as folder:
            yield folder
        return
    with TemporaryDirectory() as scratch:
        try:
            folder = Path(runs.store.repository(location).download_artifacts("", scratch))
        except FileNotFoundError:
            raise InputError(
                f"The files of {version.name} v{version.version} are not at {location}. Restore them."
            ) from None
        yield folder
