"""Times from a column, however a program or a spreadsheet wrote them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.sources.tables.ids import as_text

_REMEDY = "Write dates as 2024-03-31, or turn time off with --column time=none."
_NONE = np.datetime64("NaT", "us")
_IN_FIGURES = r"^([0-9]{1,2})[/.-] ?([0-9]{1,2})[/.-] ?([0-9]{4}|[0-9]{2})(?![0-9])"
_WEEKDAY = r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
# Each becomes a number that rises with time: 2024-W05, Q1 2024, and steps such as d_17.
_NUMBERED = (
    r"(?i)^(?P<year>[0-9]{4})[ -]?[wmq](?P<step>[0-9]{1,2})$",
    r"(?i)^[wq](?P<step>[0-9]{1,2})[ /-](?P<year>[0-9]{4})$",
    r"(?i)^(?P<year>)(?:d|day|w|week|t|p|period|step)[ _]?(?P<step>[0-9]+)$",
)
_WHOLE_FORMATS = ("%b-%y", "%b %y", "%m/%Y", "%m.%Y")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = r"[0-9]{4}([/.-])[0-9]{1,2}\1[0-9]{1,2}|[0-9]{1,2}([/.-])[0-9]{1,2}\2(?:[0-9]{2}){1,2}"
_WHOLE_MONTH = rf"[0-9]{{4}}-[01][0-9]|[01]?[0-9]/[12][0-9]{{3}}|[0-9]{{4}} {_MONTH}"
_IN_WORDS = rf"(?:[0-9]{{1,2}}[ -])?{_MONTH}[ -](?:[0-9]{{1,2}}, )?[0-9]{{2,4}}"
_OF_A_YEAR = r"[12][0-9]{3}[ -]?[wmq][0-9]{1,2}|[wq][0-9]{1,2}[ /-][12][0-9]{3}"
_LIKE_A_DATE = re.compile(rf"(?i)(?:{_DAY}|{_WHOLE_MONTH}|{_IN_WORDS}|{_OF_A_YEAR})(?:,?[ T][0-9]+:.*|/[0-9-]{{10}})?")
# Numbers in these ranges count from a day, in a unit: spreadsheets' days, and Unix's seconds and milliseconds.
_COUNTS = (
    # low, high, origin, milliseconds
    (2e4, 8e4, "1899-12-30", 86_400e3),
    (3e8, 4e9, "1970-01-01", 1e3),
    (3e11, 4e12, "1970-01-01", 1.0),
)


def holds_dates(series: "pd.Series[Any]") -> bool:
    """By its first and last cells."""
    if series.dtype.kind in "iufb":
        return False
    ends = (re.sub(_WEEKDAY, "", str(series.iloc[end]).strip()[:60]) for end in (0, -1))
    return (
        series.dtype.kind == "M" or isinstance(series.dtype, pd.PeriodDtype) or any(map(_LIKE_A_DATE.fullmatch, ends))
    )


def read_times(series: "pd.Series[Any]", subject: str) -> Array:
    """Dates, or numbers that rise with time."""
    codes, distinct = pd.factorize(series)
    if codes.min() < 0:
        raise InputError(f"{subject} is empty in some rows, first in row {codes.argmin() + 1}. {_REMEDY}")
    cells = pd.Series(distinct.to_timestamp() if isinstance(distinct, pd.PeriodIndex) else distinct)
    if cells.dtype.kind == "M":
        dates = cells.astype(object) if isinstance(cells.dtype, pd.ArrowDtype) else cells
        return _as_array(pd.to_datetime(dates, utc=True))[codes]
    if cells.dtype.kind in "iuf":
        return _of_numbers(cells.to_numpy(float))[codes]
    return _of_text(as_text(cells).astype(object), subject)[codes]


def with_clock(dates: Array, clock: "pd.Series[Any]") -> Array:
    """Whole days with their hours, or times such as 13:30, added. Anything else leaves them as they are."""
    codes, distinct = pd.factorize(clock)
    parts = as_text(pd.Series(distinct)).astype(object).str.extract(r"^(\d{1,2})(?:\.0)?(?::(\d\d)(?::(\d\d))?)?$")
    seconds = parts.astype(float).fillna({1: 0, 2: 0}).to_numpy() @ [3600, 60, 1]
    if dates.dtype.kind != "M" or (dates != dates.astype("datetime64[D]")).any() or not (seconds <= 86_400).all():
        return dates
    return np.asarray(dates + seconds.astype("timedelta64[s]")[codes])


def _as_array(dates: "pd.Series[Any]") -> Array:
    return np.asarray(dates.dt.tz_localize(None).to_numpy("datetime64[us]"))


def _of_numbers(numbers: Array) -> Array:
    for low, high, origin, milliseconds in _COUNTS:
        if low < numbers.min() and numbers.max() < high:
            passed = numbers * milliseconds
            passed = (passed / 1e3).round() * 1e3 if milliseconds > 1e3 else passed  # a spreadsheet keeps few digits
            return np.asarray(np.datetime64(origin, "us") + (passed * 1e3).astype("timedelta64[us]"))
    return numbers


def _of_text(texts: "pd.Series[Any]", subject: str) -> Array:
    if (texts == "").any():
        raise InputError(f"{subject} is empty in some rows. {_REMEDY}")
    if re.match(r"[0-9]{4}-[0-9]{2}", texts.iloc[0]) and not np.isnat(dates := _parsed(texts, "ISO8601")).any():
        return dates
    texts = texts.str.replace(_WEEKDAY, "", regex=True).str.replace(r"/[0-9-]{10}$", "", regex=True)  # a week's end
    for pattern in _NUMBERED:
        if texts.str.match(pattern).all():
            parts = texts.str.extract(pattern)
            return np.asarray(100 * parts["year"].replace("", "0").astype(float) + parts["step"].astype(float))
    numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float)
    if np.isfinite(numbers).all() and not texts.str.fullmatch(r"[01][0-9]\.[12][0-9]{3}").all():
        return _of_numbers(numbers)
    if texts.str.match(_IN_FIGURES).any():
        return _of_figures(texts, subject)
    for form in (*_WHOLE_FORMATS, "mixed"):
        if not np.isnat(dates := _parsed(texts, form)).any():
            return dates
    raise _unreadable(texts, dates, subject)


def _parsed(texts: "pd.Series[Any]", form: str) -> Array:
    dates = _as_array(pd.to_datetime(texts, format=form, errors="coerce", utc=True))
    return np.where(dates < np.datetime64("1000"), _NONE, dates)  # those had no year


def _unreadable(texts: "pd.Series[Any]", dates: Array, subject: str) -> InputError:
    cell = texts[np.isnat(dates)].iloc[0]
    return InputError(f"{subject} holds '{cell}', which is not a whole date. {_REMEDY}")


def _of_figures(texts: "pd.Series[Any]", subject: str) -> Array:
    """As in 3/4/24, where only the other rows can say which is the day."""

    def reading(day: int, month: int, year: int) -> Array:
        def in_full(found: re.Match[str]) -> str:
            century = "" if len(found[year]) == 4 else "20" if int(found[year]) < 69 else "19"
            return f"{century}{found[year]:0>2}-{found[month]:0>2}-{found[day]:0>2}"

        written = texts.str.replace(_IN_FIGURES, in_full, regex=True)
        impossible = np.isnat(_parsed(written.str[:10], "%Y-%m-%d"))  # which `mixed` would swap back
        return np.where(impossible, _NONE, _parsed(written, "mixed"))

    readings = [reading(day=1, month=2, year=3)]
    if not texts.str.match(r"[0-9]+\.").all():  # with full stops, the day always comes first
        readings.append(reading(day=2, month=1, year=3))
    if texts.str.match(r"[0-9]{2}-[0-9]{2}-[0-9]{2}(?![0-9])").all():
        readings.append(reading(day=3, month=2, year=1))
    possible = [dates for dates in readings if not np.isnat(dates).any()]
    if not possible:
        raise _unreadable(texts, min(readings, key=lambda dates: int(np.isnat(dates).sum())), subject)
    if len({np.argsort(dates, kind="stable").tobytes() for dates in possible}) > 1:
        example = texts[possible[0] != possible[-1]].iloc[0]
        raise InputError(
            f"In {subject}, it is not known which part of '{example}' is the day and which the month, and the order "
            f"of the rows depends on it. {_REMEDY}"
        )
    return min(possible, key=_unevenness)


def _unevenness(dates: Array) -> float:
    gaps = np.diff(np.unique(dates)).astype(float)
    return float(gaps.max() / gaps.min()) if len(gaps) else 1.0
