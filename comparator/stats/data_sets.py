"""Judge one metric over many data sets. Each is one unit, however large it is and however it was split."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import exp, expm1, inf, log

import numpy as np

from comparator.arrays import Floats
from comparator.evidence.design import Design
from comparator.metrics.metric import Metric
from comparator.options import Options, Role
from comparator.stats.exact import rounding_error, snap, wilcoxon
from comparator.stats.folds import FoldMethod
from comparator.stats.method import Method
from comparator.stats.spread import Outcome, Spread

_RATIOS = ("mape", "wape", "mase")  # which have no units to begin with
_PERCENT = 100
_EXACT_WILCOXON = 50  # as in SciPy and R, so that it agrees with published studies
_MOST_LOG = 700  # beyond which exp overflows


@dataclass(frozen=True)
class DataSetMethod(FoldMethod):
    """The folds' t, with no correction, since data sets share no rows. A relative change is taken in logarithms."""

    evidence = "data_sets"
    own: Mapping[str, Method]  # each set's, where both sides have a value
    unknown: int  # sets on which only one side has
    relative: bool

    @staticmethod
    def of(metric: Metric, options: Options, each: Mapping[str, Method], unknown: int) -> "DataSetMethod":
        values = {name: (own.summary("baseline").value, own.summary("candidate").value) for name, own in each.items()}
        defined = [name for name, pair in values.items() if None not in pair]
        unknown += sum(pair.count(None) == 1 for pair in values.values())
        baseline, candidate = np.array([values[name] for name in defined], dtype=float).reshape(-1, 2).T
        relative = _has_units(metric, np.concatenate([baseline, candidate]) * metric.sign)
        own = {name: each[name] for name in defined}
        return DataSetMethod(
            metric, options, baseline, candidate, Design("independent", len(own)), own, unknown, relative
        )

    def is_relative(self) -> bool:
        return self.relative

    @cached_property
    def tolerance(self) -> float:
        return 1e-9 if self.relative or not self.own else rounding_error(self.baseline, self.candidate)

    @cached_property
    def differences(self) -> Floats:
        return snap(self._changes_to(self.candidate), self.tolerance)

    def _changes_to(self, candidate: Floats) -> Floats:
        if not self.relative:
            return candidate - self.baseline
        sign = self.metric.sign
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(np.maximum(candidate * sign, 0) / (self.baseline * sign + 0.0))
        # An error of zero gives no ratio, so it counts as the largest change on any other set.
        most = float(np.abs(logs[np.isfinite(logs)]).max(initial=0)) or log(2)
        return np.asarray(sign * np.nan_to_num(logs, nan=0.0, posinf=most, neginf=-most))

    def summary(self, side: Role) -> Spread:
        scores, sign = self.baseline if side == "baseline" else self.candidate, self.metric.sign
        if len(scores) < 2:
            return Spread.undefined()
        if not self.relative:
            return super().summary(side)
        logs = Spread.of_mean(sign * np.log(sign * scores[scores != 0])) if scores.any() else Spread.undefined()
        return replace(logs, method="geometric mean", back=lambda x: sign * exp(min(sign * x, _MOST_LOG)))

    def level(self) -> Spread:
        if self.relative and not self.metric.is_loss and not self.candidate.all():
            return Spread.of_mean(
                self.candidate
            )  # a geometric mean would leave out the sets on which it scored nothing
        return self.summary("candidate") if self.relative or len(self.own) < 2 else super().level()

    @cached_property
    def _change(self) -> Spread:
        if len(self.own) < 2:
            return Spread.undefined()
        return replace(self._over(self.differences), extremes=tuple(map(self._over, self._extremes)))

    def _over(self, changes: Floats) -> Spread:
        spread, sign = self._spread_of(changes) if np.ptp(changes) else self._constant(changes[0]), self.metric.sign
        if not self.relative:
            return replace(spread, method="t over data sets") if spread.varies else spread
        return replace(
            spread, method="t over data sets, relative", back=lambda x: sign * expm1(min(sign * x, _MOST_LOG))
        )

    @cached_property
    def _extremes(self) -> list[Floats]:
        """The changes, had every missing score been at its worst, and at its best."""
        ends = [[end.value for end in own.change().extremes if end.value is not None] for own in self.own.values()]
        if not (self.unknown or any(ends)):
            return []
        seen, most = self.candidate - self.baseline, float(np.abs(self.differences).max())
        extremes = []
        for extreme, unknown in ((min, -most), (max, most)):
            changes = [extreme(own, default=change) for own, change in zip(ends, seen, strict=True)]
            extremes.append(np.append(self._changes_to(self.baseline + changes), [unknown] * self.unknown))
        return extremes

    def p_values(self) -> dict[str, float | None]:
        if len(self.own) < 2:
            return {}
        return {"wilcoxon": wilcoxon(self.differences, _EXACT_WILCOXON), "permutation": self.test().p}

    def outcome(self) -> Outcome:
        return (
            "inconclusive" if len(self.own) < 2 or (self.unknown and not self.differences.any()) else super().outcome()
        )


def _has_units(metric: Metric, sizes: Floats) -> bool:
    """Whether its scale is the data set's own, as that of an RMSE is."""
    is_unbounded = max(map(abs, metric.bounds)) == inf and metric.standard_name.partition("_")[0] not in _RATIOS
    return bool(len(sizes) and is_unbounded and sizes.min() >= 0 and (metric.is_loss or sizes.max() > _PERCENT))
