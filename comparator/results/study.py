"""What a verdict or a ranking rests on."""

from dataclasses import dataclass

from comparator.evidence.design import Basis, Design, Kind
from comparator.evidence.examples import Unit
from comparator.evidence.pairs import Pairing, Pairs
from comparator.evidence.task import Task
from comparator.evidence.timeline import TimeUnit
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
    unit: Unit = "row"
    seeds: tuple[int, int] | None = None  # the baseline's and the candidate's, on one test set
    time: int | None = None  # how long the rows last, where they are judged in time
    time_unit: TimeUnit | None = None
    across: str | None = None  # the column that names the data sets, which `folds` then counts

    @staticmethod
    def of(pairs: Pairs, evidence: EvidenceKind) -> "Study":
        design = pairs.design if evidence == "rows" else pairs.design_of_scores
        rows = pairs.structure
        timeline = rows.timeline if rows and evidence == "rows" else None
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
            unit=pairs.examples.joined.sides[0].unit if pairs.examples else "row",
            seeds=_seeds(pairs),
            time=timeline.length if timeline else None,
            time_unit=timeline.unit if timeline else None,
            across=pairs.data_sets.column if pairs.data_sets else None,
        )

    @property
    def count(self) -> int:
        """How many fold scores there are."""
        return self.folds * self.repeats

    def __str__(self) -> str:
        if self.across:
            return counted(self.folds, "data set")
        scores = Design(self.kind, self.folds, self.repeats, self.test_fraction).in_words()
        if self.seeds:
            old, new = self.seeds
            scores = f"{counted(old, 'seed')} each" if old == new else f"{old} and {new} seeds"
        if self.evidence != "rows" or not self.rows:
            return f"{scores} of weighted rows" if self.weighted else scores
        groups = f" of {counted(self.groups, 'group')}" if self.groups else ""
        rows = counted(self.rows, f"weighted {self.unit}" if self.weighted else self.unit) + groups
        if self.time and self.time_unit:
            rows += f" over {counted(self.time, self.time_unit)}"
            if self.count == 1 or self.kind == "time":
                return rows if self.count == 1 else f"{rows} in {self.folds} folds"
        return f"{rows}, with {scores}" if self.seeds else f"{rows} in {scores}" if self.unit == "row" else rows


def _seeds(pairs: Pairs) -> tuple[int, int] | None:
    structure = pairs.structure
    if pairs.examples:
        old, new = (side.seeds for side in (pairs.examples.joined.sides[0], pairs.examples.joined.sides[-1]))
    elif pairs.design.paired:
        return None
    elif pairs.rows and structure:
        old, new = (len(side) // structure.rows for side in (pairs.rows.baseline, pairs.rows.candidate))
    else:
        old, new = map(len, next(iter(pairs.scores.values())))
    return (old, new) if max(old, new) > 1 else None
