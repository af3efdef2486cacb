"""One side's predictions as they were read, in an order that does not depend on the file's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from comparator.arrays import Array, spread_out, taken
from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.evidence.feature import Feature
from comparator.evidence.guesses import Reading
from comparator.evidence.scale import Column, Scale
from comparator.metrics.rows import Class
from comparator.text import counted, listing

EXAMPLES = 5
MOST_NAMED = 2_000_000  # with more rows, IDs of text are not kept, and rows go by their numbers
ScoreKind = Literal["grade", "chance", "margin"]  # on the labels' scale; a probability; or only an order


class DuplicateIds(InputError):
    """Only the reader, which has the other columns, can say why."""


@dataclass(frozen=True)
class Ids:
    keys: Array  # 64 bits each: the number itself, or a hash of the text
    texts: Any = None  # in the source's order; None where the keys are the IDs
    forgotten: bool = False  # the texts took too much room to keep


@dataclass(frozen=True)
class Predictions:
    truth: Column
    position: Array  # each row's place in the source
    line: Array | None = None  # and its place before any rows were left out, if some were
    predicted: Column | None = None
    score: Array | None = None
    probabilities: Array | None = None
    probability_classes: tuple[Class, ...] = ()  # empty for one column that names no class
    ids: Ids | None = None
    fold: Array | None = None  # counted from zero
    repeat: Array | None = None
    group: Array | None = None
    weight: Array | None = None
    time: Array | None = None  # dates, or numbers that rise with time
    series: Array | None = None  # given wherever the time is
    slices: Mapping[str, Column] = field(default_factory=dict)
    features: Mapping[str, Feature] = field(default_factory=dict)  # read only for a search
    scale: Scale | None = None  # as recorded; the scores rise along it
    score_kind: ScoreKind | None = None  # as recorded
    thresholds: tuple[float, ...] | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # by role, for advice
    spare_id: str | None = None  # a column that could serve as the ID, where there is none

    def __len__(self) -> int:
        return len(self.position)

    @property
    def repeats(self) -> int:
        return 1 if self.repeat is None else int(self.repeat.max()) + 1

    @property
    def folds(self) -> int:
        return 1 if self.fold is None else int(self.fold.max()) + 1

    @cached_property
    def sample(self) -> "Predictions":
        """Enough rows for a rough figure."""
        return self.take(spread_out(len(self), 100_000))

    def take(self, order: Array | slice) -> "Predictions":
        columns: dict[str, Any] = {
            name: taken(value, order) if isinstance(value, np.ndarray) else value.take(order)
            for name, value in vars(self).items()
            if isinstance(value, np.ndarray | Column)
        }
        ids = self.ids and replace(self.ids, keys=taken(self.ids.keys, order))
        slices = {name: column.take(order) for name, column in self.slices.items()}
        features = {name: feature.take(order) for name, feature in self.features.items()}
        return replace(self, ids=ids, slices=slices, features=features, **columns)

    def one_repeat(self) -> "Predictions":
        return self if self.repeats == 1 else self.take(slice(len(self) // self.repeats))

    def digest(self) -> int:
        """Equal for predictions of the same rows in the same folds."""
        read = self.one_repeat() if self.fold is None else self
        columns = (read.truth.values, read.fold, read.ids.keys if read.ids else None)
        return hash(tuple(None if column is None else column.tobytes() for column in columns))

    def as_column(self, role: str, present_role: str) -> Reading:
        """The flag that gives a role to the column which now has another."""
        return Reading("column", f"{role}={self.columns.get(present_role, 'NAME')}")

    def examples(self, chosen: Array) -> str:
        """How many rows a mask chooses, and the first few by ID or by number."""
        rows = np.flatnonzero(chosen)
        first = rows[np.argsort(self.position[rows])[: EXAMPLES + 1]]
        return f"{counted(len(rows), 'row')} ({listing(dict.fromkeys(self.names(first)), EXAMPLES)})"

    def names(self, rows: Array) -> list[str]:
        if self.ids is None or self.ids.forgotten:
            return [f"row {place + 1}" for place in (self.position if self.line is None else self.line)[rows]]
        return list(map(str, self.ids.keys[rows] if self.ids.texts is None else self.ids.texts[self.position[rows]]))


def in_order(read: Predictions, name: str, design: Design | None) -> Predictions:
    """Sort by repeat and ID, and check that every repeat holds each row once."""
    if design and design.kind == "time":
        read = _sorted(read)
        if read.fold is None or read.repeat is not None or not _duplicates(read).any():  # else its windows overlap
            return in_order(read, name, None)
    if design and not design.is_grid and design.kind != "holdout":
        rounds = read.fold if read.repeat is None else read.repeat * read.folds + _codes(read.fold, len(read))
        if rounds is None and design.has_one_test_set:
            return in_order(read, name, None)
        if rounds is None:
            raise InputError(f"{name} has no fold column, so it is not {design}. Add one, or drop --design.")
        read = _sorted(replace(read, fold=None, repeat=np.unique(rounds, return_inverse=True)[1]))
        _refuse_duplicates(read, name)
        return _check_repeats(read, name) if design.has_one_test_set else replace(read, fold=read.repeat, repeat=None)

    read = _sorted(read)
    if read.repeat is None and _duplicates(read).any():
        read = _as_repeats(read) or read
    _refuse_duplicates(read, name)
    return _check_repeats(read, name) if read.repeats > 1 else read


def in_source_order(read: Predictions) -> Predictions:
    return replace(read.take(np.lexsort((read.position, _codes(read.repeat, len(read))))), ids=None)


def _codes(column: Array | None, rows: int) -> Array:
    return np.zeros(rows, dtype=np.int8) if column is None else column


def _sorted(read: Predictions) -> Predictions:
    keys = read.position if read.ids is None else read.ids.keys
    rises = keys[1:] >= keys[:-1]
    if read.repeat is None:
        return read if rises.all() else read.take(np.argsort(keys))
    steps = np.diff(read.repeat)
    return read if np.where(steps == 0, rises, steps > 0).all() else read.take(np.lexsort((keys, read.repeat)))


def _duplicates(read: Predictions) -> Array:
    again = np.zeros(len(read), dtype=bool)
    if read.ids is not None:
        again[1:] = read.ids.keys[1:] == read.ids.keys[:-1]
        if read.repeat is not None:
            again[1:] &= read.repeat[1:] == read.repeat[:-1]
    return again


def _refuse_duplicates(read: Predictions, name: str) -> None:
    if (again := _duplicates(read)).any():
        raise DuplicateIds(f"{name} has duplicate IDs in {read.examples(again)}.")


def _as_repeats(read: Predictions) -> Predictions | None:
    """Folds numbered straight through several repeats, as 0 to 24 for 5x5."""
    repeats, left = divmod(len(read), len(read) - int(_duplicates(read).sum()))
    if read.fold is None or left or read.folds % repeats:
        return None
    repeat, fold = np.divmod(read.fold, read.folds // repeats)
    regrouped = _sorted(replace(read, repeat=repeat, fold=fold))
    return None if _duplicates(regrouped).any() else regrouped


def _check_repeats(read: Predictions, name: str) -> Predictions:
    def varies(column: Array | None) -> bool:
        return column is not None and bool((column.reshape(read.repeats, -1) != column[: sizes[0]]).any())

    sizes = np.bincount(_codes(read.repeat, len(read)))
    ids = read.ids.keys if read.ids else None
    if np.ptp(sizes) or any(map(varies, (read.truth.values, ids, read.group, read.weight, read.time))):
        raise InputError(
            f"The repeats of {name} differ in their rows, truth, groups, weights or times. Predict every row once in "
            "each repeat, with its id; for shuffled splits, state --design shuffle:FRACTION."
        )
    if read.fold is None:
        return read
    folds = [np.unique(part, return_inverse=True)[1] for part in read.fold.reshape(read.repeats, -1)]
    if len({int(part.max()) for part in folds}) > 1:
        raise InputError(f"The repeats of {name} have unequal numbers of folds. Use the same number in each.")
    return replace(read, fold=np.concatenate(folds).astype(np.int32))
