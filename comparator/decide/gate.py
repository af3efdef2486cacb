"""Hold a verdict's intervals against a policy's rules."""

from collections.abc import Iterator
from dataclasses import replace
from math import hypot

from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.metrics.names import Wanted
from comparator.policy import Policy, PolicyRule
from comparator.results.comparison import Comparison
from comparator.results.verdict import Check, Gate, Status, Study, Verdict
from comparator.stats.spread import Estimate

_UNPROVEN = (
    "Nothing records how the folds were made, or that both sides share them. Log with comparator.log_folds "
    "and its splits, give the predictions an id column, or state --design."
)


def apply(policy: Policy, verdict: Verdict, candidates_judged: int) -> Gate:
    written = [replace(rule, metric=Wanted.name_of(rule.metric)) for rule in policy.rules]
    if not any(rule.metric == verdict.primary_metric and rule.require and not rule.slice for rule in written):
        written.insert(0, PolicyRule(verdict.primary_metric, "better"))
    checks = [check for rule in written for check in _checks(rule, verdict)]
    ruled = {rule.metric for rule in written if rule.require and not rule.slice}
    checks += [_unless_worse(name, metric) for name, metric in verdict.metrics.items() if name not in ruled]
    proven = _design_known(verdict.design) and verdict.design.pairing != "assumed"
    return _gate(checks, proven, policy, candidates_judged)


def apply_floors(policy: Policy, alone: Verdict) -> Gate:
    """With no champion, only floors and ceilings apply. `alone` compares the candidate with itself."""
    floors = [replace(rule, metric=Wanted.name_of(rule.metric)) for rule in policy.rules if rule.require is None]
    checks = [check for rule in floors for check in _checks(rule, alone)]
    undefined = [name for name, metric in alone.metrics.items() if metric.candidate.value is None]
    checks += [Check(f"{name} is defined", name, "undecided") for name in undefined]
    return _gate(checks, not floors or _design_known(alone.design), policy, 1)


def _design_known(study: Study) -> bool:
    return study.basis in ("recorded", "rows", "stated")


def _gate(checks: list[Check], proven: bool, policy: Policy, candidates_judged: int) -> Gate:
    if not proven:  # a guess neither passes a candidate nor fails it
        unproven = Check("design and pairing are known", None, "undecided", remedy=_UNPROVEN)
        checks = [unproven, *(replace(check, status="undecided") for check in checks)]
    found = {check.status for check in checks}
    status: Status = "failed" if "failed" in found else "undecided" if "undecided" in found else "passed"
    return Gate(status == "passed", status, tuple(checks), policy, candidates_judged)


def _checks(rule: PolicyRule, verdict: Verdict) -> Iterator[Check]:
    metric = verdict.metrics[rule.metric]
    if rule.require is None:
        own = _own_interval(metric, verdict.design, verdict.confidence)
        floor = rule.at_least is not None
        bound = (rule.at_least if floor else rule.at_most) or 0.0
        text = f"{rule.metric} at {'least' if floor else 'most'} {bound:g}"
        low, high = own.gain(floor)
        turned = bound if floor else -bound
        status: Status = "passed" if low >= turned else "failed" if high < turned else "undecided"
        yield Check(text, rule.metric, status, own, bound)
        return

    deciding = rule.metric == verdict.primary_metric and not rule.slice
    margin = max(rule.margin or 0.0, verdict.margin if deciding and rule.require == "better" else 0.0)
    needed = margin if rule.require == "better" else -margin
    text = f"{rule.metric} {rule.require.replace('_', ' ')}" + (f" by more than {margin:g}" if margin else "")
    if rule.slice:
        parts = [part for part in verdict.slices if (part.column, part.metric) == (rule.slice, rule.metric)]
        if not parts:
            raise InputError(f"{rule.metric} cannot be sliced by {rule.slice}: the predictions do not give it.")
        changes = [
            (f"{text} where {p.column} = {p.value}", p.difference, p.unseen, p.outcome == "better") for p in parts
        ]
    else:
        confirmed = (metric.p_values.row_permutation or 0) <= round(1 - verdict.confidence, 15)
        changes = [(text, metric.difference, metric.unseen, confirmed)]
    for name, seen, unseen, confirmed in changes:
        change = _widened(seen, unseen) if unseen and rule.require == "not_worse" else seen
        low, high = change.gain(metric.higher_is_better)
        clears = low > needed + 1e-12 * abs(needed) and (confirmed or rule.require == "not_worse")
        status = "passed" if clears else "failed" if high <= needed else "undecided"
        yield Check(name, rule.metric, status, change, (needed if metric.higher_is_better else -needed) + 0.0)


def _widened(change: Estimate, unseen: float) -> Estimate:
    """To rule harm out, the interval must also cover large errors too rare to have shown."""
    if change.value is None or change.high is None:
        return change
    half = hypot(change.high - change.value, unseen)
    return Estimate(change.value, change.value - half, change.value + half, f"{change.method}, and unseen errors")


def _unless_worse(name: str, metric: Comparison) -> Check:
    undefined = metric.difference.value is None
    status: Status = "failed" if metric.outcome == "worse" else "undecided" if undefined else "passed"
    return Check(f"{name} not shown to be worse", name, status, metric.difference, 0.0)


def _own_interval(metric: Comparison, study: Study, confidence: float) -> Estimate:
    """The candidate's interval, corrected where reused rows would make the plain one too narrow."""
    own = metric.candidate
    design = Design(study.kind, study.folds, study.repeats, study.test_fraction)
    if metric.evidence == "rows" or own.value is None or own.high is None:
        return own
    half = own.high - own.value
    if half <= 1e-12 * abs(own.value) and 2.0 ** (1 - study.folds * study.repeats) > 1 - confidence:
        return Estimate(own.value, None, None, "exact test")  # a few equal scores show no spread
    if design.reuses_rows:
        half *= (1 + design.overlap * study.folds * study.repeats) ** 0.5
        return Estimate(own.value, own.value - half, own.value + half, "corrected t")
    return own
