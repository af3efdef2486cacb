"""How one metric is judged from one kind of evidence. Verdicts, gates, slices and rankings all go through this."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

from comparator.arrays import Array
from comparator.metrics.metric import Metric
from comparator.options import Options, Role
from comparator.stats.exact import Permutation
from comparator.stats.spread import Estimate, Outcome, Spread, outcome_of

EvidenceKind = Literal["folds", "rows", "seeds"]


@dataclass(frozen=True)
class More:
    """How much more would settle an inconclusive outcome, were the change to hold. None where no amount would."""

    rows: int | None = None
    folds: int | None = None  # or seeds, on each side


@dataclass(frozen=True)
class Method(ABC):
    evidence: ClassVar[EvidenceKind]
    metric: Metric
    options: Options

    @abstractmethod
    def summary(self, side: Role) -> Spread:
        """One model's own score."""

    @abstractmethod
    def change(self) -> Spread:
        """The candidate's score minus the baseline's."""

    @abstractmethod
    def test(self) -> Permutation:
        """The changes that chance would give."""

    @abstractmethod
    def p_values(self) -> dict[str, float | None]:
        """By the names that a verdict gives them."""

    @abstractmethod
    def more_needed(self) -> More: ...

    def difference(self) -> Estimate:
        return self.change().estimate(self.options.alpha)

    def outcome(self) -> Outcome:
        outcome = outcome_of(*self.difference().gain(self.metric.higher_is_better), self.options.margin)
        return "inconclusive" if outcome in ("better", "worse") and not self.confirmed() else outcome

    def level(self) -> Spread:
        """The candidate's score, as a floor or ceiling must see it."""
        return self.summary("candidate")

    def harm(self) -> Spread:
        """The change, as a rule against harm must see it."""
        return self.change()

    def confirmed(self) -> bool:
        """Whether a change whose interval clears the margin also passes any test that the method asks for."""
        return True

    def by_seed(self) -> tuple[Array, Array] | None:
        """The baseline's and the candidate's score from each of their seeds, where there are several."""
        return None
