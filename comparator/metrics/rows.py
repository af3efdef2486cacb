"""One model's predictions, in the forms that metrics take."""

from dataclasses import dataclass, fields

import numpy as np

from comparator.arrays import Array
from comparator.evidence.scale import Scale

_ABSENT = np.empty(0)


@dataclass(frozen=True)
class Rows:
    """A form that the source does not give is an empty array."""

    scale: Scale
    truth: Array  # positions on the scale
    label: Array
    target: Array  # the truth as a number
    score: Array
    probabilities: Array  # rows by classes

    @staticmethod
    def of(scale: Scale, **forms: Array | None) -> "Rows":
        arrays = {field.name: forms.get(field.name) for field in fields(Rows)[1:]}
        return Rows(scale, **{name: _ABSENT if array is None else array for name, array in arrays.items()})

    def forms(self) -> dict[str, Array]:
        return {name: array for name, array in vars(self).items() if name != "scale" and len(array)}

    def take(self, rows: Array | slice) -> "Rows":
        return Rows(self.scale, *(array[rows] if len(array) else array for array in list(vars(self).values())[1:]))

    def sample(self) -> "Rows":
        """Enough evenly spaced rows for a rough figure."""
        return self.take(slice(None, None, len(self) // 100_000 + 1))

    def __len__(self) -> int:
        return max(len(self.truth), len(self.target))
