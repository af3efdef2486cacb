"""What was found in one source. It is shown, and never stored."""

from dataclasses import dataclass
from typing import Any

from comparator.evidence.design import Basis
from comparator.evidence.findings import Finding
from comparator.evidence.guesses import Guess
from comparator.evidence.side import Side
from comparator.metrics.rows import Class
from comparator.results.document import as_json_data
from comparator.results.study import TaskRead


@dataclass(frozen=True)
class RowsFound:
    rows: int
    groups: int | None
    ids: bool
    weighted: bool
    labels: tuple[Class, ...]


@dataclass(frozen=True)
class ExamplesFound:
    examples: int
    groups: int | None
    seeds: int
    answers: int  # the most to one example
    means: dict[str, float]
    unscored: dict[str, int]


@dataclass(frozen=True)
class Inspection:
    source: Side
    task: TaskRead | None
    guesses: tuple[Guess, ...]
    design: str | None
    design_basis: Basis | None
    fingerprints: dict[str, str]
    folds: dict[str, tuple[str, ...]]  # each score's repeat and fold
    scores: dict[str, tuple[float, ...]]
    predictions: RowsFound | None
    examples: ExamplesFound | None
    available: tuple[str, ...]
    passed_over: tuple[str, ...]
    findings: tuple[Finding, ...]

    def to_dict(self) -> dict[str, Any]:
        return dict(as_json_data(self))
