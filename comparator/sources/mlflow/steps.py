"""Runs in which the step is the fold, told apart from those in which it is the epoch."""

from __future__ import annotations

from math import isclose
from typing import TYPE_CHECKING

from comparator.errors import InputError
from comparator.evidence.claims import MOST_GUESSED
from comparator.evidence.fold_scores import Fold
from comparator.metrics.names import TRAINING, VALIDATION, stem, words
from comparator.options import Options
from comparator.sources.fold_names import role_of, says_fold, squash
from comparator.sources.layout import Layout, Scores
from comparator.sources.mlflow.run_state import last_steps
from comparator.sources.parameters import lookup, score_count
from comparator.sources.records import Recorded
from comparator.store.runs import Point, Runs, name_of

if TYPE_CHECKING:
    from mlflow.entities import Run

DESCRIPTION = "step is the fold"
_VOUCH = "If every step is a fold, add --steps-are-folds"


class MaybeEpochs(InputError):
    """The steps cannot be trusted to be folds."""


def recorded_steps(run: Run, recorded: Recorded, runs: Runs) -> Layout:
    """What `log_folds` wrote."""
    keys = list(recorded.keys)

    def load(chosen: list[str]) -> dict[str, Scores]:
        return {key: _as_folds(runs.history(run, key)) for key in chosen}

    layout = Layout("fold scores", keys, load, recorded=recorded)
    layout.passed_over += [f"{key}: not logged by fold." for key in run.data.metrics if key not in keys]
    return layout


def plain_steps(run: Run, runs: Runs, options: Options) -> Layout:
    single = {squash(name) for name in single_numbers(run, runs, options)}
    stepped = [key for key, step in last_steps(run).items() if step > 0 and squash(key) not in single]
    marked = {stem(key) for key in stepped if says_fold(key)}
    keys = [key for key in stepped if says_fold(key) or stem(key) not in marked]

    def load(chosen: list[str]) -> dict[str, Scores]:
        loaded = {}
        for key in chosen:
            points = _without_mean(run, key, runs.history(run, key), options, layout)
            check_not_epochs(run, key, len({point.step for point in points}), options)
            loaded[key] = _as_folds(points)
        return loaded

    layout = Layout(DESCRIPTION, keys, load)
    layout.passed_over += [f"{key}: not logged by fold." for key in run.data.metrics if key not in keys]
    return layout


def single_numbers(run: Run, runs: Runs, options: Options) -> dict[str, float]:
    """What has a floor or ceiling, and was logged once."""
    keys = {squash(key): key for key in run.data.metrics}
    numbers = {}
    for metric in options.bounded:
        key = metric.name if metric.name in run.data.metrics else keys.get(squash(metric.name))
        if key and len(runs.history(run, key)) == 1:
            numbers[metric.name] = run.data.metrics[key]
    return numbers


def _as_folds(points: list[Point]) -> Scores:
    return [(Fold(point.step), point.value) for point in points]


def _expected_count(run: Run, options: Options) -> int | None:
    design = options.design
    return design.count if design and design.count else score_count(run.data.params)


def check_not_epochs(run: Run, key: str, count: int, options: Options) -> None:
    epochs = lookup(run.data.params, "epochs")
    is_training_length = str(count) in (*epochs, *lookup(run.data.params, "iterations"))
    # A boosting library's cv gives one score a round, which people log under such keys too.
    may_be_rounds = is_training_length and {"fold", "folds", "kfold"}.isdisjoint(words(key))
    if options.steps_are_folds or count < 2 or (says_fold(key) and not may_be_rounds):
        return
    keys = [set(words(other)) for other in run.data.metrics]
    own_folds = [value for name, value in (run.data.tags | run.data.params).items() if role_of(name) == "fold"]
    clear_sign = (
        is_training_length
        or any({"epoch", "lr"} & k or {"learning", "rate"} <= k for k in keys)
        or any(value.isdigit() and value != str(count) for value in own_folds)  # the run is itself one fold
    )
    some_sign = bool(epochs) or any(TRAINING & k for k in keys)
    plain = not VALIDATION.intersection(words(key)) and "best" not in squash(key)
    if not clear_sign and count == _expected_count(run, options):
        return
    if not (clear_sign or some_sign) and (options.design or (plain and count <= MOST_GUESSED)):
        return
    design = " and state --design (kfold, or RxK for repeats)" if count > MOST_GUESSED else ""
    raise MaybeEpochs(
        f"The {count} steps of {key} in {name_of(run)} may be epochs, not folds. {_VOUCH}{design}. "
        "If they are epochs, log one score a fold."
    )


def _without_mean(run: Run, key: str, points: list[Point], options: Options, layout: Layout) -> list[Point]:
    """Leave out a mean that was logged under the folds' own key, with no step or after the last."""
    points = sorted(points)
    steps = [point.step for point in points]
    expected = _expected_count(run, options)
    if len(points) < 3 or expected == len(points) == len(set(steps)):
        return points
    doubled = steps.count(0) > 1
    suspects = [point for point in points if point.step == 0] + ([] if doubled else points[-1:])
    for suspect in sorted(suspects, key=lambda point: -point.timestamp):
        rest = [point for point in points if point is not suspect]
        values, times = [point.value for point in rest], [point.timestamp for point in rest]
        mean = sum(values) / len(values)
        # Round numbers can equal a mean by chance, so they need a second sign.
        exact = isclose(suspect.value, mean, rel_tol=1e-7) and not isclose(min(values), max(values))
        near = exact or any(suspect.value == round(mean, digits) for digits in (3, 4, 5, 6))
        afterwards = suspect.step == 0 and not doubled and times == sorted(times) and suspect.timestamp > times[-1]
        surplus = expected == len(rest)
        if (
            (near and (doubled or afterwards or surplus))
            or (exact and suspect.value != round(suspect.value, 6))
            or (afterwards and surplus)
        ):
            layout.drop(f"the extra {key} of {suspect.value:g} at step {suspect.step} is a summary, not a fold.")
            return rest
        one_over = near and suspect is points[-1] and len(rest) % 5 == 0 and len(set(values)) > 1
        if (afterwards or one_over) and not options.steps_are_folds:
            raise InputError(
                f"Step {suspect.step} of {key} in {name_of(run)} looks like a summary of the others. "
                f"If it is one, state --design 1x{len(rest)}. {_VOUCH}."
            )
    return points
