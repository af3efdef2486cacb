"""How one metric is judged from one kind of evidence. Verdicts, gates, slices and rankings all go through this."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, Self, TypeVar

import numpy as np
from scipy.special import chdtri, ndtri

from comparator.arrays import Array
from comparator.evidence.structure import Structure
from comparator.metrics.metric import Metric
from comparator.options import Options, Role
from comparator.stats.exact import Permutation
from comparator.stats.spread import Estimate, Outcome, Spread, outcome_of

EvidenceKind = Literal["folds", "rows", "seeds", "data_sets"]
MOST_TIMES = 100  # as much evidence as is ever advised
_FACTORS: list[float] = np.geomspace(1.1, MOST_TIMES, 48).tolist()
Amount = TypeVar("Amount", int, float)


def least(rising: Sequence[Amount], is_enough: Callable[[Amount], bool]) -> Amount | None:
    place = bisect_left(rising, True, key=is_enough)
    return rising[place] if place < len(rising) else None


@dataclass(frozen=True)
class More:
    """What would settle an inconclusive outcome four times in five, were the change to hold. None if out of reach."""

    rows: int | None = None
    folds: int | None = None  # or seeds, on each side
    time: int | None = None  # in the timeline's unit


@dataclass(frozen=True)
class Periods:
    starts: Array
    sizes: Array
    changes: Array


@dataclass(frozen=True)
class Method(ABC):
    evidence: ClassVar[EvidenceKind]
    # Advice assumes a spread that the true one exceeds this often. Settled on the advice worlds of docs/calibration.md.
    spread_exceeded: ClassVar[float] = 0.3
    metric: Metric
    options: Options

    @abstractmethod
    def summary(self, side: Role) -> Spread:
        """One model's own score."""

    @abstractmethod
    def change(self) -> Spread:
        """The candidate's score minus the baseline's."""

    @abstractmethod
    def test(self) -> Permutation | None:
        """The changes that chance would give, where swapping the models at random can show them."""

    @abstractmethod
    def p_values(self) -> dict[str, float | None]:
        """By the names that a verdict gives them."""

    @abstractmethod
    def more_needed(self) -> More: ...

    def difference(self) -> Estimate:
        return self._difference

    @cached_property
    def _difference(self) -> Estimate:
        return self.change().estimate(self.options.alpha)

    @cached_property
    def own_intervals(self) -> tuple[Estimate, Estimate]:
        """The baseline's, and the candidate's."""
        return self.summary("baseline").estimate(self.options.alpha), self.summary("candidate").estimate(
            self.options.alpha
        )

    def outcome(self) -> Outcome:
        outcome = outcome_of(*self.difference().gain(self.metric.higher_is_better), self.options.margin)
        return "inconclusive" if outcome in ("better", "worse") and not self.confirmed() else outcome

    def is_relative(self) -> bool:
        """Whether the change is a share of the baseline."""
        return False

    def level(self) -> Spread:
        """The candidate's score, as a floor or ceiling must see it."""
        return self.summary("candidate")

    def harm(self) -> Spread:
        """The change, as a rule against harm must see it."""
        return self.change()

    def confirmed(self) -> bool:
        """Whether a change whose interval clears the margin also passes any test that the method asks for."""
        return True

    def _settles(self, then: Spread, drift: float | None = None) -> bool:
        """Whether a study with that spread would decide four times in five. Its change may drift by its whole error."""
        now, alpha = self.change(), self.options.alpha
        room = abs(abs(now.value or 0.0) - self.options.margin)
        # The spread is only as well known as today's degrees of freedom allow, and a hopeful study has understated it.
        doubt = float(now.freedom / chdtri(now.freedom, 1 - self.spread_exceeded)) ** 0.5
        slack = float(ndtri(0.8)) * (then.error if drift is None else drift)
        return then.least_p <= alpha and doubt * (then.half_width(alpha) + slack) < room

    def _times_needed(self, spread_at: Callable[[float], Spread]) -> float | None:
        """By what factor the evidence must grow."""
        return least(_FACTORS, lambda times: self._settles(spread_at(times)))

    def over_time(self, most: int) -> "Periods | None":
        """The change in each of at most so many periods, where the evidence is in time."""
        return None

    def by_seed(self) -> tuple[Array, Array] | None:
        """The baseline's and the candidate's score from each of their seeds, where there are several."""
        return None


@dataclass(frozen=True)
class MethodOnRows(Method):
    """One that can be held to some of its rows, and so be sliced and searched."""

    evidence = "rows"
    structure: Structure

    @abstractmethod
    def where(self, chosen: Array) -> Self:
        """On the rows chosen from one repeat."""

    @abstractmethod
    def row_gains(self) -> Array:
        """What each row adds to the change, turned so that up is good."""

    def on_segment(self, chosen: Array) -> Self:
        """As `where`, but by another metric if this one can say nothing of such rows."""
        return self.where(chosen)
