"""Join two sides' predictions row by row, refusing any that do not match."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.evidence.predictions import Predictions, in_source_order
from comparator.evidence.scale import Column

NEW_DATA = "Or score both registered models on the same new rows: --data holdout.parquet --target COLUMN."


@dataclass(frozen=True)
class Structure:
    """How rows depend on each other. Rows come repeat by repeat, in the same order in each."""

    rows: int  # in one repeat
    repeats: int = 1
    fold: Array | None = None
    group: Array | None = None  # of one repeat's rows, counted from zero

    @staticmethod
    def of(read: Predictions, other: Predictions | None = None) -> "Structure":
        rows = len(read) // read.repeats
        sides = [read, other or read]
        fold = next((side.fold for side in sides if side.folds > 1), None)
        return Structure(
            rows, read.repeats, fold, _renumber(next((s.group[:rows] for s in sides if s.group is not None), None))
        )

    @cached_property
    def folds(self) -> int:
        return 1 if self.fold is None else int(self.fold.max()) + 1

    @cached_property
    def units(self) -> int:
        """The independent draws: groups, or else rows."""
        return self.rows if self.group is None else int(self.group.max()) + 1

    @property
    def design(self) -> Design:
        return Design.grid(self.repeats, self.folds) if self.folds > 1 else Design("holdout", 1, self.repeats)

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

    def by_unit(self, values: Array) -> Array:
        return values if self.group is None else np.bincount(self.group, values)

    def where(self, chosen: Array) -> "tuple[Structure, Array]":
        """The structure of the rows chosen from one repeat, and their places in all."""
        rows = np.flatnonzero(np.tile(chosen, self.repeats))
        fold = None if self.fold is None else self.fold[rows]
        group = None if self.group is None else _renumber(self.group[chosen])
        return Structure(int(chosen.sum()), self.repeats, fold, group), rows


def _renumber(labels: Array | None) -> Array | None:
    return None if labels is None else np.unique(labels, return_inverse=True)[1]


def join(first: Predictions, second: Predictions, names: tuple[str, str]) -> tuple[Predictions, Predictions]:
    both = " and ".join(names)
    if first.repeats != second.repeats:
        raise InputError(f"{both} have {first.repeats} and {second.repeats} repeats. Use the same splits for both.")
    if first.ids and second.ids:
        if not np.array_equal(first.ids.keys, second.ids.keys):
            only = [
                f"only in {name}: {side.examples(~np.isin(own.keys, other.keys))}"
                for name, side, own, other in (
                    (names[0], first, first.ids, second.ids),
                    (names[1], second, second.ids, first.ids),
                )
            ]
            raise InputError(
                f"The IDs of {both} are unmatched; {'; '.join(only)}. Predict the same rows with both. {NEW_DATA}"
            )
        remedy = "Score both against the same truth."
    else:
        first, second = (in_source_order(side) if side.ids else side for side in (first, second))
        remedy = f"Add an id column to both, or name it with --column id=NAME. {NEW_DATA}"
        if len(first) != len(second):
            raise InputError(f"{both} have {len(first):,} and {len(second):,} rows, and no IDs to join. {remedy}")

    if (differ := _unequal(first.truth, second.truth)).any():
        raise InputError(f"The truth differs between {both} in {first.examples(differ)}. {remedy}")
    if first.folds > 1 and second.folds > 1 and (differ := _regrouped(first.fold, second.fold)).any():
        raise InputError(
            f"{both} put {first.examples(differ)} in different folds, so their folds are not pairs. "
            "Retrain one on the other's splits."
        )
    if (differ := _regrouped(first.group, second.group)).any():
        raise InputError(f"{both} put {first.examples(differ)} in different groups. Give both the same groups.")
    for column in first.slices.keys() & second.slices.keys():
        if (differ := _unequal(first.slices[column], second.slices[column])).any():
            raise InputError(f"{column} differs between {both} in {first.examples(differ)}. Correct one of them.")
    return first, second


def _unequal(first: Column, second: Column) -> Array:
    if first.words is None and second.words is None:
        if first.is_continuous or second.is_continuous:  # one may have been saved in single precision
            return ~np.isclose(first.values, second.values, rtol=2e-7, atol=0)
        return np.asarray(first.values != second.values)
    if first.words == second.words:
        return np.asarray(first.values != second.values)
    own, other = (c.values if c.words is None else np.array(c.words, dtype=object)[c.values] for c in (first, second))
    return np.asarray(own != other)


def _regrouped(first: Array | None, second: Array | None) -> Array:
    """The rows that two labellings group differently, whatever they call the groups."""
    if first is None or second is None or np.array_equal(first, second):
        return np.zeros(1, dtype=bool)
    own, other = (np.unique(labels, return_index=True, return_inverse=True) for labels in (first, second))
    return np.asarray((other[2][own[1]][own[2]] != other[2]) | (own[2][other[1]][other[2]] != own[2]))
