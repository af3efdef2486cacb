"""A gate's answer, and the shape of admission.json."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from comparator.evidence.side import Side
from comparator.policy import Policy
from comparator.results.document import Result
from comparator.stats.spread import Estimate

Status = Literal["passed", "failed", "undecided"]


@dataclass(frozen=True)
class Check:
    """One rule's result."""

    rule: str
    metric: str | None
    status: Status
    estimate: Estimate | None = None
    threshold: float | None = None
    remedy: str | None = None
    judges: Literal["change", "level", "promotion"] | None = None  # a level is the candidate's own value
    requires: Literal["better", "not_worse"] | None = None
    slice: str | None = None  # the column and value, where the rule is of some rows only
    finding: str | None = None  # the code of the one that stands in the way

    @property
    def margin(self) -> float:
        return abs(self.threshold or 0.0)


@dataclass(frozen=True)
class SkippedSlice:
    """One with fewer rows than its rule's `min_rows`."""

    metric: str
    slice: str
    rows: int


@dataclass(frozen=True)
class Gate:
    passed: bool
    status: Status
    rules: tuple[Check, ...]
    policy: Policy
    candidates_judged: int  # different ones against this baseline, this one included
    skipped: tuple[SkippedSlice, ...] = ()

    @staticmethod
    def of(
        checks: Sequence[Check], policy: Policy, candidates_judged: int, skipped: Sequence[SkippedSlice] = ()
    ) -> "Gate":
        found = {check.status for check in checks}
        status: Status = "failed" if "failed" in found else "undecided" if "undecided" in found else "passed"
        return Gate(status == "passed", status, tuple(checks), policy, candidates_judged, tuple(skipped))

    def allowed_loss(self, metric: str) -> Check | None:
        """The strictest rule by which the metric may be a little worse over all the rows."""
        rules = [each for each in self.rules if (each.metric, each.requires, each.slice) == (metric, "not_worse", None)]
        return min(rules, key=lambda check: check.margin, default=None)

    def __post_init__(self) -> None:
        if not self.passed == (self.status == "passed") == all(rule.status == "passed" for rule in self.rules):
            raise ValueError("a gate passes exactly when every rule does")


@dataclass(frozen=True)
class Admission(Result):
    """A gate's result where nothing was compared: no champion yet, the champion itself, or too little known."""

    kind: Literal["admission"] = field(default="admission", kw_only=True)
    summary: str
    candidate: Side
    gate: Gate

    def sides(self) -> list[Side]:
        return [self.candidate]
