"""The result for one metric."""

from dataclasses import dataclass

import numpy as np

from comparator.stats.exact import Permutation
from comparator.stats.method import EvidenceKind
from comparator.stats.spread import Estimate, Outcome

_BINS = 41


@dataclass(frozen=True)
class PValues:
    """Two-sided. The first three are over folds or data sets; with seeds alone, `permutation` is over those."""

    wilcoxon: float | None = None
    permutation: float | None = None
    corrected_t: float | None = None
    row_permutation: float | None = None
    welch_t: float | None = None
    diebold_mariano: float | None = None


@dataclass(frozen=True)
class Chance:
    """The permutation distribution of the difference, in equal bins from -limit to +limit."""

    method: str
    limit: float
    shares: tuple[float, ...]

    @staticmethod
    def of(test: Permutation) -> "Chance":
        null = test.null[np.isfinite(test.null)]
        limit = float(np.abs(null).max(initial=0)) or 1.0
        bins = np.minimum((null / limit + 1) * (_BINS / 2), _BINS - 1).astype(int)
        counts = np.bincount(bins, minlength=_BINS)
        shares = (counts + counts[::-1]) / (2 * len(test.null))  # it is symmetric by construction
        return Chance(test.method, limit, tuple(shares.round(5).tolist()))


@dataclass(frozen=True)
class OverFolds:
    """The fold scores, each model's t interval over them, and the corrected interval of the difference."""

    baseline_scores: tuple[float, ...]
    candidate_scores: tuple[float, ...]
    baseline: Estimate
    candidate: Estimate
    difference: Estimate


@dataclass(frozen=True)
class OverSeeds:
    """Each seed's score on the one test set. They are not pairs."""

    baseline_scores: tuple[float, ...]
    candidate_scores: tuple[float, ...]


@dataclass(frozen=True)
class OverExamples:
    """On how many examples the candidate did better or worse, and how many lack a score for some answer."""

    better: int
    same: int
    worse: int
    baseline_unscored: int
    candidate_unscored: int


@dataclass(frozen=True)
class OverDataSets:
    """On how many data sets the candidate did better or worse."""

    better: int
    same: int
    worse: int
    relative: bool  # then the difference is a share of the baseline, and each model's score a geometric mean


@dataclass(frozen=True)
class Comparison:
    """One metric. The difference is candidate minus baseline, in the metric's units."""

    higher_is_better: bool
    outcome: Outcome
    evidence: EvidenceKind
    baseline: Estimate
    candidate: Estimate
    difference: Estimate
    wins: int | None
    intervals_overlap: bool | None
    p_values: PValues
    over_folds: OverFolds | None
    chance: Chance | None
    detectable: float | None  # the smallest true gain that this evidence would show four times in five
    unseen: float | None = None  # what errors too rare to show in these rows could cost; `not_worse` allows for it
    more_rows: int | None = None  # would settle the outcome four times in five, were the change to hold
    more_folds: int | None = None  # or data sets, or seeds on each side
    more_time: int | None = None  # in the design's `time_unit`
    over_seeds: OverSeeds | None = None
    over_examples: OverExamples | None = None
    over_data_sets: OverDataSets | None = None

    @property
    def is_relative(self) -> bool:
        return bool(self.over_data_sets and self.over_data_sets.relative)

    def size_in_words(self, size: float) -> str:
        """A margin, in this metric's units."""
        return f"{100 * size:g}%" if self.is_relative else f"{size:g}"

    @property
    def gain(self) -> float:
        """The difference, turned so that up is good."""
        return (self.difference.value or 0.0) * (1 if self.higher_is_better else -1)
