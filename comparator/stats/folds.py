"""Judge one metric from paired fold scores, by Nadeau and Bengio's corrected t."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from comparator.arrays import Floats
from comparator.evidence.design import Design
from comparator.options import Role
from comparator.stats.exact import Permutation, least_p, rounding_error, sign_flip, snap, wilcoxon
from comparator.stats.method import EvidenceKind, Method, More, least
from comparator.stats.spread import Outcome, Spread, gap, outcome_of


def _widening(overlap: float) -> float:
    """Nadeau and Bengio's correction falls short for underfitted models, the more so the larger the test part.

    In one k-fold, the few degrees of freedom cover for that. This is the least that holds in docs/calibration.md.
    """
    return 2 + 6 * min(overlap, 1) ** 2


@dataclass(frozen=True)
class FoldMethod(Method):
    evidence: ClassVar[EvidenceKind] = "folds"
    baseline: Floats
    candidate: Floats
    design: Design

    @cached_property
    def tolerance(self) -> float:
        return rounding_error(self.baseline, self.candidate)

    @cached_property
    def differences(self) -> Floats:
        return snap(self.candidate - self.baseline, self.tolerance)

    @property
    def gains(self) -> Floats:
        return self.differences if self.metric.higher_is_better else -self.differences

    def summary(self, side: Role) -> Spread:
        scores = self.baseline if side == "baseline" else self.candidate
        return replace(Spread.of_mean(scores), bounds=self.metric.bounds)

    def level(self) -> Spread:
        plain = self.summary("candidate")
        if plain.error <= 1e-13 * abs(plain.value or 0.0) and least_p(len(self.candidate)) > self.options.alpha:
            return self._constant(plain.value)
        if self.design.reuses_rows or self.design.kind == "time":
            return replace(self._spread_of(self.candidate), bounds=plain.bounds)
        return plain

    def change(self) -> Spread:
        return self._change

    @cached_property
    def _change(self) -> Spread:
        if not np.ptp(self.differences):
            return self._constant(float(self.differences[0]))
        return self._spread_of(self.differences)

    def _spread_of(self, scores: Floats, more: int = 0) -> Spread:
        overlap = self.design.overlap
        method = "corrected t" if overlap else "paired t"
        if self.design.reuses_rows:
            overlap, method = overlap * _widening(overlap), "corrected t, widened for reused rows"
        return replace(Spread.of_mean(scores, overlap, more), method=method)

    def _constant(self, value: float | None) -> Spread:
        """Equal scores have no spread. The exact test rejects every other value, or none at all."""
        return Spread(value, method="exact test", least_p=least_p(len(self.candidate)))

    def apart_by(self) -> float:
        """The distance between the two models' own intervals, beyond rounding."""
        return gap(*self.own_intervals) - self.tolerance

    @cached_property
    def _permutation(self) -> Permutation:
        return sign_flip(self.differences, self.options.resamples, self.options.seed, self.tolerance)

    def test(self) -> Permutation:
        return self._permutation

    def p_values(self) -> dict[str, float | None]:
        published = Spread.of_mean(self.differences, self.design.overlap)
        without_spread = None if self.differences.any() else 1.0
        corrected_t = published.p_value() if self.change().varies else without_spread
        return {"wilcoxon": wilcoxon(self.differences), "permutation": self.test().p, "corrected_t": corrected_t}

    def outcome(self) -> Outcome:
        if not self.differences.any():
            return "equivalent"
        # A change that equals the margin but for rounding does not exceed it.
        return outcome_of(*self.difference().gain(self.metric.higher_is_better), self.options.margin + self.tolerance)

    def more_needed(self) -> More:
        scores, varies = len(self.differences), self.change().varies
        if varies and (self.design.is_grid or self.design.reuses_rows):
            return More()  # more splits of the same rows add next to nothing

        def spread_with(more: int) -> Spread:
            """With no spread, it is for the exact test to decide."""
            return self._spread_of(self.differences, more) if varies else Spread(0.0, least_p=least_p(scores + more))

        step = (self.design.folds or 1) if self.design.is_grid else max(scores // 10, 1)
        return More(folds=least(range(step, 101 * step, step), lambda more: self._settles(spread_with(more))))
