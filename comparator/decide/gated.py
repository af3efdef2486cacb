"""A verdict under a gate speaks of the gate's rules, and not only of whether the candidate is better."""

from collections.abc import Iterator
from dataclasses import replace

from comparator.evidence.findings import Finding, finding
from comparator.results.gate import Gate
from comparator.results.verdict import Verdict


def gated(verdict: Verdict, gate: Gate) -> Verdict:
    allows_a_loss = gate.passed and verdict.outcome != "better" and gate.allowed_loss(verdict.primary_metric)
    summary = _within_the_margins(verdict, gate) if allows_a_loss else verdict.summary
    return replace(verdict, gate=gate, summary=summary, findings=tuple(_findings(verdict, gate)))


def _within_the_margins(verdict: Verdict, gate: Gate) -> str:
    allowed, shown = [], ""
    for name, metric in verdict.metrics.items():
        if check := gate.allowed_loss(name):
            allowed.append(f"{metric.size_in_words(check.margin)} on {name}")
        if metric.outcome in ("better", "worse"):
            shown += f" On {name} it is {'better' if metric.outcome == 'better' else 'worse, but within that'}."
    margins = " or ".join(allowed)
    return f"{verdict.candidate.name} is not worse than {verdict.baseline.name} by more than {margins}.{shown}"


def _findings(verdict: Verdict, gate: Gate) -> Iterator[Finding]:
    """What would show a gain matters only where a rule waits for one, and a margin would make that harder."""
    waiting = (check for check in gate.rules if check.requires == "better" and check.status == "undecided")
    remedy = next(
        (check.remedy for check in waiting if (check.metric, check.slice) == (verdict.primary_metric, None)), None
    )
    for found in verdict.findings:
        if found.code != "inconclusive":
            yield found
        elif remedy:
            yield replace(found, remedy=remedy)
    if gate.candidates_judged > 1:
        message = f"{gate.candidates_judged} different candidates have now been judged against {verdict.baseline.name}."
        yield finding("candidates-tried", message)
