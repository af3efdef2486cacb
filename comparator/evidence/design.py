"""How the scores were made, which decides how much they depend on each other."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from comparator.arrays import Floats
from comparator.errors import InputError
from comparator.text import counted

Kind = Literal["kfold", "repeated", "shuffle", "independent", "holdout", "time"]
CHOICES = "kfold, RxK (repeats x folds, as 5x2), shuffle:FRACTION, seeds, independent, holdout or time"
_PLAIN: dict[str, Kind] = {"independent": "independent", "holdout": "holdout", "time": "time"}
Basis = Literal["recorded", "stated", "rows", "parameters", "layout", "assumed"]


@dataclass(frozen=True)
class Design:
    kind: Kind
    folds: int | None = None  # in one repeat; None until the scores are counted
    repeats: int = 1
    test_fraction: float | None = None
    paired: bool = True  # seeds are not

    @staticmethod
    def parse(text: str) -> "Design":
        word = re.sub(r"\s", "", text).lower()
        if word in ("kfold", "k-fold"):
            return Design("kfold")
        if word == "seeds":
            return Design("independent", paired=False)
        if word in _PLAIN:
            return Design(_PLAIN[word])
        grid = re.fullmatch(r"([1-9][0-9]{0,5})x([1-9][0-9]{0,5})", word)
        if grid and int(grid[2]) > 1:
            return Design.grid(int(grid[1]), int(grid[2]))
        shuffle = re.fullmatch(r"shuffle:(0?\.[0-9]{1,20})", word)
        if shuffle and 0 < float(shuffle[1]) < 1:
            return Design("shuffle", test_fraction=float(shuffle[1]))
        raise InputError(
            f"'{text}' is not a design. Use {CHOICES}, with at least 2 folds and a fraction between 0 and 1."
        )

    @staticmethod
    def grid(repeats: int, folds: int) -> "Design":
        return Design("repeated" if repeats > 1 else "kfold", folds, repeats)

    def __str__(self) -> str:
        """The text that `parse` reads."""
        if self.kind == "shuffle":
            return f"shuffle:{self.test_fraction:.6f}".rstrip("0")
        if self.is_grid and self.folds:
            return f"{self.repeats}x{self.folds}"
        return "seeds" if self.kind == "independent" and not self.paired else self.kind

    def agrees_with(self, other: "Design") -> bool:
        return (
            self.kind == other.kind
            and (self.repeats == other.repeats or self.kind == "holdout")
            and (None in (self.folds, other.folds) or self.folds == other.folds)
            and abs((self.test_fraction or 0) - (other.test_fraction or 0)) < 0.01
        )

    @property
    def count(self) -> int | None:
        """How many scores it yields."""
        return self.folds and self.folds * self.repeats

    @property
    def is_grid(self) -> bool:
        """Whether each repeat tests every row once, so that more repeats can be added."""
        return self.kind in ("kfold", "repeated")

    @property
    def pools_rows(self) -> bool:
        """Whether predictions can be judged row by row. Elsewhere they give only fold scores."""
        return self.kind != "shuffle"

    @property
    def has_one_test_set(self) -> bool:
        return self.kind in ("holdout", "independent")

    def in_words(self) -> str:
        if self.kind == "holdout":
            return counted(self.repeats, "seed") if self.repeats > 1 else "one holdout set"
        if self.is_grid:
            return f"{self.repeats}x{self.folds} folds" if self.repeats > 1 else f"{self.folds} folds"
        if self.kind == "time":
            return f"{self.folds} folds in time order" if self.folds != 1 else "time order"
        return counted(self.folds or 0, "round" if self.kind == "independent" else "shuffled split")

    @property
    def reuses_rows(self) -> bool:
        """Whether a row is tested more than once, which makes plain tests on the scores too eager."""
        return self.kind in ("repeated", "shuffle")

    @property
    def overlap(self) -> float:
        """Test rows over training rows: Nadeau and Bengio's addition to 1/m in the variance."""
        if self.test_fraction:
            return self.test_fraction / (1 - self.test_fraction)
        return 1 / (self.folds - 1) if self.folds and self.folds > 1 and not self.has_one_test_set else 0.0


@dataclass(frozen=True)
class Claim:
    """What one witness says the design is."""

    design: Design
    basis: Basis


@dataclass(frozen=True)
class SameSplits:
    """Where each split was trained on several times, which makes seeds of them, and not repeats."""

    design: Design  # of the distinct splits
    of_score: tuple[int, ...]  # which of those each score is from

    def averaged(self, scores: Floats) -> Floats:
        return np.asarray(np.bincount(self.of_score, scores) / np.bincount(self.of_score))


def grids(count: int) -> list[Design]:
    """Every repeated k-fold design that yields `count` scores."""
    return [Design.grid(count // folds, folds) for folds in range(2, count // 2 + 1) if count % folds == 0]
