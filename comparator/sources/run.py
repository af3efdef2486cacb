"""Evidence from an MLflow run, whichever way it logged its folds."""

from __future__ import annotations

import json
import re
import shlex
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from comparator import names
from comparator.core.design import Design
from comparator.core.evidence import Evidence, Side
from comparator.core.metric_names import words
from comparator.errors import InputError
from comparator.sources import tables
from comparator.sources.fold_names import role_of, split_name
from comparator.sources.latest import folds_in_keys, runs_as_folds
from comparator.sources.layout import Layout, read_layout
from comparator.sources.parameters import with_parameters
from comparator.sources.request import Request
from comparator.sources.runs import Runs, check_usable, name_of
from comparator.sources.search import RESULTS_FILE
from comparator.sources.steps import plain_steps, recorded_steps, says_fold
from comparator.text import listing, without_credentials

if TYPE_CHECKING:
    from mlflow.entities import Run

_SECRET = re.compile(r"\b(password|passwd|pwd|secret|token|credentials?|auth|authorization|(api|access) ?key)$")
_TABLE_WORDS = {"fold", "folds", "kfold", "cv", "scores", "oof", "predictions", "preds"}
_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx")


def read_run(run: Run, side: Side, artifact: str | None, pick: str | None, runs: Runs, request: Request) -> Evidence:
    check_usable(run)
    tags = run.data.tags
    if tags.get(names.FORMAT_TAG, "1") != str(names.FORMAT_VERSION):
        raise InputError(f"{side.name} was logged by a newer comparator. Upgrade comparator to read it.")
    side = replace(side, run_id=run.info.run_id, experiment_id=run.info.experiment_id)
    if not artifact:
        side = replace(side, loss=tags.get(names.LOSS_TAG))
    own_predictions = None if artifact or pick else tags.get(names.PREDICTIONS_TAG)
    layout = None if artifact or pick else _metric_layout(run, runs, request)
    if layout is None or (own_predictions and not layout.holds(request)):
        evidence = _read_artifact(
            run, artifact or own_predictions or table_artifact(run, runs, request), side, pick, runs, request
        )
        return with_run_facts(evidence, run, request)

    evidence = read_layout(layout, side, request)
    if own_predictions and request.with_predictions:
        rows = _read_artifact(run, own_predictions, side, None, runs, request)
        both = replace(evidence.side, layout=f"{layout.description}, and {rows.side.layout}")
        evidence = replace(evidence, side=both, predictions=rows.predictions)
    elif request.metrics[0].name not in evidence.scores:
        _refuse_single_value(run, runs, request)
    return with_run_facts(evidence, run, request)


def _read_artifact(run: Run, path: str, side: Side, pick: str | None, runs: Runs, request: Request) -> Evidence:
    with runs.download(run, path) as local:
        table = tables.load(local, path, request)
    if table.metadata and names.DESIGN_TAG in run.data.tags:
        request = replace(request, design=Design.parse(run.data.tags[names.DESIGN_TAG]))
    return tables.read_table(table, replace(side, layout=f"in {path}"), pick, request, run.data.params)


def read_siblings(condition: str, side: Side, runs: Runs, request: Request) -> Evidence:
    members = runs.search(condition)
    layout = runs_as_folds(members, "sibling", runs)
    if not layout.keys:
        raise InputError(
            f'The filter "{condition}" finds no finished runs that each hold a fold (it matches: '
            f"{listing(map(name_of, members))}). Check it in the UI; each run needs a fold tag or parameter."
        )
    evidence = read_layout(layout, replace(side, experiment_id=members[0].info.experiment_id), request)
    return with_parameters(replace(evidence, parameters=shown_parameters(layout.parameters)), request.design)


