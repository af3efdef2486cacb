"""Find where a run keeps its folds, or say why it seems to have none."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from comparator.errors import InputError
from comparator.metrics.metric import Metric
from comparator.metrics.names import TRAINING, built_in, words
from comparator.options import Options
from comparator.sources.fold_names import any_fold, role_of, says_fold
from comparator.sources.layout import Layout, keys_that_could_be, sought
from comparator.sources.mlflow.autolog import metric_calls
from comparator.sources.mlflow.evaluations import refuse_aggregates
from comparator.sources.mlflow.latest import folds_in_keys, last_values, runs_as_folds
from comparator.sources.mlflow.run_state import logged_tables
from comparator.sources.mlflow.steps import plain_steps, recorded_steps
from comparator.sources.records import Recorded
from comparator.sources.tables.reading import SUFFIXES
from comparator.sources.tables.search import RESULTS_FILE
from comparator.store.runs import Runs, name_of
from comparator.text import listing

if TYPE_CHECKING:
    from mlflow.entities import Run

_SCORE_WORDS = {"fold", "folds", "kfold", "cv", "scores"}
_PREDICTION_WORDS = {"oof", "predictions", "preds"}
_LOG_NOTHING = "Autologging records nothing of xgboost.cv or lightgbm.cv. "
_SUFFIXES = set(SUFFIXES) - {".txt"}  # which in a run is mostly a log


@dataclass(frozen=True)
class _Looked:
    """A run's layouts, each made only when it is first looked at, since children cost a request."""

    run: Run
    runs: Runs
    options: Options

    @cached_property
    def keys(self) -> Layout:
        return folds_in_keys(self.run, self.runs)

    @cached_property
    def steps(self) -> Layout:
        return plain_steps(self.run, self.runs, self.options)

    @cached_property
    def calls(self) -> Layout:
        return metric_calls(self.run, self.runs, self.options)

    @cached_property
    def children(self) -> Layout:
        return runs_as_folds(self.runs.children(self.run), "child", self.runs)


def _fold_in_the_key(run: _Looked, metric: Metric) -> Layout | None:
    return run.keys if run.keys.candidates(metric, run.options) else None


def _steps_named_as_folds(run: _Looked, metric: Metric) -> Layout | None:
    return run.steps if any(map(says_fold, run.steps.candidates(metric, run.options))) else None


def _child_runs(run: _Looked, metric: Metric) -> Layout | None:
    return run.children if run.children.candidates(metric, run.options) else None


def _plain_steps(run: _Looked, metric: Metric) -> Layout | None:
    if not run.steps.candidates(metric, run.options):
        return None
    run.steps.passed_over += run.children.passed_over
    return run.steps


def _autologged_calls(run: _Looked, metric: Metric) -> Layout | None:
    return run.calls if run.calls.candidates(metric, run.options) else None


_MOST_EXPLICIT_FIRST = (_fold_in_the_key, _steps_named_as_folds, _child_runs, _plain_steps, _autologged_calls)


def metric_layout(run: Run, recorded: Recorded, runs: Runs, options: Options) -> Layout | None:
    """The first layout that holds the deciding metric. None leaves it to the artifacts."""
    if recorded.keys:
        return recorded_steps(run, recorded, runs)
    looked = _Looked(run, runs, options)

    def holding(metric: Metric) -> Layout | None:
        return next(filter(None, (find(looked, metric) for find in _MOST_EXPLICIT_FIRST)), None)

    for metric in sought(options):
        if layout := holding(metric):
            return layout
        if recorded.predictions or table_paths(run, runs, scores_only=True):
            return None
    if table_paths(run, runs):
        return None
    layouts = [layout for layout in (looked.steps, looked.keys, looked.children, looked.calls) if layout.keys]
    keys = () if options.metrics else (layout.scorers.get(key, key) for layout in layouts for key in layout.keys)
    if layout := next(filter(None, map(holding, filter(None, map(built_in, keys)))), None):
        return layout
    return last_values(run, runs) if options.across and run.data.metrics else next(iter(layouts), None)


def table_paths(run: Run, runs: Runs, *, scores_only: bool = False) -> list[str]:
    """The artifacts whose names suggest folds or predictions. Per-fold files count as one, with a `*`."""
    found = []
    for path in map(PurePosixPath, [*runs.artifact_files(run), *logged_tables(run)]):
        parts = set(words(path.stem))
        telling = parts & _SCORE_WORDS or (parts & _PREDICTION_WORDS and not scores_only)
        if telling and path.suffix.lower() in _SUFFIXES and not parts & TRAINING:
            found.append(any_fold(str(path)))
    return list(dict.fromkeys(found))


def likeliest_table(run: Run, runs: Runs, options: Options) -> str:
    paths = table_paths(run, runs, scores_only=True) or table_paths(run, runs)
    if RESULTS_FILE in paths or len(paths) == 1:
        return RESULTS_FILE if RESULTS_FILE in paths else paths[0]
    if paths:
        sources = listing(f"runs:/{run.info.run_id}/{path}" for path in paths)
        raise InputError(f"{name_of(run)} has several tables that could hold its folds. Give one of: {sources}.")
    refuse_aggregates(run)
    refuse_single_value(run, runs, options)
    training_only = run.data.metrics and all("training" in words(key) for key in run.data.metrics)
    children = runs.children(run)
    raise InputError(
        f"{name_of(run)} has no per-fold {sought(options)[0].name}. It has: {listing(run.data.metrics, 30)}. "
        + ("Those are scores on the training rows. " if training_only else "")
        + (_LOG_NOTHING if not run.data.metrics and not children else "")
        + (
            "Autologging keeps no folds of a halving search. "
            if "Halving" in run.data.tags.get("estimator_name", "")
            else ""
        )
        + (f"Its children ({listing(map(name_of, children), 5)}) are not scored folds. " if children else "")
        + ("If they are trials, give one of them; comparator rank finds the best. " if len(children) > 1 else "")
        + "Log each fold's validation score with comparator.log_folds, or point to a table with "
        f"runs:/{run.info.run_id}/PATH."
    )


def refuse_single_value(run: Run, runs: Runs, options: Options) -> None:
    """Say why the deciding metric is of no use, where the run has it but not by fold."""
    for key in keys_that_could_be(sought(options)[0], list(run.data.metrics), {}):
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
            "Log each fold's score with step=fold or, on one test set, its predictions or several seeds. "
            "A gate can bound one value, with --at-least or --at-most."
        )
