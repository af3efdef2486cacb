"""A model's own scores: those of its run, those linked to it there, or those of a run that evaluated it."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from comparator import names
from comparator.errors import InputError, LacksEvidence
from comparator.evidence.findings import finding
from comparator.evidence.fold_scores import Fold
from comparator.evidence.side import Evidence, Side
from comparator.options import Options
from comparator.sources.layout import Layout, Scores
from comparator.sources.layout_scores import read_layout
from comparator.sources.mlflow.evaluations import has_evaluation_table, refuse_aggregates
from comparator.sources.mlflow.models import Model, logged_ids
from comparator.sources.mlflow.reader import in_run, read_run, recorded_in, with_run_facts
from comparator.sources.mlflow.run_state import check_usable, why_unusable
from comparator.sources.mlflow.steps import check_not_epochs
from comparator.sources.records import Recorded
from comparator.store.runs import Runs, name_of

if TYPE_CHECKING:
    from mlflow.entities import Run


def read_model(model: Model, runs: Runs, options: Options) -> Evidence:
    """From the run that made it or, failing that, from the latest run that evaluated it."""
    try:
        if model.run is None:
            raise InputError(f"{model.side.name} is linked to no run that holds scores. Score it with --data.")
        return _read_from_its_run(model, model.run, in_run(model.side, model.run), runs, options)
    except InputError:
        evaluations = _evaluations(model, runs)
        if not evaluations or (model.run and why_unusable(model.run)):
            raise
    latest = evaluations[-1]
    if not has_evaluation_table(latest):
        refuse_aggregates(latest)
    evidence = read_run(latest, in_run(model.side, latest), None, None, runs, options)
    message = f"{model.side.name} was evaluated in {len(evaluations)} runs. The latest, {name_of(latest)}, is used."
    several = [finding("passed-over", message, "To use another, give that run.")] if len(evaluations) > 1 else []
    return replace(evidence, findings=(*evidence.findings, *several))


def _evaluations(model: Model, runs: Runs) -> list[Run]:
    """The oldest first. Those that kept only totals count only where there are no others."""
    logged = model.logged(runs)
    found = map(runs.store.get_run, {point.run_id for point in (logged and logged.metrics) or () if point.run_id})
    usable = [run for run in found if run and not why_unusable(run)]
    with_rows = [run for run in usable if has_evaluation_table(run)]
    chosen = with_rows or [run for run in usable if names.EVALUATED_TAG in run.data.tags]
    return sorted(chosen, key=lambda run: run.info.start_time)


def _read_from_its_run(model: Model, run: Run, side: Side, runs: Runs, options: Options) -> Evidence:
    in_mlflow_2 = {each["artifact_path"] for each in json.loads(run.data.tags.get(names.MODELS_TAG, "[]"))}
    count, recorded = max(len(logged_ids(run)), len(in_mlflow_2)), recorded_in(run)
    is_track_cvs = recorded.tracked and model.origin.endswith(f"/{names.MODEL_FOLDER}")
    if count < 2 or is_track_cvs:
        return read_run(run, side, None, None, runs, options)

    check_usable(run)
    logged = model.logged(runs)
    layout = _linked_scores(logged, run, options) if logged else None
    if options.choosing:
        raise InputError(f"{side.name} has only fold scores, so its rows cannot be chosen. Score it with --data.")
    if layout and layout.keys:
        evidence = with_run_facts(read_layout(layout, side, options), run, _of_the_splits(recorded), runs, options)
        own = {point.key for point in logged.metrics}
        return replace(evidence, numbers={name: value for name, value in evidence.numbers.items() if name in own})
    message = f"The run of {side.name} logged {count} models, and no fold scores are linked to this one."
    if "scores-of-run" not in options.accept:
        raise LacksEvidence(
            f"{message} Log them with model_id=, or score it with --data. If the run's scores are this model's, "
            "give --accept scores-of-run."
        )
    evidence = read_run(run, side, None, None, runs, options)
    return replace(evidence, findings=(*evidence.findings, finding("scores-of-run", message)))


def _of_the_splits(recorded: Recorded) -> Recorded:
    return Recorded(design=recorded.design, same_splits=recorded.same_splits, fingerprints=recorded.fingerprints)


def _linked_scores(model: Any, run: Run, options: Options) -> Layout:
    points: dict[str, Scores] = defaultdict(list)
    linked = [point for point in model.metrics or () if point.run_id == run.info.run_id]
    own = {(point.key, point.step) for point in linked if point.timestamp >= model.creation_timestamp}
    for point in linked:
        is_inherited = point.timestamp < model.creation_timestamp and (point.key, point.step) in own
        if not is_inherited:
            points[point.key].append((Fold(point.step), point.value))

    def load(chosen: list[str]) -> dict[str, Scores]:
        for key in chosen:
            check_not_epochs(run, key, len({place for place, _ in points[key]}), options)
        return {key: points[key] for key in chosen}

    # Logging a model links the run's earlier step-0 scores to it, even a sibling's, so one step alone is no evidence.
    keys = [key for key, scores in points.items() if len({place for place, _ in scores}) > 1]
    return Layout(f"step is the fold, linked to {model.model_id}", keys, load, origin=(model.model_id,))