def with_run_facts(evidence: Evidence, run: Run, request: Request) -> Evidence:
    tags = run.data.tags
    # What our helpers recorded describes the folds that they logged, and no other file in the run.
    in_other_artifact = (evidence.side.source or "").startswith("runs:/")
    digests = sorted({each.dataset.digest for each in run.inputs.dataset_inputs}) if run.inputs else []
    evidence = replace(
        evidence,
        parameters=shown_parameters({**run.data.params, **evidence.parameters}),
        dataset=",".join(digests) or None,
        fingerprints={
            key.removeprefix(names.FINGERPRINT_TAG): value
            for key, value in tags.items()
            if key.startswith(names.FINGERPRINT_TAG) and not in_other_artifact
        },
    )
    if names.DESIGN_TAG in tags and not in_other_artifact:
        evidence = replace(evidence, design=Design.parse(tags[names.DESIGN_TAG]), design_basis="recorded")
    return with_parameters(evidence, request.design)


def is_search_run(run: Run) -> bool:
    return "SearchCV" in run.data.tags.get("estimator_name", "") and names.METRICS_TAG not in run.data.tags


def shown_parameters(parameters: dict[str, str]) -> dict[str, str]:
    return {
        key: "***" if _SECRET.search(" ".join(words(key))) else without_credentials(value)
        for key, value in parameters.items()
    }


def _metric_layout(run: Run, runs: Runs, request: Request) -> Layout | None:
    """The most explicit layout that holds a wanted metric. None leaves it to the artifacts."""
    if names.METRICS_TAG in run.data.tags:
        return recorded_steps(run, runs)
    if is_search_run(run):
        return None
    keys = folds_in_keys(run, runs)
    if keys.holds(request):
        return keys
    steps = plain_steps(run, runs, request)
    found = [key for metric in request.metrics for key in steps.candidates(metric, request)]
    if any(map(says_fold, found)):
        return steps
    children = runs_as_folds(runs.children(run), "child", runs)
    if children.holds(request):
        return children
    steps.passed_over += children.passed_over
    if found and not (_logged_tables(run) and not request.steps_are_folds):
        return steps
    if names.PREDICTIONS_TAG in run.data.tags or _table_paths(run, runs):
        return None
    return next((layout for layout in (steps, keys, children) if layout.keys), None)


def _logged_tables(run: Run) -> list[str]:
    logged = json.loads(run.data.tags.get(names.TABLES_TAG, "[]"))
    return [item["path"] for item in logged if _is_table(item["path"])]


def _is_table(path: str) -> bool:
    file = PurePosixPath(path)
    return file.suffix.lower() in _TABLE_SUFFIXES and bool(_TABLE_WORDS.intersection(words(file.stem)))


def _table_paths(run: Run, runs: Runs) -> list[str]:
    top = runs.artifact_paths(run)
    inner = [path for folder, is_folder in top.items() if is_folder for path in runs.artifact_paths(run, folder)]
    tables = [*filter(_is_table, [*top, *inner]), *_logged_tables(run)]
    folders = [
        PurePosixPath(path).parent.name if split_name(PurePosixPath(path).stem)[0].fold is not None else ""
        for path in tables
    ]
    return list(
        dict.fromkeys(folder or path for folder, path in zip(folders, tables, strict=True))
    )  # per-fold files are one table


def table_artifact(run: Run, runs: Runs, request: Request) -> str:
    paths = _table_paths(run, runs)
    if RESULTS_FILE in paths or len(paths) == 1:
        return RESULTS_FILE if RESULTS_FILE in paths else paths[0]
    if paths:
        sources = listing(f"runs:/{run.info.run_id}/{path}" for path in paths)
        raise InputError(f"{name_of(run)} has several tables that could hold its folds. Give one of: {sources}.")
    _refuse_single_value(run, runs, request)
    training_only = run.data.metrics and all("training" in words(key) for key in run.data.metrics)
    raise InputError(
        f"{name_of(run)} has no per-fold {request.metrics[0].name}. It has: {listing(run.data.metrics, 30)}. "
        + ("Those are scores on the training rows. " if training_only else "")
        + "Log each fold's validation score with comparator.log_folds, or point to a table with "
        f"runs:/{run.info.run_id}/PATH."
    )


def _refuse_single_value(run: Run, runs: Runs, request: Request) -> None:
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
