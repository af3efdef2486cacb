"""A column that describes the rows."""

from dataclasses import dataclass, replace

from comparator.arrays import Array


@dataclass(frozen=True)
class Feature:
    values: Array  # numbers, or places among `words`. They are floats, so that an empty cell is NaN
    words: tuple[str, ...] | None = None
    is_ordered: bool = True  # as numbers and dates are

    def take(self, rows: Array | slice) -> "Feature":
        return replace(self, values=self.values[rows])

    def shown(self, value: float) -> float | str:
        return value if self.words is None else self.words[int(value)]
