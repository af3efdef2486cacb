"""Two sides as one study: all that a method needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from comparator.arrays import Floats
from comparator.evidence.design import Basis, Design
from comparator.evidence.example_scores import ExamplePairs
from comparator.evidence.findings import Finding
from comparator.evidence.guesses import Guess
from comparator.evidence.lining_up import LinedUp
from comparator.evidence.scale import Column
from comparator.evidence.side import Side
from comparator.evidence.structure import Structure
from comparator.evidence.task import Task
from comparator.metrics.metric import Metric
from comparator.metrics.rows import Rows

Pairing = Literal["fingerprints", "rows", "stated", "assumed", "none"]


@dataclass(frozen=True)
class RowPairs:
    baseline: Rows
    candidate: Rows
    structure: Structure
    metrics: frozenset[str]  # those that the rows give
    slices: Mapping[str, Column]


@dataclass(frozen=True)
class DataSetPairs:
    column: str
    each: Mapping[str, "Pairs"]
    unknown: int  # how many more there are, on which only one side has a score


@dataclass(frozen=True)
class Pairs:
    lined_up: LinedUp
    baseline: Side
    candidate: Side
    task: Task | None
    metrics: tuple[Metric, ...]  # the first decides
    scores: Mapping[str, tuple[Floats, Floats]]
    numbers: Mapping[str, float]  # the candidate's single values
    rows: RowPairs | None
    weighted: bool
    design: Design
    design_of_scores: Design  # differs where repeats have the same folds
    basis: Basis
    pairing: Pairing
    guesses: tuple[Guess, ...]
    findings: tuple[Finding, ...]
    examples: ExamplePairs | None = None
    data_sets: DataSetPairs | None = None

    @property
    def structure(self) -> Structure | None:
        return self.examples.joined.structure if self.examples else self.rows.structure if self.rows else None

    @property
    def slices(self) -> Mapping[str, Column]:
        return self.examples.joined.slices if self.examples else self.rows.slices if self.rows else {}
