"""What a verdict or a ranking rests on."""

from dataclasses import dataclass

from comparator.evidence.design import Basis, Design, Kind
from comparator.evidence.pairing import Pairing, Pairs
from comparator.evidence.task import Task
from comparator.metrics.rows import TaskKind
from comparator.stats.method import EvidenceKind
from comparator.text import counted


@dataclass(frozen=True)
class TaskRead:
    """The task, as it was read."""

    kind: TaskKind
    classes: int | None
    positive: str | None

    @staticmethod
    def of(task: Task | None) -> "TaskRead | None":
        if task is None:
            return None
        return TaskRead(task.kind, len(task.scale) or None, None if task.positive is None else str(task.positive))


@dataclass(frozen=True)
class Study:
    """The design, and how it is known."""

    evidence: EvidenceKind
    kind: Kind
    folds: int
    repeats: int
    test_fraction: float | None
    rows: int | None
    groups: int | None
    basis: Basis
    pairing: Pairing
    weighted: bool

    @staticmethod
    def of(pairs: Pairs, evidence: EvidenceKind) -> "Study":
        design = pairs.design if evidence == "rows" else pairs.design_of_scores
        rows = pairs.rows.structure if pairs.rows else None
        return Study(
            evidence=evidence,
            kind=design.kind,
            folds=design.folds or 1,
            repeats=design.repeats,
            test_fraction=design.test_fraction,
            rows=rows.rows if rows else None,
            groups=rows.units if rows and rows.group is not None else None,
            basis=pairs.basis,
            pairing=pairs.pairing,
            weighted=pairs.weighted,
        )

    @property
    def count(self) -> int:
        """How many fold scores there are."""
        return self.folds * self.repeats

    def __str__(self) -> str:
        scores = Design(self.kind, self.folds, self.repeats, self.test_fraction).in_words()
        if self.evidence == "folds" or not self.rows:
            return f"{scores} of weighted rows" if self.weighted else scores
        groups = f" of {counted(self.groups, 'group')}" if self.groups else ""
        return f"{counted(self.rows, 'weighted row' if self.weighted else 'row')}{groups} in {scores}"
