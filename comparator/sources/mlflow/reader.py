"""Evidence from an MLflow run, whichever way it logged its folds."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from comparator import names
from comparator.errors import InputError
from comparator.evidence.side import Evidence, Side
from comparator.options import Options
from comparator.sources.layout import sought
from comparator.sources.layout_scores import read_layout
from comparator.sources.mlflow.artifacts import artifact_table
from comparator.sources.mlflow.evaluations import evaluation_table, has_evaluation_table
from comparator.sources.mlflow.facts import runs_where
from comparator.sources.mlflow.family import seeds_of, shared_parameters
from comparator.sources.mlflow.latest import last_values
from comparator.sources.mlflow.layouts import likeliest_table, metric_layout, refuse_single_value, table_paths
from comparator.sources.mlflow.run_state import check_usable, has_steps
from comparator.sources.mlflow.seeds import finished_seeds, lost_seeds, seeds_table
from comparator.sources.mlflow.steps import MaybeEpochs, single_numbers
from comparator.sources.parameters import with_parameters
from comparator.sources.records import Recorded
from comparator.sources.tables.reading import read_table
from comparator.store.runs import Runs, name_of
from comparator.text import counted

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
    recorded, asked = recorded_in(run), options.where
    options = runs_where([run], options)[1]
    of_the_run = {name: held for name, held in asked.items() if name not in options.where}
    if artifact or pick or is_search_run(run):
        evidence = _read_artifact(run, artifact or likeliest_table(run, runs, options), side, pick, runs, options)
    elif options.where or (options.across and not options.within_a_data_set):
        evidence = _read_rows(run, recorded, replace(side, loss=recorded.loss), runs, options)
    else:
        evidence = _read_logged(run, recorded, replace(side, loss=recorded.loss), runs, options)
    if of_the_run:
        evidence = replace(evidence, side=replace(evidence.side, where=of_the_run | evidence.side.where))
    # What our helpers recorded describes the folds that they logged, and no other file in the run.
    return with_run_facts(evidence, run, Recorded() if artifact else recorded, runs, options)


def _read_rows(run: Run, recorded: Recorded, side: Side, runs: Runs, options: Options) -> Evidence:
    """Logged scores are of all the rows, so only a table can give those of some."""
    if has_evaluation_table(run) and not recorded.predictions:
        return _read_evaluation(run, side, runs, options)
    if recorded.predictions or table_paths(run, runs):
        return _read_artifact(
            run, recorded.predictions or likeliest_table(run, runs, options), side, None, runs, options
        )
    if of_seeds := read_seeds(runs.children(run), side, runs, options):
        return of_seeds
    raise InputError(
        f"{name_of(run)} has no table with a column '{options.choosing[0]}', nor runs with such a parameter or tag. "
        "Log its predictions with that column in slices=, or give its runs as a search: source."
    )


def _read_logged(run: Run, recorded: Recorded, side: Side, runs: Runs, options: Options) -> Evidence:
    own = recorded.predictions
    is_evaluation = has_evaluation_table(run) and not (own or recorded.keys)
    stepped = has_steps(run)
    holds_its_own = own or recorded.keys or is_evaluation or stepped
    if not holds_its_own and (of_seeds := read_seeds(runs.children(run), side, runs, options)):
        return of_seeds
    layout = None if is_evaluation and not stepped else metric_layout(run, recorded, runs, options)
    try:
        scores = read_layout(layout, side, options) if layout else None
    except MaybeEpochs:
        has_a_table = own or is_evaluation or table_paths(run, runs, scores_only=True)
        if options.across and not has_a_table:
            return read_layout(last_values(run, runs), side, options)
        if not has_a_table:
            raise
        scores = None
    if is_evaluation and not (scores and scores.logged):
        return _read_evaluation(run, side, runs, options)
    if scores is None:
        return _read_artifact(run, own or likeliest_table(run, runs, options), side, None, runs, options)
    if own:
        rows = _read_artifact(run, own, side, None, runs, options)
        both = replace(scores.side, layout=f"{scores.side.layout}, and {rows.side.layout}")
        return replace(scores, side=both, predictions=rows.predictions, columns=rows.columns)
    if not (scores.logged_as(sought(options)[0]) or options.across or (recorded.keys and not options.metrics)):
        refuse_single_value(run, runs, options)
    return scores


def read_seeds(members: list[Run], side: Side, runs: Runs, options: Options) -> Evidence | None:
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


def _read_evaluation(run: Run, side: Side, runs: Runs, options: Options) -> Evidence:
    table = evaluation_table(run, runs, options)
    return read_table(table, replace(side, layout=f"in {table.name}"), None, options, {})


def _read_artifact(run: Run, path: str, side: Side, pick: str | None, runs: Runs, options: Options) -> Evidence:
    table = artifact_table(run, path, runs, options)
    if table.metadata and (claim := recorded_in(run).design):
        options = replace(options, design=claim.design)
    return read_table(table, replace(side, layout=f"in {path}"), pick, options, run.data.params)


def with_run_facts(evidence: Evidence, run: Run, recorded: Recorded, runs: Runs, options: Options) -> Evidence:
    digests = sorted({each.dataset.digest for each in run.inputs.dataset_inputs}) if run.inputs else []
    evidence = replace(
        evidence,
        numbers=single_numbers(run, runs, options),
        chosen=recorded.chosen or evidence.chosen,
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
    """Autologging keeps no table of a halving search, so that run is read as any other."""
    estimator = run.data.tags.get("estimator_name", "")
    return "SearchCV" in estimator and "Halving" not in estimator and names.METRICS_TAG not in run.data.tags
