"""The verdict: everything that its reports need, and the shape of verdict.json."""

from dataclasses import dataclass, field
from typing import Literal

from comparator.evidence.findings import Finding
from comparator.evidence.guesses import Guess
from comparator.evidence.side import Side
from comparator.options import Rule
from comparator.results.breakdown import (
    ChangedRows,
    Confusion,
    Curves,
    DataSet,
    Matrices,
    OverTime,
    Residuals,
    Slice,
    WeakSlice,
)
from comparator.results.comparison import Comparison
from comparator.results.document import Result
from comparator.results.gate import Gate
from comparator.results.study import Study, TaskRead
from comparator.stats.spread import Outcome


@dataclass(frozen=True)
class Verdict(Result):
    """Whether the candidate is really better than the baseline."""

    kind: Literal["verdict"] = field(default="verdict", kw_only=True)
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
    task: TaskRead | None  # null where only fold scores are known
    design: Study
    guesses: tuple[Guess, ...]
    metrics: dict[str, Comparison]
    slices: tuple[Slice, ...]
    matrices: Matrices | None
    confusions: tuple[Confusion, ...]  # for unordered classes, those that changed most
    curves: Curves | None
    residuals: Residuals | None
    parameters: dict[str, tuple[str | None, str | None]]  # those that differ: baseline's, candidate's
    findings: tuple[Finding, ...]
    command: str | None = None  # repeats the comparison; null if a side was a DataFrame
    gate: Gate | None = None
    over_time: OverTime | None = None
    data_sets: tuple[DataSet, ...] = ()
    changed_rows: ChangedRows | None = None
    searched_columns: tuple[str, ...] = ()  # empty unless slices were searched
    weak_slices: tuple[WeakSlice, ...] = ()  # the worst first

    def __post_init__(self) -> None:
        if self.primary_metric not in self.metrics or self.primary.outcome != self.outcome:
            raise ValueError("the outcome is not that of the primary metric")

    @property
    def primary(self) -> Comparison:
        return self.metrics[self.primary_metric]

    def sides(self) -> list[Side]:
        return [self.candidate, self.baseline]
