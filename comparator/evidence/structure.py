"""How rows depend on each other."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from comparator.arrays import Array
from comparator.evidence.design import Design, SameSplits
from comparator.evidence.predictions import Predictions
from comparator.evidence.timeline import Timeline


@dataclass(frozen=True)
class Structure:
    """Rows come repeat by repeat, in the same order in each."""

    rows: int  # in one repeat
    repeats: int = 1
    fold: Array | None = None
    group: Array | None = None  # of one repeat's rows, counted from zero
    time: Array | None = None  # of one repeat's rows

    @staticmethod
    def of(*sides: Predictions) -> "Structure":
        """Folds or groups that only one side gives serve both."""
        rows = len(sides[0]) // sides[0].repeats
        fold = next((side.fold for side in sides if side.folds > 1), None)
        group = next((side.group[:rows] for side in sides if side.group is not None), None)
        time = next((side.time[:rows] for side in sides if side.time is not None), None)
        return Structure(rows, max(side.repeats for side in sides), fold, _renumber(group), time)

    @property
    def has_seeds(self) -> bool:
        """Whether the repeats are fresh models on one test set. Each side may then have its own number."""
        return self.folds == 1 and self.repeats > 1

    def of_side(self, length: int) -> "Structure":
        """That of a side with this many predictions."""
        return self if length == self.rows * self.repeats else replace(self, repeats=length // self.rows)

    @property
    def count(self) -> int:
        """How many fold scores the rows give."""
        return self.folds * self.repeats

    @cached_property
    def folds(self) -> int:
        return 1 if self.fold is None else int(self.fold.max()) + 1

    @cached_property
    def units(self) -> int:
        """The independent draws: groups, or else rows."""
        return self.rows if self.group is None else int(self.group.max()) + 1

    @cached_property
    def timeline(self) -> Timeline | None:
        return None if self.time is None else Timeline.of(self.time)

    @cached_property
    def design(self) -> Design:
        if self.timeline and self.repeats == 1 and (self.fold is None or self.timeline.follows(self.fold)):
            return Design("time", self.folds)
        return Design.grid(self.repeats, self.folds) if self.folds > 1 else Design("holdout", 1, self.repeats)

    @cached_property
    def same_splits(self) -> SameSplits | None:
        if self.fold is None or self.repeats == 1:
            return None
        distinct: dict[bytes, int] = {}
        splits = [distinct.setdefault(self.fold[part].tobytes(), len(distinct)) for part in self.each_repeat]
        of_score = tuple(split * self.folds + fold for split in splits for fold in range(self.folds))
        return SameSplits(Design.grid(len(distinct), self.folds), of_score) if len(distinct) < self.repeats else None

    @property
    def fresh_repeats(self) -> int:
        """How many split the rows in a way of their own."""
        return self.same_splits.design.repeats if self.same_splits else self.repeats

    @property
    def each_repeat(self) -> list[slice]:
        return [slice(n * self.rows, (n + 1) * self.rows) for n in range(self.repeats)]

    def each_fold(self) -> list[Array]:
        """The rows of each fold, repeat by repeat."""
        if self.fold is None:
            return [np.arange(part.start, part.stop) for part in self.each_repeat]
        folds = []
        for part in self.each_repeat:
            order = np.argsort(self.fold[part].astype(np.min_scalar_type(self.folds)), kind="stable")
            order += part.start
            folds += np.split(order, np.cumsum(np.bincount(self.fold[part]))[:-1])
        return [rows for rows in folds if len(rows)]

    @property
    def groups_span_folds(self) -> bool:
        if self.group is None or self.fold is None:
            return False
        fold, one_each = self.fold[: self.rows], np.empty(self.units, dtype=int)
        one_each[self.group] = fold
        return bool((one_each[self.group] != fold).any())

    def by_row(self, of_units: Array) -> Array:
        return of_units if self.group is None else of_units[self.group]

    def by_unit(self, values: Array) -> Array:
        return values if self.group is None else np.bincount(self.group, values)

    def where(self, chosen: Array) -> "Structure":
        """That of the rows chosen from one repeat."""
        fold = None if self.fold is None else self.fold[np.tile(chosen, self.repeats)]
        group = None if self.group is None else _renumber(self.group[chosen])
        return Structure(int(chosen.sum()), self.repeats, fold, group, None if self.time is None else self.time[chosen])


def _renumber(labels: Array | None) -> Array | None:
    return None if labels is None else np.unique(labels, return_inverse=True)[1]
