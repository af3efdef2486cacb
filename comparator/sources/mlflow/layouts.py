"""Find where a run keeps its folds, or say why it seems to have none."""

from __future__ import annotations

import json
import shlex
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from comparator import names
from comparator.errors import InputError
from comparator.metrics.names import TRAINING, words
from comparator.sources.fold_names import any_fold, role_of
from comparator.sources.layout import Layout
from comparator.sources.mlflow.latest import folds_in_keys, runs_as_folds
from comparator.sources.mlflow.runs import Runs, name_of
from comparator.sources.mlflow.steps import plain_steps, recorded_steps, says_fold
from comparator.sources.request import Request
from comparator.sources.tables.search import RESULTS_FILE
from comparator.text import listing

if TYPE_CHECKING:
    from mlflow.entities import Run

_SCORE_WORDS = {"fold", "folds", "kfold", "cv", "scores"}
_PREDICTION_WORDS = {"oof", "predictions", "preds"}
_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx")


def metric_layout(run: Run, runs: Runs, request: Request) -> Layout | None:
    """The most explicit layout that holds the deciding metric. None leaves it to the artifacts."""
    if names.METRICS_TAG in run.data.tags:
        return recorded_steps(run, runs)
    keys, steps = folds_in_keys(run, runs), plain_steps(run, runs, request)
    children = cache(lambda: runs_as_folds(runs.children(run), "child", runs))  # costs a request
    for metric in request.metrics:
        if keys.candidates(metric, request):
            return keys
        stepped = steps.candidates(metric, request)
        if any(map(says_fold, stepped)):
            return steps
        if children().candidates(metric, request):
            return children()
        if stepped:
            steps.passed_over += children().passed_over
            return steps
        if names.PREDICTIONS_TAG in run.data.tags or table_paths(run, runs, scores_only=True):
            return None
    if table_paths(run, runs):
        return None
    return next((layout for layout in (steps, keys, children()) if layout.keys), None)


def table_paths(run: Run, runs: Runs, *, scores_only: bool = False) -> list[str]:
    """The artifacts whose names suggest folds or predictions. Per-fold files count as one, with a `*`."""
    logged = [item["path"] for item in json.loads(run.data.tags.get(names.TABLES_TAG, "[]"))]
    found = []
    for path in map(PurePosixPath, [*runs.artifact_files(run), *logged]):
        parts = set(words(path.stem))
        telling = parts & _SCORE_WORDS or (parts & _PREDICTION_WORDS and not scores_only)
        if telling and path.suffix.lower() in _SUFFIXES and not parts & TRAINING:
            found.append(any_fold(str(path)))
    return list(dict.fromkeys(found))


def table_artifact(run: Run, runs: Runs, request: Request) -> str:
    paths = table_paths(run, runs, scores_only=True) or table_paths(run, runs)
    if RESULTS_FILE in paths or len(paths) == 1:
        return RESULTS_FILE if RESULTS_FILE in paths else paths[0]
    if paths:
        sources = listing(f"runs:/{run.info.run_id}/{path}" for path in paths)
        raise InputError(f"{name_of(run)} has several tables that could hold its folds. Give one of: {sources}.")
    refuse_single_value(run, runs, request)
    training_only = run.data.metrics and all("training" in words(key) for key in run.data.metrics)
    children = runs.children(run)
    raise InputError(
        f"{name_of(run)} has no per-fold {request.metrics[0].name}. It has: {listing(run.data.metrics, 30)}. "
        + ("Those are scores on the training rows. " if training_only else "")
        + (f"Its children ({listing(map(name_of, children), 5)}) are not scored folds. " if children else "")
        + "Log each fold's validation score with comparator.log_folds, or point to a table with "
        f"runs:/{run.info.run_id}/PATH."
    )


def refuse_single_value(run: Run, runs: Runs, request: Request) -> None:
    """Say why the deciding metric is of no use, where the run has it but not by fold."""
    everything = Layout("", list(run.data.metrics), lambda _: {})
    for key in everything.candidates(request.metrics[0], request):
        if any(role_of(name) == "fold" for name in run.data.tags | run.data.params):
            group = next((tag for tag in run.data.tags if "group" in words(tag)), "run_group")
            source = shlex.quote(f'search:tags.{group} = "{run.data.tags.get(group, "NAME")}"')
            raise InputError(f"{name_of(run)} holds only one fold. Give all its siblings, as: {source}")
        if len(runs.history(run, key)) > 1:
            raise InputError(
                f"{name_of(run)} logged every {key} without a step, so their order is lost. Log each with step=fold."
            )
        raise InputError(
            f"{name_of(run)} has one value of {key}, and a comparison needs at least two folds. "
            "Log each fold's score with step=fold, or choose another --metric."
        )
