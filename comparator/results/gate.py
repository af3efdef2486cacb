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


@dataclass(frozen=True)
class Gate:
    passed: bool
    status: Status
    rules: tuple[Check, ...]
    policy: Policy
    candidates_judged: int  # different ones against this baseline, this one included

    @staticmethod
    def of(checks: Sequence[Check], policy: Policy, candidates_judged: int) -> "Gate":
        found = {check.status for check in checks}
        status: Status = "failed" if "failed" in found else "undecided" if "undecided" in found else "passed"
        return Gate(status == "passed", status, tuple(checks), policy, candidates_judged)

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
