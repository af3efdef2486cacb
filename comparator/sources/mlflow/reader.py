"""Evidence from an MLflow run, whichever way it logged its folds."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from comparator import names
from comparator.errors import InputError
from comparator.evidence.side import Evidence, Side
from comparator.options import Options
from comparator.sources.layout import read_layout, sought
from comparator.sources.mlflow.evaluations import evaluation_table, has_evaluation_table
from comparator.sources.mlflow.family import seeds_of, shared_parameters
from comparator.sources.mlflow.latest import runs_as_folds
from comparator.sources.mlflow.layouts import metric_layout, refuse_single_value, table_artifact, table_paths
from comparator.sources.mlflow.parameters import with_parameters
from comparator.sources.mlflow.runs import Runs, check_usable, has_steps, name_of
from comparator.sources.mlflow.seeds import finished_seeds, lost_seeds, seeds_table
from comparator.sources.mlflow.steps import MaybeEpochs, single_numbers
from comparator.sources.records import Recorded
from comparator.sources.tables.layouts import load_table, read_table
from comparator.text import counted, listing

if TYPE_CHECKING:
    from mlflow.entities import Run


def recorded_in(run: Run) -> Recorded:
    return Recorded.of(run.data.tags, run.data.params, name_of(run))


def side_of(run: Run, artifact: str | None = None, pick: str | None = None) -> Side:
    place = f"runs:/{run.info.run_id}/{artifact}" if artifact else run.info.run_id
    suffix = f"#{pick}" if pick else ""
    return in_run(Side(name_of(run) + suffix, place + suffix), run)


def in_run(side: Side, run: Run) -> Side:
    return replace(side, run_id=run.info.run_id, experiment_id=run.info.experiment_id)


def read_run(run: Run, side: Side, artifact: str | None, pick: str | None, runs: Runs, options: Options) -> Evidence:
    check_usable(run)
    recorded = recorded_in(run)
    if artifact or pick or is_search_run(run):
        evidence = _read_artifact(run, artifact or table_artifact(run, runs, options), side, pick, runs, options)
    else:
        evidence = _read_logged(run, recorded, replace(side, loss=recorded.loss), runs, options)
    # What our helpers recorded describes the folds that they logged, and no other file in the run.
    return with_run_facts(evidence, run, Recorded() if artifact else recorded, runs, options)


def _read_logged(run: Run, recorded: Recorded, side: Side, runs: Runs, options: Options) -> Evidence:
    own = recorded.predictions
    is_evaluation = has_evaluation_table(run) and not (own or recorded.keys)
    stepped = has_steps(run)
    holds_its_own = own or recorded.keys or is_evaluation or stepped
    if not holds_its_own and (of_seeds := _read_seeds(runs.children(run), side, runs, options)):
        return of_seeds
    layout = None if is_evaluation and not stepped else metric_layout(run, recorded, runs, options)
    try:
        scores = read_layout(layout, side, options) if layout else None
    except MaybeEpochs:
        if not (own or is_evaluation or table_paths(run, runs, scores_only=True)):
            raise
        scores = None
    if is_evaluation and not (scores and scores.logged):
        table = evaluation_table(run, runs, options)
        return read_table(table, replace(side, layout=f"in {table.name}"), None, options, {})
    if scores is None:
        return _read_artifact(run, own or table_artifact(run, runs, options), side, None, runs, options)
    if own:
        rows = _read_artifact(run, own, side, None, runs, options)
        both = replace(scores.side, layout=f"{scores.side.layout}, and {rows.side.layout}")
        return replace(scores, side=both, predictions=rows.predictions, columns=rows.columns)
    if not (scores.logged_as(sought(options)[0]) or (recorded.keys and not options.metrics)):
        refuse_single_value(run, runs, options)
    return scores


def _read_seeds(members: list[Run], side: Side, runs: Runs, options: Options) -> Evidence | None:
    """None unless they are seeds, each with its own predictions or per-example scores."""
    seeds = seeds_of(members)
    done = finished_seeds(members, seeds)
    paths = {run.info.run_id: table_paths(run, runs) for run in done if names.PREDICTIONS_TAG not in run.data.tags}
    table = seeds_table(done, paths, runs, options)
    if table is None:
        return None
    recorded, where = recorded_in(done[0]), f"in {counted(len(done), 'run')}, one a seed"
    evidence = read_table(table, replace(side, layout=where, loss=recorded.loss), None, options, {})
    lost = (replace(found, message=f"{side.name}: {found.message}") for found in lost_seeds(members, seeds))
    return replace(evidence, parameters=shared_parameters(done), findings=(*evidence.findings, *lost))


def _read_artifact(run: Run, path: str, side: Side, pick: str | None, runs: Runs, options: Options) -> Evidence:
    with runs.download(run, path) as local:
        table = load_table(local, path, options)
    if table.metadata and (claim := recorded_in(run).design):
        options = replace(options, design=claim.design)
    return read_table(table, replace(side, layout=f"in {path}"), pick, options, run.data.params)


def read_siblings(condition: str, side: Side, runs: Runs, options: Options) -> Evidence:
    members = runs.search(condition)
    side = replace(side, experiment_id=members[0].info.experiment_id) if members else side
    if of_seeds := _read_seeds(members, side, runs, options):
        return of_seeds
    layout = runs_as_folds(members, "sibling", runs)
    if not layout.keys:
        raise InputError(
            f'The filter "{condition}" finds no finished runs that each hold a fold or a seed (it matches: '
            f"{listing(map(name_of, members))}). Check it in the UI; each run needs a fold or seed tag or "
            "parameter, and seeds the same other parameters."
        )
    evidence = read_layout(layout, side, options)
    return with_parameters(evidence, options.design)


def with_run_facts(evidence: Evidence, run: Run, recorded: Recorded, runs: Runs, options: Options) -> Evidence:
    digests = sorted({each.dataset.digest for each in run.inputs.dataset_inputs}) if run.inputs else []
    evidence = replace(
        evidence,
        numbers=single_numbers(run, runs, options),
        chosen=recorded.chosen,
        tracked=recorded.tracked,
        scorers=recorded.scorers,
        weighting=recorded.weighting,
        task=recorded.task if recorded.task.kinds else evidence.task,
        design=recorded.design or evidence.design,
        same_splits=recorded.same_splits,
        fingerprints=recorded.fingerprints,
        dataset=",".join(digests) or None,
        parameters={**run.data.params, **evidence.parameters},
    )
    return with_parameters(evidence, options.design)


def is_search_run(run: Run) -> bool:
    return "SearchCV" in run.data.tags.get("estimator_name", "") and names.METRICS_TAG not in run.data.tags
