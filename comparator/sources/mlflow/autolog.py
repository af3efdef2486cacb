"""The scores that scikit-learn's autologging records in a fold loop: a key for each call of a metric."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from comparator.evidence.fold_scores import Fold
from comparator.metrics.names import TRAINING, is_metric, stem, words
from comparator.options import Options
from comparator.sources.layout import Layout, Scores
from comparator.sources.mlflow.steps import MaybeEpochs
from comparator.store.runs import Runs, name_of

if TYPE_CHECKING:
    from mlflow.entities import Run

CALLS_FILE = "metric_info.json"
_FIT_KEY = "training_score"  # logged at each fit
_LATER_CALL = re.compile(r"\w+-[0-9]+_\w+(?:-[0-9]+)?")


class Call(NamedTuple):
    number: int
    rows: str  # the variable that held them, with a suffix for each new value that it had
    key: str


def has_metric_calls(run: Run) -> bool:
    return _FIT_KEY in run.data.metrics and any(map(_LATER_CALL.fullmatch, run.data.metrics))


def metric_calls(run: Run, runs: Runs, options: Options) -> Layout:
    calls, scorers = _calls(run, runs) if has_metric_calls(run) and runs.has_artifact(run, CALLS_FILE) else ({}, {})

    def load(chosen: list[str]) -> dict[str, Scores]:
        for key in chosen:
            _check_are_folds(run, key, calls[key], runs, options)
        return {key: [(Fold(n), run.data.metrics[call.key]) for n, call in enumerate(calls[key])] for key in chosen}

    return Layout("autologged calls of a metric, one a fold", list(calls), load, scorers)


def _calls(run: Run, runs: Runs) -> tuple[dict[str, list[Call]], dict[str, str]]:
    """The calls on held-out rows, in their order, under a name for each kind; and the metric that each kind is."""
    with runs.download(run, CALLS_FILE) as path:
        commands = json.loads(path.read_bytes())
    kinds = defaultdict(list)
    for key, command in commands.items():
        function = command.partition("(")[0].replace(".", "_")
        found = re.fullmatch(rf"{re.escape(function)}(?:-([0-9]+))?_((\w+)(?:-[0-9]+)?)", key)
        if found and key in run.data.metrics and TRAINING.isdisjoint(words(found[3])):
            kinds[_metric(function, command, run), found[3], function].append(Call(int(found[1] or 1), found[2], key))
    variables = {variable for _, variable, _ in kinds}
    calls, scorers = {}, {}
    for (metric, variable, _), own in kinds.items():  # an estimator's own score and a function may give the same
        name = metric if len(variables) == 1 else f"{metric}_{variable}"
        if len(own) > 1:
            calls[name], scorers[name] = sorted(own, key=lambda call: call.number), metric
    return calls, scorers


def _metric(function: str, command: str, run: Run) -> str:
    settings = dict(re.findall(r"(\w+)='?([\w.]+)", command))
    if function == "cohen_kappa_score":
        return {"quadratic": "kappa", "linear": "kappa_linear"}.get(settings.get("weights", ""), "kappa_unweighted")
    if ".score(" in command:  # an estimator's own
        return "accuracy" if "training_accuracy_score" in run.data.metrics else "r2"
    if settings.get("squared") == "False":
        return "rmse"
    averaged = f"{settings.get('average')}_{function}"
    return stem(averaged) if is_metric(averaged) else stem(function) if is_metric(function) else function


def _check_are_folds(run: Run, name: str, calls: list[Call], runs: Runs, options: Options) -> None:
    """A fold has a fit, and rows, of its own. There may be one more fit, on all the rows."""
    fits = len(runs.history(run, _FIT_KEY))
    if not options.steps_are_folds and (fits - len(calls) not in (0, 1) or len({call.rows for call in calls}) < 2):
        raise MaybeEpochs(
            f"{name_of(run)} computed {name} {len(calls)} times in {fits} fits, and those may be of the same rows or "
            "of training rows. Log the folds with comparator.log_folds. "
            "If each call is a fold, add --steps-are-folds."
        )
