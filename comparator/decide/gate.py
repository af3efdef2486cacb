"""Hold each metric's intervals against a policy's rules."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import isfinite

from comparator.decide.judged import Judged
from comparator.decide.remedies import for_a_change, for_a_level, for_a_loss
from comparator.decide.slices import SliceMethod
from comparator.errors import InputError
from comparator.evidence.units import is_percent
from comparator.metrics.names import built_in, find_among
from comparator.policy import PolicyRule
from comparator.results.gate import Check, Gate, SkippedSlice, Status
from comparator.stats.method import Method
from comparator.stats.spread import Estimate

_UNPROVEN = (
    "Nothing records both how the folds were made and that the sides share their rows. Log with comparator.log_folds "
    "and its splits and y, give the predictions an id column, or state --design."
)


def gate_of(judged: Judged, candidates_judged: int) -> Gate:
    proven = _design_known(judged) and judged.pairs.pairing != "assumed"
    return _gate(judged, _all_checks, proven, candidates_judged)


def first_gate(alone: Judged) -> Gate:
    """With no champion, only floors and ceilings apply."""
    has_floors = any(rule.require is None and rule.metric in alone.methods for rule in _rules(alone))
    return _gate(alone, _floor_checks, _design_known(alone) or not has_floors, 1)


def _design_known(judged: Judged) -> bool:
    return judged.pairs.basis in ("recorded", "rows", "stated") or not judged.pairs.design.paired


def _gate(judged: Judged, checks_of: Callable[[Judged], list[Check]], proven: bool, candidates_judged: int) -> Gate:
    checks = checks_of(judged)
    if not proven:  # a guess neither passes a candidate nor fails it
        unproven = Check("design and pairing are known", None, "undecided", remedy=_UNPROVEN)
        checks = [unproven, *(replace(check, status="undecided", remedy=None) for check in checks)]
    elif all(check.status == "passed" for check in checks):
        checks = [*_undermined(judged, anything_judged=bool(checks)), *_doubts(judged, checks_of), *checks]
    policy = replace(judged.options.policy, accept=judged.options.accept or None)
    compared = len(judged.pairs.lined_up.sides) == 2
    skipped = (
        SkippedSlice(rule.metric, part.name, part.rows)
        for rule in _rules(judged)
        if rule.min_rows and (compared or rule.require is None)
        for part in _slices(rule, judged)
        if part.rows < rule.min_rows
    )
    return Gate.of(checks, policy, candidates_judged, list(dict.fromkeys(skipped)))


def _undermined(judged: Judged, anything_judged: bool) -> Iterator[Check]:
    of_the_candidate = judged.pairs.lined_up.sides[-1].findings
    for found in judged.pairs.findings:
        undermines = found.kind.undermines
        blocks = undermines == "always" or (undermines == "of the candidate" and found in of_the_candidate)
        if blocks and found.code not in judged.options.accept and (anything_judged or found.code == "run-unusable"):
            remedy = f"{found.message} {found.remedy} To pass all the same, give --accept {found.code}."
            yield Check(
                f"the finding {found.code} is cured or accepted", None, "undecided", remedy=remedy, finding=found.code
            )


def _doubts(judged: Judged, checks_of: Callable[[Judged], list[Check]]) -> Iterator[Check]:
    """A pass must hold under every plausible reading."""
    for guess, reading, other in judged.other_readings(judged.pairs.guesses):
        if blocking := next((check for check in checks_of(other) if check.status != "passed"), None):
            remedy = f"{guess.reason} Under {reading}, '{blocking.rule}' does not pass. State {guess.choices}."
            yield Check(f"the {guess.subject} is known", None, "undecided", remedy=remedy)


def _rules(judged: Judged) -> list[PolicyRule]:
    """Each with its metric under the name that the verdict gives it."""
    named = []
    for rule, metric in judged.options.rules:
        is_number = rule.require is None and metric.name in judged.pairs.numbers
        listed = None if is_number else find_among(metric, judged.pairs.metrics)
        named.append(replace(rule, metric=(listed or metric).name))
    return named


def _all_checks(judged: Judged) -> list[Check]:
    rules, deciding = _rules(judged), judged.deciding.metric.name
    required = {rule.metric for rule in rules if rule.require and not rule.slice}
    if deciding not in required:
        rules.insert(0, PolicyRule(deciding, "better"))
    checks = _held_to(rules, judged)
    unruled = (method for name, method in judged.methods.items() if name not in (*required, deciding))
    return [*checks, *map(_unless_worse, unruled), *_search_checks(judged)]


def _search_checks(judged: Judged) -> list[Check]:
    if not judged.options.search_slices:
        return []
    name = judged.deciding.metric.name
    return [Check(f"no slice found in which {name} is worse", name, "failed" if judged.search.found else "passed")]


def _floor_checks(alone: Judged) -> list[Check]:
    checks = _held_to([rule for rule in _rules(alone) if rule.require is None], alone)
    undefined = [name for name, method in alone.methods.items() if method.summary("candidate").value is None]
    return [*checks, *(Check(f"{name} is defined", name, "undecided") for name in undefined)]


def _held_to(rules: list[PolicyRule], judged: Judged) -> list[Check]:
    """Each model that was tried on these rows had a chance to pass by luck, so they share the error between them."""
    tried, options = judged.pairs.lined_up.sides[-1].tried, judged.options
    if tried == 1:
        return [check for rule in rules for check in _checks(rule, judged)]
    strict = judged.with_options(confidence=1 - options.alpha / tried)
    checks = (check for rule in rules for check in _checks(rule, strict))
    return [replace(check, rule=f"{check.rule}, of {tried:,} tried") for check in checks]


def _checks(rule: PolicyRule, judged: Judged) -> list[Check]:
    if not rule.slice:
        return (
            [_change_check(rule, judged, judged.methods[rule.metric])] if rule.require else _level_checks(rule, judged)
        )
    checks = []
    for part in _slices(rule, judged):
        if part.rows >= (rule.min_rows or 0):
            own = _change_check(rule, judged, part.method) if rule.require else _level_check(rule, _level(part.method))
            checks.append(replace(own, rule=f"{own.rule} where {part.name}", slice=part.name))
    remedy = f"Every slice has fewer than {rule.min_rows} rows. Lower min_rows, or slice by a coarser column."
    return checks or [Check(f"{rule.metric} is judged by {rule.slice}", rule.metric, "undecided", remedy=remedy)]


def _slices(rule: PolicyRule, judged: Judged) -> list[SliceMethod]:
    parts = [part for part in judged.slices if part.column == rule.slice and part.method.metric.name == rule.metric]
    if not parts:
        raise InputError(f"{rule.metric} cannot be sliced by {rule.slice}: the predictions do not give it.")
    return parts


def _change_check(rule: PolicyRule, judged: Judged, method: Method) -> Check:
    must_gain, higher_is_better = rule.require == "better", method.metric.higher_is_better
    margin = max(rule.margin or 0.0, judged.options.margin if must_gain and method is judged.deciding else 0.0)
    text = f"{rule.metric} {'better' if must_gain else 'not worse'}" + (f" by more than {margin:g}" if margin else "")
    needed = margin if must_gain else -margin
    change = (method.change() if must_gain else method.harm()).estimate(method.options.alpha)
    low, high = change.gain(higher_is_better)
    clears = low > needed + 1e-12 * abs(needed) and (not must_gain or method.confirmed())
    status: Status = "passed" if clears else "failed" if high <= needed else "undecided"
    remedy = for_a_change(rule, method) if status == "undecided" else None
    threshold = (needed if higher_is_better else -needed) + 0.0
    return Check(text, rule.metric, status, change, threshold, remedy, judges="change", requires=rule.require)


def _level(method: Method) -> Estimate:
    return method.level().estimate(method.options.alpha)


def _level_checks(rule: PolicyRule, judged: Judged) -> list[Check]:
    """Where a name stands for both a metric's scores and one logged value, both must clear the bound."""
    estimates = []
    if (method := judged.methods.get(rule.metric)) is not None:
        estimates.append(_level(method))
    if (number := judged.pairs.numbers.get(rule.metric)) is not None:
        value = number if isfinite(number) else None
        estimates.append(Estimate(value, value, value, "one logged value"))
    remedy = f"The candidate has no {rule.metric} to hold to that bound. Log it, for each fold or once."
    unknown = Check(f"{rule.metric} is known", rule.metric, "undecided", remedy=remedy)
    return [_level_check(rule, own) for own in estimates] or [unknown]


