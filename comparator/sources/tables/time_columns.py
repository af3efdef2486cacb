"""Which columns of a table say when each row is from, and when it was forecast."""

from typing import Any

import numpy as np
import pandas as pd

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.metrics.names import words
from comparator.options import Options
from comparator.sources.fold_names import squash
from comparator.sources.tables.dates import holds_dates
from comparator.sources.tables.key_columns import fold_column, given_column
from comparator.sources.tables.table import Table

# Each list has the likeliest first, without case or separators.
_DATES = ("date", "ds", "datetime", "timestamp", "time")
_STEPS = ("timeidx", "timeindex", "timestep", "dateid", "yearmonth", "yearweek", "period", "week")
_OFTEN_FEATURES = ("t", "d", "day", "month", "quarter", "year")  # times only where the rows follow them
_CALENDARS = (("year", "month", "day"), ("year", "week"), ("year", "month"), ("year", "quarter"))
_CUTOFFS = ("cutoff", "cutoffdate", "cutofftime", "origin", "forecastorigin", "trainend")
_SAMPLE = 100_000
_FEWEST_STEPS = 6
_IN_ORDER = 0.8  # of the steps from row to row; a panel starts again with each series
_SELDOM_EMPTY = 0.1  # a date with more gaps is that of an event which only some rows had


def cutoff_column(table: Table, options: Options) -> str | None:
    """A cutoff may also be a threshold, and an origin a place, so the values must be times."""
    if (given := given_column(table, "cutoff", options)) or options.turned_off("cutoff"):
        return given
    named = (name for name in map(table.spelt, _CUTOFFS) if name and table.columns[name].notna().all())
    may_count = table.spelt("ds") or "format" in table.metadata  # statsforecast's times may be whole numbers
    return next((n for n in named if holds_dates(table.columns[n]) or (may_count and _counts(table.columns[n]))), None)


def dated_columns(table: Table) -> list[str]:
    dated = (name for name, column in table.columns.items() if holds_dates(column))
    return [name for name in dated if {"birth", "dob"}.isdisjoint(words(name))]


def time_candidates(table: Table) -> list[str]:
    """The columns that are named as a time is, or that hold dates."""
    named = [name for name in map(table.spelt, _DATES) if name and _is_a_time(name, table.columns[name])]
    return list(dict.fromkeys([*named, *dated_columns(table)]))


def find_times(table: Table, cutoff: str | None, options: Options) -> dict[str, Array]:
    """Each column that could be the rows' time, with its values. The likeliest comes first."""
    if stated := given_column(table, "time", options):
        return {stated: table.times(stated)}
    if "format" in table.metadata:  # our helpers store it under one name
        is_stored = "time" in table.columns and "time" not in table.metadata.get("slices", ())
        return _read(table, ["time"]) if is_stored else {}
    spoken_for = {table.spelt(name) for role, held in options.columns.items() if role != "id" for name in held}
    spoken_for |= {cutoff, fold_column(table, options)}
    found = _read(table, [name for name in time_candidates(table) if name not in spoken_for])
    if found:  # the plainest name, or else the dates that the rows follow
        order = sorted(found, key=lambda name: (squash(name) not in _DATES, not _in_order(found[name])))
        return {name: found[name] for name in order}
    return _from_calendar(table) or _from_steps(table, spoken_for)


def _read(table: Table, names: list[str]) -> dict[str, Array]:
    found: dict[str, Array] = {}
    for name in names:
        try:
            times = table.times(name)
        except InputError:
            column = table.columns[name]
            empty = (column.isna() | (column.astype(str).str.strip() == "")).mean()
            if found or (squash(name) not in _DATES and empty > _SELDOM_EMPTY):
                continue
            raise
        found |= {name: times} if times.min() < times.max() else {}
    return found


def _from_calendar(table: Table) -> dict[str, Array]:
    """A year, with its months, weeks or days in columns of their own."""
    for parts in _CALENDARS:
        names = [name for name in map(table.spelt, parts) if name and _counts(table.columns[name])]
        if len(names) == len(parts):
            times = np.asarray(sum(table.times(name) * 100**place for place, name in enumerate(reversed(names))))
            return {"+".join(names): times} if len(np.unique(times)) >= _FEWEST_STEPS else {}
    return {}


def _from_steps(table: Table, spoken_for: set[str | None]) -> dict[str, Array]:
    for name in filter(None, map(table.spelt, (*_STEPS, *_OFTEN_FEATURES))):
        numbered = table.columns[name][:_SAMPLE].astype(str).str.fullmatch(r"[A-Za-z_ ]{0,8}[0-9]+(?:\.0)?").all()
        if name in spoken_for or not numbered:
            continue
        times = table.times(name)
        count = len(np.unique(times))
        if count >= _FEWEST_STEPS and (squash(name) in _STEPS or _in_order(times) or count == len(times)):
            return {name: times}
    return {}


def _in_order(times: Array) -> bool:
    later, earlier = times[1:_SAMPLE], times[:_SAMPLE][:-1]
    return bool(max(np.mean(later >= earlier), np.mean(later <= earlier)) >= _IN_ORDER)


def _numbers(column: "pd.Series[Any]") -> Array:
    return np.asarray(pd.to_numeric(column[:_SAMPLE].astype(str), errors="coerce").to_numpy(float, na_value=np.nan))


def _counts(column: "pd.Series[Any]") -> bool:
    return bool((_numbers(column) % 1 == 0).all())


def _is_a_time(name: str, column: "pd.Series[Any]") -> bool:
    """`time` is also what a duration is called, or a time of day."""
    if holds_dates(column):
        return True
    if squash(name) != "time":
        return any(map(str.isdigit, str(column.iloc[0])))
    numbers = _numbers(column)
    return _counts(column) or bool((numbers > 2e4).all()) or bool((np.diff(numbers) >= 0).all())
