"""A ranking: everything that its reports need, and the shape of ranking.json."""

from dataclasses import dataclass, field
from typing import Literal

from comparator.evidence.findings import Finding
from comparator.evidence.guesses import Guess
from comparator.evidence.side import Side
from comparator.results.document import Result
from comparator.results.study import Study, TaskRead
from comparator.stats.spread import Estimate, Outcome


@dataclass(frozen=True)
class Entry:
    name: str
    contender: bool  # whether it could be the best
    score: Estimate
    distance: Estimate | None  # this run minus the leader; null for the leader
    outcome: Outcome | None  # against the baseline, if one was given
    change: Estimate | None  # this run minus the baseline
    run_id: str | None
    experiment_id: str | None
    source: str | None


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str


@dataclass(frozen=True)
class Ranking(Result):
    """Which runs could be the best. Distances and changes have intervals that hold for all runs together."""

    kind: Literal["ranking"] = field(default="ranking", kw_only=True)
    summary: str
    metric: str
    higher_is_better: bool
    confidence: float
    margin: float
    task: TaskRead | None
    design: Study
    guesses: tuple[Guess, ...]
    against: Side | None
    runs: tuple[Entry, ...]  # best first
    skipped: tuple[Skipped, ...]
    parameters: dict[str, dict[str, str | None]]  # those that differ among the contenders: values by run
    findings: tuple[Finding, ...]
    command: str | None = None
    relative: bool = False  # distances and changes are shares, as for an RMSE over data sets

    def sides(self) -> list[Side]:
        own = [Side(run.name, experiment_id=run.experiment_id) for run in self.runs]
        return [*own, self.against] if self.against else own
