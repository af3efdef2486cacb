"""One model's predictions, in the forms that metrics take."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from comparator.arrays import Array, Floats, spread_out, taken
from comparator.metrics.history import History

TaskKind = Literal["ordinal", "binary", "classes", "regression"]
Form = Literal["label", "score", "probabilities", "ranking"]
Class = int | float | str

_SAMPLE = 100_000


def _absent() -> Array:
    return np.empty(0)


def places_of(scores: Array) -> Array:
    """Each score's place among the distinct ones. Resampling passes places, which spares it a sort in every draw."""
    return scores if scores.dtype.kind == "i" else np.unique(scores, return_inverse=True)[1]


@dataclass(frozen=True)
class Rows:
    """A column that the source does not give, or that no metric needs, is an empty array."""

    task: TaskKind
    classes: tuple[Class, ...] = ()  # of two, the positive one is the second
    history: History | None = None  # of all the rows, however few of them are taken
    truth: Array = field(default_factory=_absent)  # positions in `classes`
    target: Array = field(default_factory=_absent)  # the truth as a number
    weight: Array = field(default_factory=_absent)
    series: Array = field(default_factory=_absent)  # counted from zero
    label: Array = field(default_factory=_absent)  # positions in `classes`
    score: Array = field(default_factory=_absent)  # on the scale of `target`
    probabilities: Array = field(default_factory=_absent)  # rows by classes
    ranking: Array = field(default_factory=_absent)  # rises with the positive class; of more, a column each
    ranks: Array = field(default_factory=_absent)  # the place of a lone `ranking` among its values, sorted only once

    def __len__(self) -> int:
        return max(len(self.truth), len(self.target))

    @property
    def weights(self) -> Array | None:
        """As NumPy's functions take them."""
        return self.weight if len(self.weight) else None

    def with_ranks(self) -> "Rows":
        return replace(self, ranks=places_of(self.ranking).astype(np.int32)) if self.ranking.ndim == 1 else self

    @property
    def places(self) -> Array:
        """Of a lone ranking. Some places may have no row."""
        return self.ranks if len(self.ranks) else places_of(self.ranking)

    @property
    def chance_of_the_truth(self) -> Floats:
        starts = np.arange(0, self.probabilities.size, len(self.classes))
        return self.probabilities.ravel().take(starts + self.truth).astype(float, copy=False)

    def predicted(self, form: Form) -> Array:
        return np.asarray(getattr(self, form))

    def with_predicted(self, form: Form, values: Array) -> "Rows":
        changes: dict[str, Any] = {form: values, "ranks": _absent()}
        return replace(self, **changes)

    def take(self, rows: Array | slice) -> "Rows":
        columns = {
            name: taken(each, rows) for name, each in vars(self).items() if isinstance(each, np.ndarray) and len(each)
        }
        return Rows(self.task, self.classes, self.history, **columns)

    def sample(self) -> "Rows":
        """Enough rows for a rough figure."""
        return self.take(spread_out(len(self), _SAMPLE))

    def mean(self, values: Array) -> float:
        if self.weights is None:
            return float(values.mean(dtype=float))
        return float(values @ self.weight / self.weight.sum())

    def totals(self, codes: Array, size: int = 0) -> Floats:
        """The weight of the rows with each code."""
        return np.bincount(codes, self.weights, size).astype(float)
