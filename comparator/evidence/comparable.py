"""Whether a metric means the same thing on both sides."""

from collections.abc import Iterator, Sequence

from comparator.errors import InputError, LacksEvidence
from comparator.evidence.findings import Finding, finding
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.missing_metric import missing, to_choose
from comparator.evidence.scored import Scored, weighting_of
from comparator.evidence.signs import never_negative
from comparator.evidence.task import Task
from comparator.evidence.units import check_units
from comparator.evidence.wanted import Wanted
from comparator.metrics.catalogue import KAPPA, LOSS
from comparator.metrics.metric import Metric
from comparator.metrics.names import is_metric, stem
from comparator.text import listing


def shared_metrics(
    sides: Sequence[Scored], wanted: Sequence[Wanted], task: Task | None, paired_rows: bool, findings: list[Finding]
) -> list[Metric]:
    """Those of the wanted metrics that every side has."""
    first, last = sides[0], sides[-1]
    shared: list[Metric] = []
    for each in wanted:
        name = each.metric.name
        by_rows = paired_rows and all(name in side.by_rows for side in sides)
        lacking = [] if by_rows else [side for side in sides if name not in side.by_fold]
        lacking.sort(key=lambda side: name in side.by_rows)  # blame first the side that has nothing
        if lacking and not each.required and _may_go_without(sides, lacking[0], name, task):
            if any(name in side.by_fold or name in side.by_rows for side in sides):
                findings.append(finding("metric-one-side", f"{lacking[0].name} has no {name}, so it is not compared."))
            elif each.metric in first.evidence.chosen:
                findings.append(finding("passed-over", f"These rows cannot give {name}, so it is not compared."))
        elif lacking:
            raise missing(lacking[0], lacking[0].metrics[name], each.ruled)
        elif each.metric.standard_name == LOSS.name and first.loss and last.loss and first.loss != last.loss:
            message = f"{first.name}'s loss is {first.loss} and {last.name}'s is {last.loss}"
            if each.required or not shared:
                raise InputError(f"{message}: they cannot be compared. Log the same loss in both runs.")
            findings.append(finding("losses-differ", f"{message}, so loss is not compared."))
        else:
            shared.append(first.metrics[name] if first.loss else last.metrics[name])
    if not shared:
        deciding = wanted[0].metric
        blamed = next((side for side in sides if deciding.name not in side.by_fold), first)
        keys = blamed.evidence.available
        if not (blamed.forms or any(map(is_metric, keys))):
            raise InputError(
                f"{blamed.name} has no metric of a known name, among: {listing(keys, 30)}. {to_choose(keys)}"
            )
        raise missing(blamed, blamed.metrics[deciding.name])
    return shared


def _may_go_without(sides: Sequence[Scored], lacking: Scored, name: str, task: Task | None) -> bool:
    """A model may have no probabilities. But kappa or loss, once one side has it, is owed by the other."""
    if not any(name in side.by_fold or name in side.by_rows for side in sides):
        return True
    return bool(task and task.kind != "ordinal" and (lacking.forms or lacking.evidence.tracked))


def check_logged(sides: Sequence[Scored], metric: Metric, task: Task | None) -> Iterator[Finding]:
    """Fold scores hide what they were computed from, so what is known of that must agree."""
    name = metric.name
    weightings = {_weighting(side, name) for side in sides}
    if len(weightings) > 1:
        of_rows = not any(side.evidence.weighting for side in sides)
        raise InputError(
            f"The {name} scores of {sides[0].name} and {sides[-1].name} do not weigh their rows alike. Log "
            "predictions for both, or use the same sample_weight."
            + (" To leave the weights out, give --column weight=none." if of_rows else "")
        )
    scorers = {side.evidence.scorers[name] for side in sides if name in side.evidence.scorers}
    if len(scorers) > 1:
        raise InputError(f"The two sides made {name} with different scorers: {listing(sorted(scorers))}. Use the same.")
    for side in sides:
        recorded = next((each for each in side.evidence.chosen if each.name == name and side.evidence.tracked), metric)
        if recorded.is_loss != metric.is_loss:
            raise InputError(f"{side.name} recorded {name} as {recorded}, and not as {metric}. Correct the direction.")
        own = side.evidence.task.positive
        if metric.of_positive and side.as_logged(name) and task and own not in (None, task.positive):
            raise InputError(
                f"{side.name} logged {name} of the class {own}, and not of {task.positive}. "
                "Log its predictions, or train both with the same positive=."
            )
    yield from _check_kappa(sides, metric, task)
    yield from _check_signs(sides, metric)
    if any(side.as_logged(name) and not side.evidence.tracked for side in sides):
        _check_computed(sides, metric)
        yield from check_units({side.name: side.by_fold[name].scores.values for side in sides}, metric)


