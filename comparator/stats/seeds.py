"""Judge one metric from a score for each seed on one test set. Seeds are not pairs, so it is Welch's t."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np

from comparator.arrays import Array, Floats
from comparator.options import Role
from comparator.stats.exact import Permutation, rounding_error, sampled_p
from comparator.stats.method import Method, More, least
from comparator.stats.spread import Outcome, Spread

_ENUMERATED = 20_000
_CELLS = 5_000_000


@dataclass(frozen=True)
class SeedMethod(Method):
    evidence = "seeds"
    baseline: Floats
    candidate: Floats

    def summary(self, side: Role) -> Spread:
        scores = self.baseline if side == "baseline" else self.candidate
        return replace(Spread.of_mean(scores), bounds=self.metric.bounds)

    def change(self) -> Spread:
        return self._change(len(self.baseline), len(self.candidate))

    def _change(self, *counts: int) -> Spread:
        """With this many seeds on each side."""
        sides, tolerance = (self.baseline, self.candidate), rounding_error(self.baseline, self.candidate)
        value = float(self.candidate.mean() - self.baseline.mean())
        value = value if abs(value) > tolerance else 0.0
        if all(np.ptp(side) <= tolerance for side in sides):
            return Spread(value, method="exact test", least_p=min(2 / comb(sum(counts), counts[0]), 1.0))
        parts = [float(side.var(ddof=1)) / count for side, count in zip(sides, counts, strict=True)]
        inverse = sum((part / sum(parts)) ** 2 / (count - 1) for part, count in zip(parts, counts, strict=True))
        return Spread(value, sum(parts) ** 0.5, 1 / inverse, "Welch's t")

    def test(self) -> Permutation:
        return self._permutation

    @cached_property
    def _permutation(self) -> Permutation:
        """Deal the seeds to the two sides afresh."""
        pooled, size = np.concatenate([self.baseline, self.candidate]), len(self.candidate)
        pooled -= pooled.mean()
        exact = comb(len(pooled), size) <= _ENUMERATED
        if exact:
            dealt = np.array(list(combinations(pooled, size)))
        else:
            draws = max(min(self.options.resamples, _CELLS // len(pooled)), 99)
            dealt = np.random.default_rng(self.options.seed).permuted(np.tile(pooled, (draws, 1)), axis=1)[:, :size]
        null = dealt.sum(1) * (1 / size + 1 / len(self.baseline))
        reach = abs(self.change().value or 0.0) * (1 - 1e-9)
        p = float(np.mean(np.abs(null) >= reach)) if exact else sampled_p(null, reach)
        return Permutation(p, "exact" if exact else "sampled", null)

    def p_values(self) -> dict[str, float | None]:
        change = self.change()
        return {"permutation": self.test().p, "welch_t": change.p_value() if change.varies else None}

    def outcome(self) -> Outcome:
        if not (self.change().varies or self.change().value):
            return "equivalent"
        return super().outcome()

    def more_needed(self) -> More:
        old, new = len(self.baseline), len(self.candidate)
        return More(folds=least(range(1, 101), lambda more: self._settles(self._change(old + more, new + more))))

    def by_seed(self) -> tuple[Array, Array]:
        return self.baseline, self.candidate
