"""One model's predictions, in the forms that metrics take."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from comparator.arrays import Array, Floats

TaskKind = Literal["ordinal", "binary", "classes", "regression"]
Form = Literal["label", "score", "probabilities", "ranking"]
Class = int | float | str

_SAMPLE = 100_000


def _absent() -> Array:
    return np.empty(0)


@dataclass(frozen=True)
class Rows:
    """A column that the source does not give, or that no metric needs, is an empty array."""

    task: TaskKind
    classes: tuple[Class, ...] = ()  # of two, the positive one is the second
    truth: Array = field(default_factory=_absent)  # positions in `classes`
    target: Array = field(default_factory=_absent)  # the truth as a number
    weight: Array = field(default_factory=_absent)
    time: Array = field(default_factory=_absent)
    series: Array = field(default_factory=_absent)
    label: Array = field(default_factory=_absent)  # positions in `classes`
    score: Array = field(default_factory=_absent)  # on the scale of `target`
    probabilities: Array = field(default_factory=_absent)  # rows by classes
    ranking: Array = field(default_factory=_absent)  # rises with the positive class; of more, a column each

    def __len__(self) -> int:
        return max(len(self.truth), len(self.target))

    @property
    def weights(self) -> Array | None:
        """As NumPy's functions take them."""
        return self.weight if len(self.weight) else None

    def predicted(self, form: Form) -> Array:
        return np.asarray(getattr(self, form))

    def with_predicted(self, form: Form, values: Array) -> "Rows":
        changes: dict[str, Any] = {form: values}
        return replace(self, **changes)

    def take(self, rows: Array | slice) -> "Rows":
        columns = {name: each[rows] for name, each in vars(self).items() if isinstance(each, np.ndarray) and len(each)}
        return Rows(self.task, self.classes, **columns)

    def sample(self) -> "Rows":
        """Enough evenly spaced rows for a rough figure."""
        return self.take(slice(None, None, len(self) // _SAMPLE + 1))

    def mean(self, values: Array) -> float:
        if self.weights is None:
            return float(values.mean(dtype=float))
        return float(values @ self.weight / self.weight.sum())

    def totals(self, codes: Array, size: int = 0) -> Floats:
        """The weight of the rows with each code."""
        return np.bincount(codes, self.weights, size).astype(float)
