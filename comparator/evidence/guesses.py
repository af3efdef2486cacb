"""What was inferred rather than told. A guess is data, so that it can be shown, and tried the other way."""

import shlex
from dataclasses import dataclass
from typing import Literal

Subject = Literal[
    "task",
    "positive class",
    "design",
    "sign of the loss",
    "weights",
    "truth",
    "prediction",
    "ID",
    "group",
    "direction",
    "time",
    "data sets",
    "metric",
]


@dataclass(frozen=True)
class Reading:
    """One way to read the evidence, as the flag that states it."""

    flag: str
    value: str

    @property
    def needs_the_source(self) -> bool:
        """Whether the columns must be read again. Every other reading is of the same evidence."""
        return self.flag == "column" and not self.value.startswith("weight=")

    def __str__(self) -> str:
        return f"--{self.flag} {shlex.quote(self.value)}"


@dataclass(frozen=True)
class Guess:
    subject: Subject
    reason: str  # a sentence that says what is in doubt
    taken: Reading
    others: tuple[Reading, ...] = ()  # the plausible readings that could change the answer

    @property
    def choices(self) -> str:
        return " or ".join(map(str, (self.taken, *self.others)))
