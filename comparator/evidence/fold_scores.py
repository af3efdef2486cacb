"""Put one side's scores in fold order, refusing gaps and conflicts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from comparator.arrays import Floats
from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.text import counted, listing, numbers_first

MAX_FOLDS = 100_000
MAX_SCORE = 1e100  # squares must not overflow; and SQL stores return infinity as 1.797e308

Label = int | str


class Fold(NamedTuple):
    """Where a score belongs, as its source labels it."""

    fold: Label | None = None
    repeat: Label | None = None
    seed: Label | None = None

    def __str__(self) -> str:
        return " ".join(f"{part} {label}" for part, label in self._asdict().items() if label is not None)


@dataclass(frozen=True)
class FoldScores:
    values: Floats  # repeat by repeat, fold by fold
    folds: tuple[Label, ...]  # the labels within the first repeat
    repeats: tuple[Label, ...] = ()  # empty where the source does not tell repeats apart
    seeds: int = 1  # how many were averaged in each fold
    rounds: bool = False  # seeds with no folds
    made_here: bool = False  # from predictions, so the numbering is ours

    @property
    def design(self) -> Design | None:
        """The design that the labels alone reveal."""
        if self.rounds:
            return Design("independent")
        return Design.grid(len(self.repeats), len(self.folds)) if self.repeats else None


def arrange(subject: str, scores: Sequence[tuple[Fold, float]], design: Design | None, fewest: int = 2) -> FoldScores:
    """`subject` names the metric and its source in messages."""
    if len(scores) > MAX_FOLDS:
        raise InputError(f"{subject} has {len(scores):,} scores; the limit is {MAX_FOLDS:,}. Log one a fold.")
    values = _one_value_each(subject, scores)
    rounds = all(place.fold is None for place in values)
    seeds_are_repeats = design is not None and design.repeats > 1 and all(p.repeat is None for p in values)
    grid: dict[Label | None, dict[Label | None, list[float]]] = defaultdict(lambda: defaultdict(list))
    for place, value in values.items():
        if rounds:
            grid[None][place.repeat if place.seed is None else place.seed].append(value)
        else:
            grid[place.seed if seeds_are_repeats else place.repeat][place.fold].append(value)

    if (len(grid) > 1 and None in grid) or any(None in folds for folds in grid.values()):
        raise InputError(f"{subject} labels only some scores with a fold or repeat. Label all of them.")
    repeats = _ordered(grid)
    rows = [grid[repeat] for repeat in repeats] or [grid[None]]
    first = _ordered(rows[0])
    if len(rows) > 1 and all(len(row) == 1 for row in rows):
        # Not repeats: a seed of its own for each fold, or else rounds on one test set.
        if len({place.fold for place in values}) > 1:
            return arrange(
                subject, [(place._replace(repeat=None), value) for place, value in values.items()], design, fewest
            )
        return arrange(subject, [(place._replace(fold=None), value) for place, value in values.items()], design, fewest)
    if len(first) < fewest:
        raise InputError(f"{subject} has only one fold, and a comparison needs at least two. Log each fold.")
    if len(first) > 1 and not rounds and not (design and design.kind == "independent"):
        _check_complete(subject, [_ordered(row) for row in rows])
    cells = [sorted(row[fold]) for row in rows for fold in _ordered(row)]
    if len({len(cell) for cell in cells}) > 1:
        raise InputError(f"{subject} has more seeds in some folds than in others. Train the missing ones.")
    return FoldScores(np.mean(cells, axis=1), first, repeats, len(cells[0]), rounds)


def from_zero(labels: Sequence[Label]) -> tuple[Label, ...]:
    """Labels that count from one, renumbered from zero. Any others, unchanged."""
    return tuple(range(len(labels))) if list(labels) == list(range(1, len(labels) + 1)) else tuple(labels)


def _one_value_each(subject: str, scores: Iterable[tuple[Fold, float]]) -> dict[Fold, float]:
    values: dict[Fold, float] = {}
    for place, value in scores:
        if not abs(value) < MAX_SCORE:
            what = "NaN or empty" if np.isnan(value) else "infinite"
            raise InputError(f"{subject} is {what} in {place}. Fix that fold and log a finite score.")
        if values.setdefault(place, value) != value:
            raise InputError(
                f"{subject} has conflicting values for {place}: {values[place]:g} and {value:g}. "
                "Keep one score a fold (in MLflow, step=fold), and give means a key of their own."
            )
    return values


def _ordered(labels: Iterable[Label | None]) -> tuple[Label, ...]:
    return tuple(sorted((x for x in labels if x is not None), key=numbers_first))


def _check_complete(subject: str, rows: list[tuple[Label, ...]]) -> None:
    if len({len(row) for row in rows}) > 1:
        sizes = listing(counted(len(row), "fold") for row in rows)
        raise InputError(f"{subject} has repeats of unequal size ({sizes}). Log the missing folds.")
    # Folds are numbered afresh in each repeat, or straight through.
    labels = rows[0] if len(set(rows)) == 1 else sum(rows, ())
    if any(isinstance(label, int) for label in labels) and from_zero(labels) != tuple(range(len(labels))):
        raise InputError(
            f"{subject} has missing folds: it holds {listing(labels, 30)}. "
            "Log every fold, numbered from 0 or 1 without gaps."
        )
