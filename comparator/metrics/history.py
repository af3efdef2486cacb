"""The true values of some series in time, from which MASE takes its scale."""

from dataclasses import dataclass, field

import numpy as np

from comparator.arrays import Array, Floats


@dataclass(frozen=True)
class History:
    series: Array  # counted from zero
    time: Array
    truth: Array
    _by_season: dict[int, Floats] = field(default_factory=dict)

    def naive_error(self, season: int) -> Floats:
        """For each series, the mean error of repeating the truth from `season` steps before.

        It is NaN where the series is too short or never changes, or where any has two truths for one time.
        """
        if season not in self._by_season:
            self._by_season[season] = self._measured(season)
        return self._by_season[season]

    def _measured(self, season: int) -> Floats:
        order, count = np.lexsort((self.time, self.series)), int(self.series.max()) + 1
        owner, time, truth = self.series[order], self.time[order], self.truth[order].astype(float)
        again = (owner[1:] == owner[:-1]) & (time[1:] == time[:-1])  # forecast from several cutoffs
        if (again & (truth[1:] != truth[:-1])).any():
            return np.full(count, np.nan)
        once = np.append(True, ~again)
        owner, truth = owner[once], truth[once]
        within = owner[season:] == owner[:-season]
        steps, of_series = np.abs(truth[season:] - truth[:-season])[within], owner[season:][within]
        naive = np.bincount(of_series, steps, count) / np.bincount(of_series, minlength=count)
        return np.asarray(np.where(naive > 0, naive, np.nan))
