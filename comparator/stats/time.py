"""Judge one metric from rows, or from a backtest's scores, whose neighbours in time resemble each other."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from comparator.arrays import Array, Floats
from comparator.evidence.timeline import Timeline
from comparator.options import Role
from comparator.stats.exact import least_p
from comparator.stats.far_apart import limited
from comparator.stats.folds import FoldMethod
from comparator.stats.method import More, Periods
from comparator.stats.noise import Noise, Quantity
from comparator.stats.persistence import LongRun, diebold_mariano
from comparator.stats.rows import RowMethod
from comparator.stats.spread import Spread

# Fewer scores cannot show their own persistence, and the corrected t allows for as much as is usual.
FEWEST_WINDOWS = 10
_STRETCHES = 15


@dataclass(frozen=True)
class TimeMethod(RowMethod):
    """Rows are summed by period, so that series which share a shock count once."""

    spread_exceeded = 0.12  # a short series also understates how long its errors persist

    @property
    def _timeline(self) -> Timeline:
        assert self.structure.timeline, "it is chosen only for rows in time"
        return self.structure.timeline

    def change(self) -> Spread:
        return limited(
            super().change(),
            self.metric,
            overall=lambda side: self._influences[side].value,
            level=self.summary,
            typical=self._typical,
            power=2 if self.metric.follows_mse else 1,
        )

    def _typical(self, side: Role) -> float:
        rows = self.baseline if side == "baseline" else self.candidate
        stretch = np.resize(self._timeline.period(_STRETCHES), len(rows))
        sizes = rows.totals(stretch)
        losses = [self.metric.value(rows.take(stretch == each)) for each in np.flatnonzero(sizes)]
        return float(np.quantile(np.abs(losses), 0.5, weights=sizes[sizes > 0], method="inverted_cdf"))

    def test(self) -> None:
        """Swapping single rows would take them for independent."""

    def p_values(self) -> dict[str, float | None]:
        value = self.change().value
        if value is None or not self.metric.has_influence or len(self._timeline.moments) < 2:
            return {}
        point = self._timeline.point
        return {"diebold_mariano": diebold_mariano(self._totals("change", point) + value * np.bincount(point))}

    def confirmed(self) -> bool:
        differing_periods = np.count_nonzero(np.bincount(self._period, self._differing))
        return least_p(min(int(differing_periods), self._differing_units)) <= self.options.alpha

    def over_time(self, most: int) -> Periods | None:
        """To first order, since a period may be too short to have a score of its own."""
        value = self.change().value
        if value is None or self._timeline.periods < 2:
            return None
        period = self._timeline.period(most)
        sizes = np.bincount(period)
        return Periods(self._timeline.starts(most), sizes, value + self._totals("change", period) / sizes)

    def more_needed(self) -> More:
        change, timeline = self.change(), self._timeline
        if not change.varies:
            return More()
        noise, long_run = self._noise("change"), self._long_run("change")

        def if_longer(times: float) -> Spread:
            periods = max(ceil(timeline.length * times), timeline.periods)
            grown = noise.with_more_rows(times, self.structure)
            spread = replace(grown, rows_freedom=long_run.terms_if_longer(times, periods)).spread(0)
            return replace(spread, least_p=least_p(periods))

        times = self._times_needed(if_longer)
        if times is None:
            return More()
        return More(rows=ceil((times - 1) * self.structure.rows), time=ceil((times - 1) * timeline.length))

    @cached_property
    def _period(self) -> Array:
        return self._timeline.period()

    def _long_run(self, of: Quantity) -> LongRun:
        return LongRun.of(self._totals(of, self._period) / self.structure.rows)

    def _sampled(self, of: Quantity) -> Noise:
        plain, structure = super()._sampled(of), self.structure
        if self._timeline.periods < 2:
            return plain
        long_run = self._long_run(of)
        in_time = replace(plain, rows=long_run.variance, rows_freedom=min(long_run.terms, plain.rows_freedom))
        if structure.design.kind == "time":  # what sets such folds apart is partly time, which is now counted
            in_time = replace(in_time, training=max(plain.training - max(long_run.variance - plain.rows, 0.0), 0.0))
        if structure.group is None:
            return in_time
        return max(in_time, plain, key=lambda noise: noise.spread(0).half_width(self.options.alpha))

    def _spread(self, of: Quantity) -> Spread:
        spread = super()._spread(of)
        method = f"{spread.method}, in time" if spread.varies else spread.method
        return replace(spread, method=method, least_p=max(spread.least_p, least_p(self._timeline.periods)))


@dataclass(frozen=True)
class WindowsMethod(FoldMethod):
    """A score for each of a few windows, in time order."""

    def change(self) -> Spread:
        scores = {"baseline": self.baseline, "candidate": self.candidate}
        return limited(
            super().change(),
            self.metric,
            overall=lambda side: float(scores[side].mean()),
            level=lambda side: self._spread_of(scores[side]),
            typical=lambda side: float(np.quantile(np.abs(scores[side]), 0.5, method="lower")),
        )


@dataclass(frozen=True)
class BacktestMethod(WindowsMethod):
    """The same for many windows."""

    spread_exceeded = TimeMethod.spread_exceeded

    def _spread_of(self, scores: Floats, more: int = 0) -> Spread:
        count = len(scores) + more
        long_run = LongRun.of((scores - scores.mean()) / len(scores))
        error = (long_run.variance * len(scores) / count) ** 0.5
        return Spread(
            float(scores.mean()), error, long_run.terms_if_longer(count / len(scores), count), "folds in time"
        )

    def over_time(self, most: int) -> Periods:
        windows = Timeline.of(np.arange(1.0, len(self.differences) + 1))
        period = windows.period(most)
        sizes = np.bincount(period)
        return Periods(windows.starts(most), sizes, np.bincount(period, self.differences) / sizes)

    def p_values(self) -> dict[str, float | None]:
        return super().p_values() | {"diebold_mariano": diebold_mariano(self.differences)}