def _level_check(rule: PolicyRule, own: Estimate) -> Check:
    is_floor = rule.at_least is not None
    bound = (rule.at_least if is_floor else rule.at_most) or 0.0
    low, high = own.gain(is_floor)
    needed = bound if is_floor else -bound
    status: Status = "passed" if low >= needed else "failed" if high < needed else "undecided"
    text = f"{rule.metric} at {'least' if is_floor else 'most'} {bound:g}"
    metric = built_in(rule.metric)
    if metric and not metric.is_loss and own.value and is_percent(own.value, metric) and 0 < abs(bound) <= 1:
        remedy = (
            f"{rule.metric} was logged in percent, and the bound looks like a fraction. Write it as {100 * bound:g}."
        )
        return Check(text, rule.metric, "undecided", own, bound, remedy, judges="level")
    advice = for_a_level(rule, own) if status == "undecided" else None
    return Check(text, rule.metric, status, own, bound, advice, judges="level")


def _unless_worse(method: Method) -> Check:
    name, change = method.metric.name, method.difference()
    status: Status = "failed" if method.outcome() == "worse" else "undecided" if change.value is None else "passed"
    remedy = for_a_loss(method) if status == "failed" else None
    return Check(f"{name} not shown to be worse", name, status, change, 0.0, remedy, judges="change")
