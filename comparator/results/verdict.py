"""The verdict: everything that its reports need, and the shape of verdict.json."""

from dataclasses import dataclass
from typing import Literal

from comparator.decide.breakdown import Matrices, Slice
from comparator.evidence.design import Kind
from comparator.evidence.findings import Finding
from comparator.evidence.pairing import Pairing
from comparator.evidence.side import Basis, Side
from comparator.options import Rule
from comparator.policy import Policy
from comparator.results.comparison import Comparison
from comparator.results.document import Document
from comparator.stats.spread import Estimate, Outcome
from comparator.text import counted

Status = Literal["passed", "failed", "undecided"]


@dataclass(frozen=True)
class Study:
    """What the verdict rests on, and how that is known."""

    evidence: Literal["folds", "rows"]
    kind: Kind
    folds: int
    repeats: int
    test_fraction: float | None
    rows: int | None
    groups: int | None
    basis: Basis
    pairing: Pairing

    def __str__(self) -> str:
        if self.kind == "holdout":
            scores = counted(self.repeats, "round") if self.repeats > 1 else "one holdout set"
        elif self.kind == "independent":
            scores = counted(self.folds, "round")
        elif self.kind == "shuffle":
            scores = counted(self.folds, "shuffled split")
        else:
            scores = f"{self.repeats}x{self.folds} folds" if self.repeats > 1 else f"{self.folds} folds"
        if self.evidence == "folds" or not self.rows:
            return scores
        groups = f" of {counted(self.groups, 'group')}" if self.groups else ""
        return f"{counted(self.rows, 'row')}{groups} in {scores}"


@dataclass(frozen=True)
class Check:
    """One rule's result. The estimate is the change or, for a floor or ceiling, the candidate's own value."""

    rule: str
    metric: str | None
    status: Status
    estimate: Estimate | None = None
    threshold: float | None = None
    remedy: str | None = None


@dataclass(frozen=True)
class Gate:
    passed: bool
    status: Status
    rules: tuple[Check, ...]
    policy: Policy
    candidates_judged: int  # different ones against this baseline, this one included

    def __post_init__(self) -> None:
        if not self.passed == (self.status == "passed") == all(rule.status == "passed" for rule in self.rules):
            raise ValueError("a gate passes exactly when every rule does")


@dataclass(frozen=True)
class Admission(Document):
    """A gate's result where nothing was compared: no champion yet, the champion itself, or an unknown design."""

    schema_version: Literal[1]
    summary: str
    candidate: Side
    gate: Gate


@dataclass(frozen=True)
class Verdict(Document):
    """Whether the candidate is really better than the baseline."""

    schema_version: Literal[1]
    outcome: Outcome
    summary: str
    primary_metric: str
    confidence: float
    margin: float
    rule: Rule
    seed: int
    resamples: int
    baseline: Side
    candidate: Side
    design: Study
    metrics: dict[str, Comparison]
    slices: tuple[Slice, ...]
    matrices: Matrices | None
    parameters: dict[str, tuple[str | None, str | None]]  # those that differ: baseline's, candidate's
    findings: tuple[Finding, ...]
    command: str | None = None  # repeats the comparison; null if a side was a DataFrame
    gate: Gate | None = None

    def __post_init__(self) -> None:
        if self.primary_metric not in self.metrics or self.primary.outcome != self.outcome:
            raise ValueError("the outcome is not that of the primary metric")

    @property
    def primary(self) -> Comparison:
        return self.metrics[self.primary_metric]
