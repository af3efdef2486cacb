"""A chain of `not_worse` promotions can lose a little every time. Add those losses up."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod

from comparator.evidence.findings import Finding, finding
from comparator.results.history import Change, Drift, Step
from comparator.results.verdict import Verdict


def changes_of(verdict: Verdict) -> dict[str, Change]:
    changes = {}
    for name, metric in verdict.metrics.items():
        allowed = verdict.gate.allowed_loss(name) if verdict.gate else None
        margin = allowed.margin if allowed else None
        changes[name] = Change(metric.outcome, metric.higher_is_better, metric.is_relative, metric.difference, margin)
    return changes


def standing(steps: Sequence[Step], current: str | None) -> list[Step]:
    """The unbroken chain of promotions that leads to the current version, the latest first."""
    chain: list[Step] = []
    for step in steps:
        if step.kind == "promotion":
            chain.append(step)
        elif chain:
            chain.pop()
    linked = []
    for step in reversed(chain):
        if step.after != current or step.before is None:  # it was moved by hand, or was the first
            break
        linked.append(step)
        current = step.before
    return linked


def drifts(latest_first: Iterable[Step]) -> tuple[Drift, ...]:
    """Reads only as far back as some metric needs."""
    summed: dict[str, list[Step]] = {}
    still_open: list[str] | None = None
    for step in latest_first:
        still_open = list(step.changes) if still_open is None else still_open
        still_open = [name for name in still_open if name not in step.changes or step.changes[name].outcome != "better"]
        if not still_open:
            break
        for name in still_open:
            summed.setdefault(name, []).append(step)
    return tuple(_drift(name, steps) for name, steps in summed.items())


def _drift(name: str, steps: list[Step]) -> Drift:
    latest = steps[0].changes[name]
    alike = (change for step in steps if (change := step.changes.get(name)) and change.relative == latest.relative)
    values = [change.difference.value for change in alike if change.difference.value is not None]
    total = prod(1 + value for value in values) - 1 if latest.relative else sum(values)
    loss = -total if latest.higher_is_better else total
    return Drift(
        metric=name,
        since=steps[-1].before or "",
        promotions=len(steps),
        unknown=len(steps) - len(values),
        total=total,
        relative=latest.relative,
        margin=latest.margin,
        past_margin=latest.margin is not None and loss > latest.margin,
    )


def drift_findings(found: Iterable[Drift]) -> Iterator[Finding]:
    return (finding("drift", drift.in_words()) for drift in found if drift.past_margin)
