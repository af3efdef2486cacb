"""Give the rows of a table their time and their series, and IDs that tell them apart."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from comparator.arrays import Array
from comparator.evidence.guesses import Guess
from comparator.evidence.predictions import Ids, Predictions
from comparator.evidence.timeline import Timeline, as_text
from comparator.metrics.names import words
from comparator.options import Options
from comparator.sources.fold_names import squash
from comparator.sources.tables.column_words import guessed_role
from comparator.sources.tables.dates import with_clock
from comparator.sources.tables.ids import read_ids
from comparator.sources.tables.key_columns import find_column, given_column, model_column
from comparator.sources.tables.role_guesses import column
from comparator.sources.tables.table import Table
from comparator.sources.tables.time_columns import cutoff_column, find_times

_SERIES = {"series", "store", "shop", "item", "sku", "product", "ticker", "symbol", "site", "station", "sensor"}
_SERIES |= {"meter", "location", "region", "city", "country", "dept", "family", "horizon"}
_SERIES |= {"warehouse", "branch", "outlet", "plant", "zone", "market", "building", "asset", "route"}
_CLOCKS = {"hour", "hr", "time"}
_OF_A_NAME = {"id", "name", "code", "nbr", "number"}
_MOST_WINDOWS = 50  # more cutoffs than this are too short to be folds


@dataclass(frozen=True)
class Timing:
    time: str | None = None
    times: Array | None = None
    cutoff: str | None = None
    series: tuple[str, ...] = ()
    guesses: tuple[Guess, ...] = ()

    @staticmethod
    def of(table: Table, options: Options) -> "Timing":
        if options.turned_off("time"):
            return Timing()
        cutoff = cutoff_column(table, options)
        found = find_times(table, cutoff, options)
        if not found and cutoff and table.columns[cutoff].nunique() > _MOST_WINDOWS:
            found = {cutoff: table.times(cutoff)}
        if not found:
            return Timing(cutoff=cutoff)
        time, *others = found
        is_known = given_column(table, "time", options) or time not in table.columns or (time == "time" and not others)
        series = _series_columns(table, found[time], {time, cutoff}, options)
        clock = next((table.columns[name] for name in series if _names_a_clock(name)), None)
        times = found[time] if clock is None else with_clock(found[time], clock)
        return Timing(time, times, cutoff, series, () if is_known else (_guess(table, time, others),))

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that have no other role. Dates may be the rows' IDs too."""
        return tuple(filter(None, (None if squash(self.time) == "id" else self.time, self.cutoff, *self.series)))

    def applied(self, read: Predictions, table: Table) -> Predictions:
        """With the times. Rows of several series, or forecast several times, get IDs that tell them apart."""
        cutoffs = Timeline.of(table.times(self.cutoff)).point if self.cutoff else None
        if read.fold is None and cutoffs is not None and 1 <= cutoffs.max() < _MOST_WINDOWS:
            read = replace(read, fold=cutoffs.astype(np.int32))
        if self.times is None:
            return read
        series, ids = self._row_ids(table, cutoffs, read.repeat)
        if series is None:
            series = np.zeros(len(read), dtype=np.int8) if read.group is None else read.group
        recurs = read.ids is None or not _is_unique(read.ids.keys, read.repeat)
        return replace(read, time=self.times, series=series, ids=ids if ids and recurs else read.ids)

    def _row_ids(self, table: Table, cutoffs: Array | None, repeat: Array | None) -> tuple[Array | None, Ids | None]:
        """Each row's series; and IDs of series, time and cutoff, if those tell the rows apart."""
        assert self.times is not None
        parts = {name: _keys(table.columns[name], f"{name} in {table.name}") for name in self.series}
        if not parts and cutoffs is None:
            return None, None
        # The name of a lone series tells no rows apart. Other hours and horizons are of the same series.
        parts = {name: part for name, part in parts.items() if (part != part[0]).any()}
        of_series = [part for name, part in parts.items() if not ("horizon" in words(name) or _names_a_clock(name))]
        series = _mixed(of_series) if of_series else None
        keys = _mixed([*parts.values(), Timeline.of(self.times).point, *([] if cutoffs is None else [cutoffs])])
        names = _RowNames([table.columns[name] for name in self.series], self.times)
        return series, Ids(keys, names) if _is_unique(keys, repeat) else None


@dataclass(frozen=True)
class _RowNames:
    """For messages, and so made only for the rows that one names."""

    series: list["pd.Series[Any]"]
    times: Array

    def __getitem__(self, rows: Array) -> list[str]:
        columns = [*(own.iloc[rows].astype(str) for own in self.series), as_text(self.times[rows])]
        return [" ".join(parts) for parts in zip(*columns, strict=True)]


def as_labels(table: Table, name: str) -> "pd.Series[Any]":
    """Labels that sort as the times do."""
    times = table.times(name)
    return pd.Series(
        as_text(times) if times.dtype.kind == "M" else Timeline.of(times).point, index=table.columns[name].index
    )


def _keys(values: "pd.Series[Any]", subject: str) -> Array:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return np.asarray(read_ids(pd.Series(distinct), subject).keys[codes])


def _guess(table: Table, time: str, others: list[str]) -> Guess:
    reason = f"In {table.name}, the rows may be in time by {' or '.join((time, *others))}."
    return Guess("time", reason, column("time", time), tuple(column("time", name) for name in others))


def _series_columns(table: Table, times: Array, taken: set[str | None], options: Options) -> tuple[str, ...]:
    """Those that tell apart the rows of one time, and that recur at other times."""
    moments = pd.factorize(times)[0]
    if given := given_column(table, "id", options):
        names = like_ids = [given]
    else:
        like_ids = [name for name in table.columns if guessed_role(name) == "id" and not options.turned_off("id")]
        names = [*like_ids, *(filter(names_a_series, table.columns) if _count(moments) < len(moments) else ())]
    spoken_for = {
        *taken,
        model_column(table, options),
        *(find_column(table, role, options) for role in ("fold", "repeat", "seed")),
    }
    spoken_for.add(given_column(table, "group", options))
    free = {name: pd.factorize(table.columns[name])[0] for name in names if name not in spoken_for}
    chosen: list[str] = []
    keys = np.zeros(len(moments), dtype=np.int64)
    for name in sorted(free, key=lambda name: (-free[name].max(), squash(name))):
        finer, recurs = _mixed([keys, free[name]]), _count(_mixed([free[name], moments])) > _count(free[name])
        is_lone_series = name in like_ids and not free[name].any()
        if free[name].min() == 0 and recurs and (is_lone_series or _count(finer) > _count(keys)):
            chosen, keys = [*chosen, name], finer
    return tuple(chosen)


def names_a_series(name: str) -> bool:
    """Or anything else that tells apart the rows of one date."""
    parts = set(words(name))
    return _names_a_clock(name) or (bool(parts & _SERIES) and parts <= _SERIES | _OF_A_NAME)


def _names_a_clock(name: str) -> bool:
    parts = set(words(name))
    return bool(parts & _CLOCKS) and parts <= _CLOCKS | _OF_A_NAME | {"of", "day", "ending"}


def _count(keys: Array) -> int:
    return len(pd.unique(keys))


def _mixed(parts: list[Array]) -> Array:
    """One key for each combination."""
    keys = np.zeros(len(parts[0]), dtype=np.int64)
    for part in parts:
        keys = pd.util.hash_array(keys + part).view(np.int64)
    return keys


def _is_unique(keys: Array, repeat: Array | None) -> bool:
    return _count(keys if repeat is None else _mixed([keys, repeat])) == len(keys)
