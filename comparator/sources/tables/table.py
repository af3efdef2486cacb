"""A table as its named columns."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from unicodedata import normalize

import numpy as np

from comparator import names
from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.evidence.guesses import Guess
from comparator.metrics.metric import Metric
from comparator.metrics.rows import Class
from comparator.sources.fold_names import split_name, squash

if TYPE_CHECKING:
    import pandas as pd


T = TypeVar("T")
MAX_ROWS, MAX_COLUMNS = 50_000_000, 100_000


def check_shape(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} has {rows:,} rows; the limit is {MAX_ROWS:,}. Give a sample.")
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Keep those that are needed.")


def is_row_number(name: str) -> bool:
    """The column in which pandas or R saved a table's index."""
    return bool(re.fullmatch(r"column 1|Unnamed: 0(\.\d)?", name))


@dataclass(frozen=True)
class Known:
    """What a table's shape settles. The user's own flags still come first."""

    maker: str = ""
    roles: Mapping[str, str] = field(default_factory=dict)  # role to column
    chances: Mapping[Class, str] = field(default_factory=dict)  # class to its probability column
    scorers: Mapping[str, str] = field(default_factory=dict)  # what a column of scores really holds
    metrics: tuple[Metric, ...] = ()  # those to compare, where none is named
    design: Design | None = None
    rows_are_folds: bool = False
    guesses: tuple[Guess, ...] = ()


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, pd.Series[Any]]
    dropped: tuple[str, ...] = ()  # what the reader left out, and why
    metadata: dict[str, Any] = field(default_factory=dict)  # what our own Parquet files record
    known: Known = field(default_factory=Known)
    features: Mapping[str, pd.Series[Any]] = field(default_factory=dict)  # what the model was given; they have no role
    lines: Array | None = None  # each row's place in the source, once some are left out
    memory: dict[object, tuple[Any, object]] = field(default_factory=dict)  # shared with its copies
    hashed: tuple[str, ...] = ()  # columns of IDs that were read as keys, to save room

    @staticmethod
    def of(frame: pd.DataFrame, name: str) -> Table:
        check_shape(name, *frame.shape)
        if any(level is not None and level not in frame.columns for level in frame.index.names):
            frame = frame.reset_index()
        elif frame.index.name is None and frame.index.inferred_type in ("datetime64", "period", "date"):
            frame = frame.reset_index(names="date of the index")
        columns: dict[str, pd.Series[Any]] = {}
        for label, column in frame.items():
            if columns.setdefault(str(label).strip(), column) is not column:
                raise InputError(f"{name} has two columns named '{label}'. Rename or remove one.")
        if frame.empty:
            raise InputError(f"{name} has no rows. Give a table with a row for each fold or prediction.")
        return Table(name, columns)

    def __len__(self) -> int:
        return len(self.index)

    @property
    def index(self) -> pd.Index[Any]:
        return next(iter(self.columns.values())).index

    @property
    def has_a_column_a_fold(self) -> bool:
        return any(split_name(name)[0].fold is not None for name in self.columns)

    def stating(self, **roles: str) -> Table:
        return replace(self, known=replace(self.known, roles={**self.known.roles, **roles}))

    def slice_column(self, name: str) -> str | None:
        return self.spelt(names.SLICE_PREFIX + name) or self.spelt(name)

    def spelt(self, name: str) -> str | None:
        """The column of this name, in any case and with any separators."""
        return name if name in self.columns else self.by_squashed_name.get(squash(name))

    @cached_property
    def by_squashed_name(self) -> dict[str, str]:
        return {squash(name): name for name in self.columns}

    def times(self, name: str) -> Array:
        return self.derived(_as_times, name)

    def derived(self, derive: Callable[..., T], *named: str) -> T:
        """`derive(table, *named)`, worked out once for these columns, however many models the table holds."""
        key = derive, *(id(self.columns[name]) for name in named)
        if key not in self.memory:
            # The columns are kept beside it, so that no others can take their IDs.
            self.memory[key] = derive(self, *named), [self.columns[name] for name in named]
        result: T = self.memory[key][0]
        return result

    def where(self, keep: Any) -> Table:
        lines = (np.arange(len(self), dtype=np.int32) if self.lines is None else self.lines)[keep]
        return replace(
            self, columns={name: column.iloc[keep] for name, column in self.columns.items()}, lines=lines, memory={}
        )

    def rows_by(self, name: str) -> dict[str, Array]:
        """The rows that have each value of a column. Empty cells are in none."""
        if name not in self._rows:
            column = self.columns[name]
            codes, cells = (column.map(str, na_action="ignore") if column.dtype == object else column).factorize()
            spellings = list(map(_tidy, cells.astype(str)))
            values = {value: number for number, value in enumerate(dict.fromkeys(filter(None, spellings)))}
            numbers = np.array([*(values.get(value, len(values)) for value in spellings), len(values)])[codes]
            ends = np.cumsum(np.bincount(numbers, minlength=len(values)))
            self._rows[name] = dict(zip(values, np.split(np.argsort(numbers, kind="stable"), ends), strict=False))
        return self._rows[name]

    @cached_property
    def _rows(self) -> dict[str, dict[str, Array]]:
        return {}


def _as_times(table: Table, name: str) -> Array:
    from comparator.sources.tables.dates import read_times  # imports pandas

    return read_times(table.columns[name], f"{name} in {table.name}")


def _tidy(name: object) -> str:
    return normalize("NFC", str(name).strip())


def number(cell: Any, place: str) -> float:
    try:
        return float("nan" if str(cell).strip() in ("", "None", "<NA>") else cell)
    except (TypeError, ValueError):
        raise InputError(f"{place} is '{cell}', which is not a number. Write it plainly, as 0.85.") from None
