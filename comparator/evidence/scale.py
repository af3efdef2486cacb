"""Columns of labels, and the scale that orders them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import gcd, isfinite

import numpy as np

from comparator.arrays import Array, Floats, taken
from comparator.errors import InputError
from comparator.metrics.rows import Class
from comparator.text import listing, numbers_first

MAX_CLASSES = 1000


def class_of(label: object) -> Class:
    """2, 2.0 and "2" are one class; so are True and "true", as 1."""
    text = str(label).strip()
    try:
        number = float({"true": "1", "false": "0"}.get(text.lower(), text))
    except ValueError:
        return text
    return text if not isfinite(number) else int(number) if number.is_integer() else number


@dataclass(frozen=True)
class Column:
    values: Array  # numbers, or positions in `words`
    words: tuple[Class, ...] | None = None

    @cached_property
    def classes(self) -> tuple[Class, ...] | None:
        """The distinct labels, or None if there are more than a scale can hold."""
        if self.words is not None:
            return self.words if len(self.words) <= MAX_CLASSES else None
        if self.values.dtype.kind == "i" and self.values.itemsize <= 2:
            low, high = int(self.values.min()), int(self.values.max())
            if high - low < 2:
                return tuple(range(low, high + 1))
            distinct = np.flatnonzero(np.bincount(np.subtract(self.values, low, dtype=np.intp))) + low
        elif any(len(np.unique(self.values[: times * MAX_CLASSES])) > MAX_CLASSES for times in (2, 20)):
            return None  # which spares sorting a continuous column
        else:
            distinct = np.unique(self.values)
        return tuple(map(class_of, distinct)) if len(distinct) <= MAX_CLASSES else None

    @property
    def is_continuous(self) -> bool:
        return self.words is None and self.values.dtype.kind == "f"

    def take(self, rows: Array | slice) -> "Column":
        return Column(taken(self.values, rows), self.words)

    def as_given(self) -> Array:
        if self.words is None:
            return self.values.astype(np.int64) if self.values.dtype.kind == "i" else self.values
        return np.asarray(np.array(self.words, dtype=object)[self.values])

    def at(self, row: int) -> Class:
        return class_of(self.values[row]) if self.words is None else self.words[self.values[row]]


@dataclass(frozen=True)
class Scale:
    """The classes, from lowest to highest where they have an order. Of two, the positive one is the second."""

    labels: tuple[Class, ...]

    def __post_init__(self) -> None:
        if len(set(self.labels)) < len(self.labels) or len(self.labels) > MAX_CLASSES:
            raise InputError(
                f"The labels {listing(self.labels)} repeat, or are more than {MAX_CLASSES:,}. "
                "List each class once, from lowest to highest."
            )

    @staticmethod
    def stated(labels: Iterable[object]) -> "Scale":
        return Scale(tuple(map(class_of, labels)))

    @staticmethod
    def spanning(classes: Iterable[Class]) -> "Scale":
        """Whole numbers keep their distances: a grade exists even if no row has it."""
        distinct = sorted(set(classes), key=numbers_first)
        whole = [label for label in distinct if isinstance(label, int)]
        if whole and len(whole) == len(distinct):
            step = gcd(*(label - whole[0] for label in whole)) or 1
            if (whole[-1] - whole[0]) // step < MAX_CLASSES:
                return Scale(tuple(range(whole[0], whole[-1] + 1, step)))
        return Scale(tuple(distinct))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def evenly_spaced(self) -> bool:
        return all(isinstance(label, int) for label in self.labels) and len(set(np.diff(self.grades))) <= 1

    def reversed(self) -> "Scale":
        return Scale(self.labels[::-1])

    @property
    def grades(self) -> Floats:
        """Each class as a number: its own, or its position for words and for two classes in reverse."""
        numbers = [label for label in self.labels if not isinstance(label, str)]
        own = len(numbers) == len(self) and (len(self) != 2 or numbers == sorted(numbers))
        return np.array(numbers if own else range(len(self)), dtype=float)

    def positions(self, classes: Sequence[Class], subject: str) -> Array:
        index = {label: position for position, label in enumerate(self.labels)}
        if outside := [label for label in classes if label not in index]:
            raise InputError(
                f"{subject} holds {listing(outside)}, outside the scale {listing(self.labels)}. "
                "Correct those rows, or give the whole scale with --labels."
            )
        return np.array([index[label] for label in classes], dtype=np.int16)

    def encode(self, column: Column, subject: str) -> Array:
        """Each row's position on the scale."""
        classes = column.classes
        if classes is None:
            raise InputError(
                f"{subject} has more than {MAX_CLASSES:,} distinct values, the limit for labels. "
                "If it is continuous, state --task regression, or name it with --column y_score=NAME."
            )
        positions = self.positions(classes, subject)
        if column.words is None and self.labels == tuple(range(len(self))):  # each label is its own position
            return column.values.astype(np.int16)
        codes = column.values if column.words else np.searchsorted(np.array(classes), column.values)
        return np.asarray(positions[codes])

    def cut(self, scores: Array, thresholds: Sequence[float] | None = None) -> Array:
        """Each score's class. A score on a threshold goes up."""
        grades = self.grades
        cuts = (grades[1:] + grades[:-1]) / 2 if thresholds is None else np.array(thresholds)
        if len(cuts) != len(grades) - 1 or not (np.diff(cuts) >= 0).all() or not np.isfinite(cuts).all():
            raise InputError(
                f"The scale {listing(self.labels)} cannot be cut at {listing(cuts)}. "
                f"Give {len(grades) - 1} --thresholds in rising order, or the scale with --labels."
            )
        return np.searchsorted(cuts, scores, side="right").astype(np.int16)
