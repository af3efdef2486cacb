"""Judge the mean of a per-example score. No unscored example can help either side."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import bdtr

from comparator.arrays import Array
from comparator.evidence.example_scores import score_range
from comparator.evidence.examples import Score
from comparator.metrics.rows import Rows
from comparator.options import Role
from comparator.stats.exact import Permutation
from comparator.stats.method import MethodOnRows, More, Periods
from comparator.stats.rows import RowMethod
from comparator.stats.spread import NORMAL_FREEDOM, Outcome, Spread
from comparator.stats.time import TimeMethod

_FEW = 15  # settled on the skewed worlds of docs/calibration.md
_AVERAGED = 3  # examples a group, from which its mean has lost most of its skew


@dataclass(frozen=True)
class PassFailMethod(RowMethod):
    """Independent examples that each pass or fail. Plain intervals are too narrow on few, so some are imagined."""

    @cached_property
    def _changed(self) -> tuple[int, int]:
        change = self.candidate.score - self.baseline.score
        return int((change > 0).sum()), int((change < 0).sum())

    def summary(self, side: Role) -> Spread:
        passes = (self.baseline if side == "baseline" else self.candidate).score
        count = len(passes) + 4
        centre = (float(passes.sum()) + 2) / count
        error = (centre * (1 - centre) / count) ** 0.5
        return Spread(float(passes.mean()), error, NORMAL_FREEDOM, "Agresti-Coull", bounds=(0, 1), centre=centre)

    def change(self) -> Spread:
        (gained, lost), count = self._changed, self.structure.rows + 2
        if not (gained or lost):
            return super().change()
        centre = (gained - lost) / count
        error = (((gained + lost + 2) / count - centre**2) / count) ** 0.5
        value = (gained - lost) / self.structure.rows
        return Spread(value, error, NORMAL_FREEDOM, "Bonett-Price", bounds=(-1, 1), centre=centre)

    def harm(self) -> Spread:
        return self.change()

    def test(self) -> Permutation:
        """McNemar's, exactly."""
        changed = sum(self._changed)
        gains = np.random.default_rng(self.options.seed).binomial(changed, 0.5, 4096)
        p = min(2 * float(bdtr(min(self._changed), changed, 0.5)), 1.0)
        return Permutation(p, "exact", (2 * gains - changed) / self.structure.rows)


@dataclass(frozen=True)
class ScoreMethod(RowMethod):
    """Scores of any size. A few examples often miss the long tail of a skewed change, or show only part of it."""

    def change(self) -> Spread:
        change, structure = super().change(), self.structure
        if not change.varies or structure.rows >= _AVERAGED * structure.units:
            return change
        terms = structure.by_unit(self._influences["change"].by_row[0])
        skew = float((terms**3).sum() / (terms**2).sum() ** 1.5) if terms.any() else 0.0
        known = max((structure.units / _FEW) ** 2, 2)
        return replace(change, freedom=min(change.freedom, known), skew=skew)


@dataclass(frozen=True)
class ExampleMethod(MethodOnRows):
    """The figures are of the examples that both sides scored. Each interval also covers the extremes for the rest."""

    baseline: Score
    candidate: Score
    weight: Array | None

    def where(self, chosen: Array) -> Self:
        weight = None if self.weight is None else self.weight[chosen]
        baseline, candidate = self.baseline.take(chosen), self.candidate.take(chosen)
        structure = self.structure.where(chosen)
        return replace(self, structure=structure, baseline=baseline, candidate=candidate, weight=weight)

    def summary(self, side: Role) -> Spread:
        own = self.baseline if side == "baseline" else self.candidate
        ends = (own.filled(value) for value in self._range) if own.incomplete.any() else ()
        extremes = (self._over(each, each, each.scored) for each in ends)
        seen = self._seen.summary(side) if self._seen else Spread.undefined()
        return replace(seen, extremes=tuple(each.summary(side) for each in extremes if each))

    def change(self) -> Spread:
        seen = self._seen.change() if self._seen else Spread.undefined()
        return replace(seen, extremes=tuple(each.change() for each in self._extremes))

    def harm(self) -> Spread:
        seen = self._seen.harm() if self._seen else Spread.undefined()
        return replace(seen, extremes=tuple(each.harm() for each in self._extremes))

    def test(self) -> Permutation | None:
        return self._seen.test() if self._seen else Permutation(1.0, "exact", np.zeros(1))

    def p_values(self) -> dict[str, float | None]:
        return self._seen.p_values() if self._seen else {}

    def confirmed(self) -> bool:
        return all(each and each.confirmed() for each in (self._seen, *self._extremes))

    def outcome(self) -> Outcome:
        if self._seen and not self._extremes:
            return self._seen.outcome()
        return super().outcome()

    def more_needed(self) -> More:
        return self._seen.more_needed() if self._seen and not self._extremes else More()

    def over_time(self, most: int) -> Periods | None:
        return self._seen.over_time(most) if self._seen else None

    def by_seed(self) -> tuple[Array, Array] | None:
        return self._seen.by_seed() if self._seen else None

    def row_gains(self) -> Array:
        """Zero where a side has no score."""
        gains = np.zeros(self.structure.rows)
        gains[self._both] = self.gains
        return gains if self.weight is None else np.asarray(gains * self.weight)

    @cached_property
    def gains(self) -> Array:
        """Of each example that both sides scored."""
        change = (self.candidate.values.mean(0) - self.baseline.values.mean(0))[self._both]
        change[np.abs(change) <= 1e-12 * max(map(abs, self._range))] = 0
        return np.asarray(change if self.metric.higher_is_better else -change)

    @cached_property
    def _both(self) -> Array:
        return np.asarray(self.baseline.scored & self.candidate.scored)

    @cached_property
    def _seen(self) -> RowMethod | None:
        return self._over(self.baseline, self.candidate, self._both)

    @cached_property
    def _range(self) -> tuple[float, float]:
        return score_range(self.metric, (self.baseline, self.candidate))

    @cached_property
    def _extremes(self) -> list[RowMethod]:
        either = self.baseline.scored | self.candidate.scored
        if not (either & (self.baseline.incomplete | self.candidate.incomplete)).any():
            return []
        fills = (self._range, self._range[::-1])
        return [
            each
            for old, new in fills
            if (each := self._over(self.baseline.filled(old), self.candidate.filled(new), either))
        ]

    def _over(self, baseline: Score, candidate: Score, chosen: Array) -> RowMethod | None:
        weight = None if self.weight is None else self.weight[chosen]
        if not (chosen.any() if weight is None else weight.any()):
            return None

        def rows(score: Score) -> Rows:
            values = score.values[:, chosen].ravel()
            weights = np.empty(0) if weight is None else np.resize(weight, len(values))
            return Rows("regression", (), target=np.zeros(len(values)), score=values, weight=weights)

        sides, structure = (rows(baseline), rows(candidate)), self.structure.where(chosen)
        if structure.timeline:
            return TimeMethod(self.metric, self.options, structure, *sides)
        independent = structure.repeats == 1 and structure.group is None and weight is None and structure.rows > 1
        pass_fail = independent and all(((side.score == 0) | (side.score == 1)).all() for side in sides)
        return (PassFailMethod if pass_fail else ScoreMethod)(self.metric, self.options, structure, *sides)
