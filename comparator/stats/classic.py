"""The familiar recipe: intervals that are apart decide; otherwise the permutation test does."""

from dataclasses import dataclass

from comparator.arrays import Floats
from comparator.stats.exact import sign_flip, snap
from comparator.stats.folds import FoldMethod
from comparator.stats.spread import Outcome


@dataclass(frozen=True)
class ClassicMethod(FoldMethod):
    def outcome(self) -> Outcome:
        gains, margin = self.gains, self.options.margin
        if not gains.any():
            return "equivalent"
        ahead = gains.mean() > 0
        if self.apart_by() > margin or self._positive((gains if ahead else -gains) - margin):
            return "better" if ahead else "worse"
        return "equivalent" if self._positive(margin + gains) and self._positive(margin - gains) else "inconclusive"

    def _positive(self, values: Floats) -> bool:
        values = snap(values, self.tolerance)
        test = sign_flip(values, self.options.resamples, self.options.seed, self.tolerance)
        return bool(values.mean() > 0) and test.p <= self.options.alpha
