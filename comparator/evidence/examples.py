"""A score for each example, with no truth or prediction behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, Literal

import numpy as np

from comparator.arrays import Array, Floats
from comparator.errors import InputError
from comparator.evidence.feature import Feature
from comparator.evidence.joining import regrouped
from comparator.evidence.scale import Column
from comparator.evidence.shared_time import are_of_the_runs
from comparator.evidence.structure import Structure
from comparator.text import counted, listing, numbers_first

Unit = Literal["row", "example", "question"]
_NO_VALUE = "(empty)"


@dataclass(frozen=True)
class Score:
    """Each array is seeds by examples."""

    values: Floats  # the mean of the answers that were scored; 0 where none was
    share: Floats  # of the answers, that were scored

    @property
    def scored(self) -> Array:
        return np.asarray(self.share.any(0))

    @property
    def incomplete(self) -> Array:
        return np.asarray((self.share < 1).any(0))

    def filled(self, value: float) -> "Score":
        """Had every unscored answer scored this."""
        values = np.where(self.share < 1, self.values * self.share + value * (1 - self.share), self.values)
        return Score(values, np.ones_like(self.share))

    def take(self, examples: Array) -> "Score":
        return Score(self.values[:, examples], self.share[:, examples])

    def spread_over(self, places: Array, count: int) -> "Score":
        values, share = np.zeros((2, len(self.values), count))
        values[:, places], share[:, places] = self.values, self.share
        return Score(values, share)


@dataclass(frozen=True)
class Examples:
    """One side's examples, in the order of their keys."""

    keys: Array
    scores: Mapping[str, Score]  # by column
    directions: Mapping[str, bool | None]  # whether higher is better, where the source or the name says
    answers: Floats  # how many each example has, for each seed
    usual: tuple[str, ...]  # the columns that are compared unless others are named; the first decides
    unit: Unit = "example"
    group: Array | None = None
    weight: Array | None = None
    time: Array | None = None
    content: Array | None = None  # a digest of what was asked or expected
    slices: Mapping[str, Column] = field(default_factory=dict)
    features: Mapping[str, Feature] = field(default_factory=dict)
    scorers: str | None = None  # a digest of how it was scored
    texts: Any = None  # of the IDs; None where the keys are the IDs

    def names(self, examples: Array) -> list[str]:
        return list(map(str, (self.keys if self.texts is None else self.texts)[examples]))

    @property
    def seeds(self) -> int:
        return max(len(score.values) for score in self.scores.values())


@dataclass(frozen=True)
class Joined:
    """Every example that any side has. One that a side lacks is unscored there."""

    sides: tuple[Examples, ...]
    places: tuple[Array, ...]  # of each side's examples among all
    structure: Structure
    weight: Array | None
    slices: Mapping[str, Column]

    def score(self, side: int, column: str) -> Score:
        score = self.sides[side].scores[column].spread_over(self.places[side], self.structure.rows)
        # Some harnesses write no row for an answer that failed. An example that is asked less on every side is no loss.
        own, fullest = self._answered[side], self._answered.max(0)
        return Score(score.values, score.share * own / fullest)

    @cached_property
    def _answered(self) -> Floats:
        """Each side's answers to each example, as a share of its usual number."""
        shares = np.zeros((len(self.sides), self.structure.rows))
        for own, side, place in zip(shares, self.sides, self.places, strict=True):
            own[place] = np.minimum(side.answers / np.quantile(side.answers, 0.9, method="higher"), 1)
        return shares


def join_examples(sides: Sequence[Examples], names: Sequence[str]) -> Joined:
    keys = reduce(np.union1d, (side.keys for side in sides))
    places = [np.searchsorted(keys, side.keys) for side in sides]
    if len(sides) == 2:
        _check_alike(sides[0], sides[1], " and ".join(names))

    def merged(columns: Sequence[Array | None], otherwise: Array) -> Array | None:
        given = [(place, column) for place, column in zip(places, columns, strict=True) if column is not None]
        for place, column in reversed(given):
            otherwise[place] = column
        return otherwise if given else None

    slices: dict[str, Column] = {}
    for name in dict.fromkeys(name for side in sides for name in side.slices):
        own = [side.slices.get(name) for side in sides]
        words = sorted({_NO_VALUE, *(word for each in own if each for word in each.words or ())}, key=numbers_first)
        place = {word: number for number, word in enumerate(words)}
        codes = [np.array([place[word] for word in each.words or ()])[each.values] if each else None for each in own]
        values = merged(codes, np.full(len(keys), place[_NO_VALUE]))
        slices |= {} if values is None else {name: Column(values, tuple(words))}
    group = merged([side.group for side in sides], keys.copy())
    numbered = None if group is None else np.unique(group, return_inverse=True)[1]
    weights = [None if side.weight is None else side.weight / side.weight.mean() for side in sides]
    structure = Structure(
        len(keys), max(side.seeds for side in sides), group=numbered, time=_time(sides, places, len(keys))
    )
    return Joined(tuple(sides), tuple(places), structure, merged(weights, np.ones(len(keys))), slices)


def _time(sides: Sequence[Examples], places: Sequence[Array], count: int) -> Array | None:
    """That of the side with the most. An example that it lacks takes the time of the one before."""
    dated = [(place, side.time) for place, side in zip(places, sides, strict=True) if side.time is not None]
    if not dated or (len(dated) > 1 and are_of_the_runs(dated[0][1], dated[-1][1])):
        return None
    place, time = max(dated, key=lambda each: len(each[0]))
    return np.asarray(time[np.maximum(np.searchsorted(place, np.arange(count), side="right") - 1, 0)])


def _check_alike(first: Examples, second: Examples, both: str) -> None:
    shared, own, other = np.intersect1d(first.keys, second.keys, assume_unique=True, return_indices=True)
    if 2 * len(shared) < min(len(first.keys), len(second.keys)):
        raise InputError(
            f"{both} have {len(first.keys):,} and {len(second.keys):,} {first.unit}s, but share only {len(shared):,}. "
            "Score both on the same ones, with the same IDs; --column id=NAME names their column or tag."
        )
    differences = {}
    if first.content is not None and second.content is not None:
        differences["what is asked or expected"] = first.content[own] != second.content[other]
    if first.group is not None and second.group is not None:
        differences["the group"] = regrouped(first.group[own], second.group[other])
    if first.weight is not None and second.weight is not None:
        weights = first.weight[own], second.weight[other]
        differences["the weight"] = ~np.isclose(weights[0] * weights[1].sum(), weights[1] * weights[0].sum(), rtol=1e-3)
    for name in first.slices.keys() & second.slices.keys():
        differences[name] = first.slices[name].as_given()[own] != second.slices[name].as_given()[other]
    if differing := [
        f"{what} in {counted(int(mask.sum()), first.unit)}" for what, mask in differences.items() if mask.any()
    ]:
        raise InputError(f"{both} have the same IDs, but differ on {listing(differing)}. Score both on one test set.")
