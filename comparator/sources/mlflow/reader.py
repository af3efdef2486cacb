"""Evidence from an MLflow run, whichever way it logged its folds."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from comparator import names
from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.evidence.side import Evidence, Side
from comparator.metrics.names import words
from comparator.sources.layout import read_layout
from comparator.sources.mlflow.latest import runs_as_folds
from comparator.sources.mlflow.layouts import metric_layout, refuse_single_value, table_artifact, table_paths
from comparator.sources.mlflow.parameters import with_parameters
from comparator.sources.mlflow.runs import Runs, check_usable, name_of
from comparator.sources.mlflow.steps import MaybeEpochs
from comparator.sources.request import Request
from comparator.sources.tables import layouts as tables
from comparator.text import listing, without_credentials

if TYPE_CHECKING:
    from mlflow.entities import Run

_SECRET = re.compile(r"\b(password|passwd|pwd|secret|token|credentials?|auth|authorization|(api|access) ?key)$")


def read_run(run: Run, side: Side, artifact: str | None, pick: str | None, runs: Runs, request: Request) -> Evidence:
    check_usable(run)
    tags = run.data.tags
    if tags.get(names.FORMAT_TAG, "1") != str(names.FORMAT_VERSION):
        raise InputError(f"{side.name} was logged by a newer comparator. Upgrade comparator to read it.")
    side = replace(side, run_id=run.info.run_id, experiment_id=run.info.experiment_id)
    if artifact or pick or is_search_run(run):
        evidence = _read_artifact(run, artifact or table_artifact(run, runs, request), side, pick, runs, request)
    else:
        evidence = _read_logged(run, replace(side, loss=tags.get(names.LOSS_TAG)), runs, request)
    return with_run_facts(evidence, run, request)


def _read_logged(run: Run, side: Side, runs: Runs, request: Request) -> Evidence:
    own = run.data.tags.get(names.PREDICTIONS_TAG)
    layout = metric_layout(run, runs, request)
    try:
        scores = read_layout(layout, side, request) if layout else None
    except MaybeEpochs:
        if not (own or table_paths(run, runs, scores_only=True)):
            raise
        scores = None
    if scores is None:
        return _read_artifact(run, own or table_artifact(run, runs, request), side, None, runs, request)
    if own:
        rows = _read_artifact(run, own, side, None, runs, request)
        both = replace(scores.side, layout=f"{scores.side.layout}, and {rows.side.layout}")
        return replace(scores, side=both, predictions=rows.predictions, columns=rows.columns)
    if request.metrics[0].name not in scores.scores:
        refuse_single_value(run, runs, request)
    return scores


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
