"""Why a side has no such metric, and what to ask for instead."""

from collections.abc import Iterable

from comparator.errors import InputError
from comparator.evidence.forms import Forms
from comparator.evidence.guesses import Reading
from comparator.evidence.scored import Scored
from comparator.evidence.task import Task
from comparator.metrics.catalogue import AT_A_LEVEL, BY_TASK, LOSS, METRICS
from comparator.metrics.directions import is_cost, is_measure, says_its_direction, usual_direction
from comparator.metrics.metric import Metric
from comparator.metrics.names import TRAINING, is_metric, stem, words
from comparator.text import listing

_OF_A_RULE = "Log it, or correct the rule that speaks of it."
_NEEDS = {
    "label": "labels, or --thresholds at which to cut the scores",
    "score": "predictions on the scale of the truth",
    "probabilities": "probabilities, as a proba_<label> column for each class",
    "ranking": "probabilities or, for two classes, a score",
}

_SPREADS = {"std", "sd", "stdev", "se", "sem", "var", "count", "min", "max"}


def missing(side: Scored, metric: Metric, ruled: bool = False) -> InputError:
    if len(alike := [key for key in side.evidence.available if stem(key) == stem(metric.name)]) > 1:
        named = (f"{Reading('metric', metric.name)} {Reading('column', f'{metric.name}={key}')}" for key in alike[:4])
        return InputError(
            f"In {side.name}, {metric.name} could be any of {listing(alike)}. Choose with {' or '.join(named)}."
        )
    if side.forms is None:
        return InputError(
            f"{side.name} has no per-fold {metric.name}. It has: {listing(side.evidence.available, 30)}. "
            + (_OF_A_RULE if ruled else to_choose(side.evidence.available))
        )
    if side.forms.gives(metric):
        return InputError(
            f"The predictions of {side.name} give no {metric.name} by fold to compare with the other side's scores. "
            "Add their fold column, or log predictions for both."
        )
    return cannot_give(side.forms, metric, ruled)


def to_choose(keys: Iterable[str]) -> str:
    """Advice that names the likeliest metric among a source's keys."""
    held_out = [key for key in keys if TRAINING.isdisjoint(words(key)) and not is_cost(key)]
    held_out = [key for key in held_out if _SPREADS.isdisjoint(words(key))]
    if known := next(filter(is_metric, held_out), None):
        return f"Choose a metric that every side has, as {Reading('metric', known)}."
    key = next(filter(is_measure, held_out), held_out[-1] if held_out else None)
    if key is None:
        return "Log a score for each fold."
    if says_its_direction(key) and (direction := usual_direction(key)) is not None:
        return f"Choose a metric that every side has, as {Reading('metric', str(Metric(key, direction)))}."
    higher, lower = (Reading("metric", f"{key}:{direction}") for direction in ("max", "min"))
    return f"Choose one and say which way is better, as {higher} if it is higher, or {lower}."


def cannot_give(forms: Forms, metric: Metric, ruled: bool = False) -> InputError:
    name, remedy = metric.name, _OF_A_RULE if ruled else _another(forms)
    if forms.task.kind not in metric.tasks:
        return InputError(_unsuited(metric, forms.task))
    if metric.of_series and forms.read.time is None:
        return InputError(f"{name} needs each row's time. Add a time column, or name it with --column time=NAME.")
    if metric.standard_name in AT_A_LEVEL:
        return InputError(f"{name} needs its level. Write it as {metric.standard_name}_0.9.")
    if metric.standard_name != LOSS.name and metric.formula is None:
        given = listing((each.name for each in METRICS.values() if forms.gives(each)), 50)
        return InputError(
            f"{forms.name} did not log {name} by fold, and it is not a built-in metric. Its predictions give: {given}. "
            f"Name your own function as --metric FILE.py:FUNCTION:max. A gate can also bound a number that was "
            f"logged once, as --at-most {name}=X. {remedy}"
        )
    needs = _NEEDS["probabilities" if metric.formula is None else metric.needs]
    return InputError(f"The predictions of {forms.name} give no {name}: they need {needs}. {remedy}")


def _another(forms: Forms) -> str:
    given = next(filter(forms.gives, (*BY_TASK[forms.task.kind], *METRICS.values())), None)
    return f"Or choose another metric, as {Reading('metric', given.name)}." if given else "Add that."


def _unsuited(metric: Metric, task: Task) -> str:
    name, labels = metric.name, listing(task.scale.labels)
    if task.kind == "regression":
        return (
            f"{name} needs classes, and this is a regression. Use --metric rmse; for grades such as 1.5, give --labels."
        )
    if metric.tasks == ("binary",):
        averaged = f"macro_{metric.standard_name}"
        advice = f"{averaged} or weighted_{metric.standard_name}" if averaged in METRICS else "average_precision"
        return f"{name} speaks of one of two classes, and there are {len(task.scale)}. Use --metric {advice}."
    other = "kappa_unweighted" if metric.needs == "label" else "log_loss"
    return (
        f"{name} needs classes that have an order, and {labels} are read as unordered. Give their order from "
        f"lowest to highest, as --labels LOWEST,...,HIGHEST, or use --metric {other}."
    )
