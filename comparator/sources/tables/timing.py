"""Which columns of a table say when each row is from, which series it belongs to, and when it was forecast."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.predictions import Ids, Predictions
from comparator.evidence.timeline import as_text
from comparator.metrics.names import words
from comparator.options import Options
from comparator.sources.fold_names import squash
from comparator.sources.tables.dates import holds_dates
from comparator.sources.tables.ids import read_ids
from comparator.sources.tables.roles import guessed_role
from comparator.sources.tables.table import Table

# Each list has the likeliest first, without case or separators.
_DATES = ("date", "ds", "datetime", "timestamp", "time")
_STEPS = ("timeidx", "timeindex", "timestep", "dateid", "t", "period", "day", "week")
_OFTEN_FEATURES = ("month", "quarter", "year")
_CUTOFFS = ("cutoff", "cutoffdate", "cutofftime", "origin", "forecastorigin", "trainend")
_SERIES = {"series", "store", "shop", "item", "sku", "product", "ticker", "symbol", "site", "station", "sensor"}
_SERIES |= {"meter", "location", "region", "city", "country", "dept", "family", "hour", "time", "horizon"}
_MOST_WINDOWS = 50  # more cutoffs than this are too short to be folds
_IN_ORDER = 0.8  # of the steps from row to row; a panel starts again with each series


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
        stated = table.given("time", options)
        found = {stated: table.times(stated)} if stated else _time_columns(table, cutoff, options)
        time = next(iter(found), None)
        if time is None and cutoff and table.columns[cutoff].nunique() > _MOST_WINDOWS:
            time, found = cutoff, {cutoff: table.times(cutoff)}
        others = [*found][1:] if time else _could_be_time(table, options)
        guesses = _guesses(table, time, others) if not stated and (others or time not in (None, "time")) else ()
        if time is None and cutoff is None:
            return Timing(guesses=guesses)
        series = _series_columns(table, time or cutoff or "", cutoff, options)
        return Timing(time, found.get(time or ""), cutoff, series, guesses)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.time, self.cutoff, *self.series)))

    def applied(self, read: Predictions, table: Table) -> Predictions:
        """With the times. Rows of several series, or forecast several times, get IDs that tell them apart."""
        cutoffs = _places(table.times(self.cutoff)) if self.cutoff else None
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
        parts = [_keys(table.columns[name], f"{name} in {table.name}") for name in self.series]
        if not parts and cutoffs is None:
            return None, None
        series = _mixed(parts) if parts else None
        keys = _mixed([*parts, _places(self.times), *([] if cutoffs is None else [cutoffs])])
        names = _RowNames([table.columns[name] for name in self.series], self.times)
        return series, Ids(keys, names) if _is_unique(keys, repeat) else None


@dataclass(frozen=True)
class _RowNames:
    """For messages, and so made only for the rows that one names."""

    series: list["pd.Series[Any]"]
    times: Array

    def __getitem__(self, rows: Array) -> list[str]:
        columns = [*(column.iloc[rows].astype(str) for column in self.series), as_text(self.times[rows])]
        return [" ".join(parts) for parts in zip(*columns, strict=True)]


def cutoff_column(table: Table, options: Options) -> str | None:
    """A cutoff may also be a threshold, and an origin a place, so the values must be times."""
    if (given := table.given("cutoff", options)) or options.turned_off("cutoff"):
        return given
    named = (name for name in map(table.spelt, _CUTOFFS) if name and table.columns[name].notna().all())
    counts = (
        table.spelt("ds") or "format" in table.metadata
    )  # statsforecast's own names, whose times may be whole numbers
    return next((n for n in named if holds_dates(table.columns[n]) or (counts and _counts(table.columns[n]))), None)


def time_candidates(table: Table, cutoff: str | None = None) -> list[str]:
    """The columns that are named as a time is, or that hold dates."""
    named = [name for name in map(table.spelt, _DATES) if name and _is_a_time(name, table.columns[name])]
    return list(dict.fromkeys([*named, *(name for name in dated_columns(table) if name != cutoff)]))


def dated_columns(table: Table) -> list[str]:
    dated = (name for name, column in table.columns.items() if holds_dates(column))
    return [name for name in dated if {"birth", "dob"}.isdisjoint(words(name))]


def as_labels(table: Table, name: str) -> "pd.Series[Any]":
    """Labels that sort as the times do."""
    times = table.times(name)
    return pd.Series(as_text(times) if times.dtype.kind == "M" else _places(times), index=table.columns[name].index)


def _time_columns(table: Table, cutoff: str | None, options: Options) -> dict[str, Array]:
    if "format" in table.metadata:  # our helpers store it under one name
        names = ["time"] if "time" in table.columns and "time" not in table.metadata.get("slices", ()) else []
    else:
        steps = filter(None, map(table.spelt, (*_STEPS, *_OFTEN_FEATURES)))
        names = time_candidates(table, cutoff) or [name for name in steps if _counts_in_order(table.columns[name])]
    spoken_for = {table.spelt(name) for role, held in options.columns.items() if role != "id" for name in held}
    found: dict[str, Array] = {}
    for name in (name for name in names if name not in spoken_for and name != table.fold_column(options)):
        try:
            times = table.times(name)
        except InputError:
            # Another date, such as that of an event which only some rows had, need not be the rows' time.
            if found or (squash(name) not in _DATES and _has_gaps(table.columns[name])):
                continue
            raise
        found |= {name: times} if times.min() < times.max() else {}
    return found


def _has_gaps(column: "pd.Series[Any]") -> bool:
    return bool((column.isna() | (column.astype(str).str.strip() == "")).any())


def _keys(column: "pd.Series[Any]", subject: str) -> Array:
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    return np.asarray(read_ids(pd.Series(distinct), subject).keys[codes])


def _numbers(column: "pd.Series[Any]") -> Array:
    return np.asarray(
        pd.to_numeric(column.iloc[:100_000].astype(str), errors="coerce").to_numpy(float, na_value=np.nan)
    )


def is_numeric(column: "pd.Series[Any]") -> bool:
    return bool(np.isfinite(_numbers(column.iloc[:100])).any()) and column.dtype.kind != "M"


def _counts(column: "pd.Series[Any]") -> bool:
    return bool((_numbers(column) % 1 == 0).all())


def _is_a_time(name: str, column: "pd.Series[Any]") -> bool:
    """`time` is also what a duration is called, or a time of day."""
    first = str(column.iloc[0]).strip()
    if squash(name) != "time" or holds_dates(column):
        return any(map(str.isdigit, first)) or holds_dates(column.iloc[-1:])
    numbers = _numbers(column)
    return _counts(column) or bool((numbers > 2e4).all()) or bool((np.diff(numbers) >= 0).all())


def _counts_in_order(column: "pd.Series[Any]") -> bool:
    numbers = _numbers(column)
    steps = np.diff(numbers)
    in_order = len(steps) > 0 and float(max(np.mean(steps >= 0), np.mean(steps <= 0))) >= _IN_ORDER
    return _counts(column) and len(np.unique(numbers)) > 5 and (in_order or len(np.unique(numbers)) == len(numbers))


def _could_be_time(table: Table, options: Options) -> list[str]:
    names = [name for name in map(table.spelt, _STEPS) if name and name not in map(table.spelt, options.all_slices)]
    return [name for name in names if _counts(table.columns[name]) and table.columns[name].nunique() > 12]


def _guesses(table: Table, time: str | None, others: list[str]) -> tuple[Guess, ...]:
    reason = f"In {table.name}, the rows may be in time by {' or '.join(filter(None, (time, *others)))}."
    readings = tuple(Reading("column", f"time={name}") for name in others)
    return (Guess("time", reason, Reading("column", f"time={time or 'none'}"), readings),)


def _series_columns(table: Table, time: str, cutoff: str | None, options: Options) -> tuple[str, ...]:
    """Those that tell apart the rows of one time, and that recur at other times."""
    if table.columns[time].is_unique:
        return ()
    if given := table.given("id", options):
        names = [given]
    else:
        like_ids = [name for name in table.columns if guessed_role(name) == "id" and not options.turned_off("id")]
        names = [*like_ids, *(name for name in table.columns if _names_a_series(name))]
    spoken_for = {time, cutoff, *(table.find(role, options) for role in ("fold", "repeat", "seed", "model"))}
    spoken_for.add(table.given("group", options))
    free = {name: pd.factorize(table.columns[name])[0] for name in names if name not in spoken_for}
    chosen: list[str] = []
    keys, moments = np.zeros(len(table.columns[time]), dtype=np.int64), pd.factorize(table.columns[time])[0]
    for name in sorted(free, key=lambda name: (-free[name].max(), squash(name))):
        finer, recurs = _mixed([keys, free[name]]), _count(_mixed([free[name], moments])) > _count(free[name])
        if free[name].min() == 0 and recurs and _count(finer) > _count(keys):
            chosen, keys = [*chosen, name], finer
    return tuple(chosen)


def _names_a_series(name: str) -> bool:
    parts = set(words(name))
    return bool(parts & _SERIES) and parts <= _SERIES | {"id", "name", "code", "nbr", "number"}


def _count(keys: Array) -> int:
    return len(pd.unique(keys))


def _places(times: Array) -> Array:
    return np.unique(times, return_inverse=True)[1]


def _mixed(parts: list[Array]) -> Array:
    """One key for each combination."""
    keys = np.zeros(len(parts[0]), dtype=np.int64)
    for part in parts:
        keys = pd.util.hash_array(keys + part).view(np.int64)
    return keys


def _is_unique(keys: Array, repeat: Array | None) -> bool:
    return _count(keys if repeat is None else _mixed([keys, repeat])) == len(keys)