def _check_computed(sides: Sequence[Scored], metric: Metric) -> None:
    """PyCaret writes an AUC of 0 for a model that has no probabilities."""
    for side in sides:
        if metric.standard_name == "auc" and not side.by_fold[metric.name].scores.values.any():
            others = to_choose(key for key in side.evidence.available if stem(key) != "auc")
            raise InputError(f"{side.name}'s {metric.name} is 0 in every fold, so it was not computed. {others}")


def _weighting(side: Scored, name: str) -> str | None:
    if side.forms and not (side.evidence.tracked and side.as_logged(name)):
        own = side.forms.read.weight if side.as_logged(name) or side.rows is None else side.rows.weights
        return weighting_of(own)
    return side.evidence.weighting


def _check_kappa(sides: Sequence[Scored], metric: Metric, task: Task | None) -> Iterator[Finding]:
    logged = {side.name: side.evidence.logged_as(metric) for side in sides if side.as_logged(metric.name)}
    vague = {name: each.vague_key for name, each in logged.items() if each and each.vague_key}
    if not vague or (task and task.kind == "binary"):  # with two classes, every kappa is the same
        return
    owner, key = next(iter(vague.items()))
    if len(vague) < len(sides):
        kind = "quadratic" if metric.standard_name == KAPPA.name else "unweighted"
        raise LacksEvidence(
            f"{owner}'s {key} could be the quadratic kappa or, as in scikit-learn, the unweighted one, and the other "
            f"side's is {kind}. If both are, state --column {metric.name}={key}; if not, log the same in both."
        )
    yield finding("kappa-assumed", f"Both sides' {key} is taken to be one kind of kappa.")


def _check_signs(sides: Sequence[Scored], metric: Metric) -> Iterator[Finding]:
    signed = {side.name: side.by_fold[metric.name] for side in sides}
    turned = [name for name, each in signed.items() if each.turned_back]
    if not turned:
        return
    for side in sides:
        logged = side.evidence.logged_as(metric)
        positive = logged is None or logged.scores.values.max() > 0
        if positive and not signed[turned[0]].by_scikit_learn:
            own = "" if never_negative(metric) else f" If it can really be negative, state --metric {metric}."
            raise InputError(
                f"{turned[0]}'s {metric.name} is negative in every fold and {side.name}'s is not, so one may be "
                f"negated, as scikit-learn does. Log both with one sign, or name the negated one with neg_.{own}"
            )
    yield finding("negated", f"The {metric.name} of {' and '.join(turned)} was logged negated, and is turned back.")


def sign_guess(sides: Sequence[Scored], metrics: Sequence[Metric]) -> Guess | None:
    """Some losses really are negative, and nothing in their values tells them from negated ones."""
    for metric in metrics:
        signed = [side.by_fold[metric.name] for side in sides if metric.name in side.by_fold]
        if not never_negative(metric) and any(each.turned_back and not each.by_scikit_learn for each in signed):
            negated, as_logged = (_with_direction(metrics, metric, direction) for direction in ("max", "min"))
            reason = f"{metric.name} is negative in every fold: it could be negated, or really be negative."
            return Guess("sign of the loss", reason, negated, (as_logged,))
    return None


def _with_direction(metrics: Sequence[Metric], changed: Metric, direction: str) -> Reading:
    def text(metric: Metric) -> str:
        if metric is changed:
            return f"{metric.name}:{direction}"
        return metric.name if metric.standard_name or metric.formula else str(metric)

    return Reading("metric", ",".join(map(text, metrics)))
