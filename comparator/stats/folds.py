"""Judge one metric from paired fold scores, by Nadeau and Bengio's corrected t."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from comparator.arrays import Floats
from comparator.evidence.design import Design
from comparator.options import Role
from comparator.stats.exact import Permutation, least_p, rounding_error, sign_flip, snap, wilcoxon
from comparator.stats.method import Method, More
from comparator.stats.spread import Outcome, Spread, gap, outcome_of


@dataclass(frozen=True)
class FoldMethod(Method):
    evidence = "folds"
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
        return self._summaries[side]

    @cached_property
    def _summaries(self) -> dict[Role, Spread]:
        sides: dict[Role, Floats] = {"baseline": self.baseline, "candidate": self.candidate}
        return {side: replace(Spread.of_mean(scores), bounds=self.metric.bounds) for side, scores in sides.items()}

    def level(self) -> Spread:
        plain = self.summary("candidate")
        if plain.error <= 1e-13 * abs(plain.value or 0.0) and least_p(len(self.candidate)) > self.options.alpha:
            return self._constant(plain.value)
        if self.design.reuses_rows:
            return replace(Spread.of_mean(self.candidate, self.design.overlap, "corrected t"), bounds=plain.bounds)
        return plain

    def change(self) -> Spread:
        return self._change

    @cached_property
    def _change(self) -> Spread:
        if not np.ptp(self.differences):
            return self._constant(float(self.differences[0]))
        method = "corrected t" if self.design.overlap else "paired t"
        return Spread.of_mean(self.differences, self.design.overlap, method)

    def _constant(self, value: float | None) -> Spread:
        """Equal scores have no spread. The exact test rejects every other value, or none at all."""
        return Spread(value, method="exact test", least_p=least_p(len(self.candidate)))

    def apart_by(self) -> float:
        """The distance between the two models' own intervals, beyond rounding."""
        alpha = self.options.alpha
        return gap(self.summary("baseline").estimate(alpha), self.summary("candidate").estimate(alpha)) - self.tolerance

    @cached_property
    def _permutation(self) -> Permutation:
        return sign_flip(self.differences, self.options.resamples, self.options.seed, self.tolerance)

    def test(self) -> Permutation:
        return self._permutation

    def p_values(self) -> dict[str, float | None]:
        change = self.change()
        without_spread = None if self.differences.any() else 1.0
        corrected_t = change.p_value() if change.varies else without_spread
        return {"wilcoxon": wilcoxon(self.differences), "permutation": self.test().p, "corrected_t": corrected_t}

    def outcome(self) -> Outcome:
        if not self.differences.any():
            return "equivalent"
        # A change that equals the margin but for rounding does not exceed it.
        return outcome_of(*self.difference().gain(self.metric.higher_is_better), self.options.margin + self.tolerance)

    def more_needed(self) -> More:
        seen, alpha, scores = Spread.of_mean(self.differences), self.options.alpha, len(self.differences)
        room = abs(abs(seen.value or 0.0) - self.options.margin)
        step = (self.design.folds or 1) if self.design.is_grid else 1
        counts = scores + step * np.arange(1, 101)
        errors = seen.error * np.sqrt(scores * (1 / counts + self.design.overlap))
        enough = -stdtrit(counts - 1, alpha / 2) * errors < room
        if seen.error <= 1e-9 * room:  # with no spread, it is for the exact test to decide
            enough &= np.array([least_p(count) for count in counts.tolist()]) <= alpha
        return More(folds=int(counts[enough][0]) - scores if enough.any() else None)
