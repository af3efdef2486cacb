"""When each row is from, in the periods by which rows are judged in time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from comparator.arrays import Array

TimeUnit = Literal["day", "time point"]
MOST_PERIODS = 800  # a longer series is summed into this many, since only its slowest waves matter
_FEWEST_DAYS = 30


@dataclass(frozen=True)
class Timeline:
    moments: Array  # the distinct times in order: dates, or numbers
    point: Array  # each row's place among them

    @staticmethod
    def of(time: Array) -> "Timeline":
        return Timeline(*np.unique(time, return_inverse=True))

    @cached_property
    def _day_of_moment(self) -> Array | None:
        """Counted from zero. None unless there are dates, at least daily."""
        if self.moments.dtype.kind != "M" or len(self.moments) < 2:
            return None
        if np.median(np.diff(self.moments) / np.timedelta64(1, "D")) > 1:
            return None
        return np.unique(self.moments.astype("datetime64[D]"), return_inverse=True)[1]

    @property
    def unit(self) -> TimeUnit:
        return "time point" if self._day_of_moment is None else "day"

    @property
    def length(self) -> int:
        """In that unit."""
        return len(self.moments) if self._day_of_moment is None else int(self._day_of_moment[-1]) + 1

    @cached_property
    def _period_of_moment(self) -> Array:
        """Whole days hide a daily cycle, which would mask what persists from day to day. A few days are cut finer."""
        if self._day_of_moment is None:
            return np.arange(len(self.moments))
        if self.length >= _FEWEST_DAYS:
            return self._day_of_moment
        return in_runs(np.arange(len(self.moments)), _FEWEST_DAYS)

    @property
    def periods(self) -> int:
        return int(self._period_of_moment[-1]) + 1

    def period(self, most: int = MOST_PERIODS) -> Array:
        """Each row's period, with neighbours merged if there are more than `most`."""
        return np.asarray(in_runs(self._period_of_moment, most)[self.point])

    def starts(self, most: int) -> Array:
        """When each of those periods begins."""
        first = self.moments[np.unique(in_runs(self._period_of_moment, most), return_index=True)[1]]
        return np.asarray(first.astype("datetime64[D]") if self._period_of_moment is self._day_of_moment else first)

    def follows(self, fold: Array) -> bool:
        """Whether each fold covers a stretch of time of its own, as a backtest's windows do, and is no random draw."""
        sizes = np.bincount(fold)
        means = (np.bincount(fold, self.point) / np.maximum(sizes, 1))[fold]
        return bool(np.var(self.point - means) < np.var(self.point) / 2)


def in_runs(rising: Array, most: int) -> Array:
    count = int(rising[-1]) + 1
    return rising if count <= most else rising * most // count


def as_text(moments: Array) -> list[str]:
    if moments.dtype.kind != "M":
        return [f"{moment:.12g}" for moment in moments.tolist()]
    whole_days = bool((moments == moments.astype("datetime64[D]")).all())
    return [text.replace("T", " ") for text in np.datetime_as_string(moments, "D" if whole_days else "s").tolist()]
