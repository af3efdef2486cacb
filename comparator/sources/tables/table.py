"""A table as its named columns, and what the names mean."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from shlex import quote
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np

from comparator import names
from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.evidence.guesses import Guess, Reading
from comparator.metrics.metric import Metric
from comparator.metrics.names import TRAINING, VALIDATION, words
from comparator.metrics.rows import Class
from comparator.options import Options
from comparator.sources.fold_names import label_of, role_of, split_name, squash
from comparator.text import listing

if TYPE_CHECKING:
    import pandas as pd

# The usual names for each role, the likeliest first, without case or separators.
ROLES = {
    "model": "wflowid model modelname method algorithm estimator runname variant sheet modelid methodname "
    "algorithmname framework classifier classifiername regressor learner learnerid clf algo config",
    "metric": "metric metricname measure",
    "value": "value metricvalue score result",
    "split": "split set subset phase stage dataset partition dset datasplit traintest testtrain",
}
_PARTS = TRAINING | VALIDATION
_MOST_SEARCHED = 100


def is_known(name: str) -> bool:
    return bool(role_of(name)) or any(squash(name) in usual.split() for usual in ROLES.values())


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
    parsed: dict[str, tuple[pd.Series[Any], Array]] = field(default_factory=dict)  # shared with its copies
    hashed: tuple[str, ...] = ()  # columns of IDs that were read as keys, to save room

    @staticmethod
    def of(frame: pd.DataFrame, name: str) -> Table:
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
        return name if name in self.columns else self._squashed.get(squash(name))

    def given(self, role: str, options: Options) -> str | None:
        """The column that the user, or else the table's shape, gives this role."""
        if options.turned_off(role) or not (role in options.columns or role in self.known.roles):
            return None
        found = list(dict.fromkeys(filter(None, map(self.spelt, options.columns.get(role, ())))))
        if not found and (own := self.known.roles.get(role)) in self.columns:
            return None if any(own in held for held in options.columns.values()) else own
        if len(found) > 1:
            raise InputError(
                f"{self.name} has both {found[0]} and {found[1]}, which are given for {role}. Say which is whose, "
                f"as --column baseline.{role}={found[0]} --column candidate.{role}={found[1]}."
            )
        return next(iter(found), None)

    @cached_property
    def _squashed(self) -> dict[str, str]:
        return {squash(name): name for name in self.columns}

    def times(self, name: str) -> Array:
        """A column as times. It is parsed once, however many models the table holds."""
        from comparator.sources.tables.dates import read_times  # imports pandas

        column = self.columns[name]
        if name not in self.parsed or self.parsed[name][0] is not column:
            self.parsed[name] = column, read_times(column, f"{name} in {self.name}")
        return self.parsed[name][1]

    def fold_column(self, options: Options) -> str | None:
        if (fold := self.find("fold", options)) or options.turned_off("fold"):
            return fold
        found = filter(None, map(self.spelt, ("split", "split_id", "split_idx", "cv")))
        return next((name for name in found if self._is_numbered(name)), None)

    def split_column(self, options: Options) -> str | None:
        """The column that tells training rows from others, or that numbers splits."""
        if (given := self.given("split", options)) or options.turned_off("split"):
            return given
        chosen = set(map(self.spelt, options.choosing))
        for name in filter(None, map(self.spelt, ROLES["split"].split())):
            first = set(words(str(self.columns[name].iloc[0])))
            if name not in chosen and (first & _PARTS or (squash(name) == "split" and self._is_numbered(name))):
                return name
        return next((name for name in self.columns if name not in chosen and self._holds_parts(name)), None)

    def _holds_parts(self, name: str) -> bool:
        """Whether it says train in some rows, and test or the like in all the others."""
        if self.columns[name].dtype.kind not in "OU" or str(self.columns[name].iloc[0])[:20].lower() not in _PARTS:
            return False
        parts = {part.lower() for part in self.rows_by(name)}
        return parts <= _PARTS and not (parts.isdisjoint(TRAINING) or parts.isdisjoint(VALIDATION))

    def _is_numbered(self, name: str) -> bool:
        return isinstance(label_of(self.columns[name].iloc[0]), int)

    def find(self, role: str, options: Options) -> str | None:
        """The column that the user named for this role, or else the one with a usual name."""
        if options.turned_off(role):
            return None
        if given := self.given(role, options):
            return given
        if role in ROLES:
            return next(iter(self._usual(role, options)), None)
        found = [name for name in self.columns if role_of(name) == role and squash(name) not in self._taken(options)]
        if len(found) > 1 and role not in found:
            choices = " or ".join(str(Reading("column", f"{role}={name}")) for name in found)
            raise InputError(f"In {self.name}, the {role} could be any of {listing(found)}. Choose with {choices}.")
        return role if role in found else next(iter(found), None)

    def _taken(self, options: Options) -> set[str]:
        held = (*options.columns.values(), options.all_slices, self.known.roles.values(), [options.across or ""])
        return {squash(name) for given in held for name in given}

    def _usual(self, role: str, options: Options) -> list[str]:
        present = [name for name in ROLES[role].split() if name in self._squashed]
        return [self._squashed[name] for name in present if name not in self._taken(options)]

    def model_column(self, options: Options) -> str | None:
        """Of several that are named so, the first that tells any rows apart."""
        if (given := self.given("model", options)) or options.turned_off("model"):
            return given
        named = self._usual("model", options)
        return next((name for name in named if len(named) == 1 or len(self.rows_by(name)) > 1), next(iter(named), None))

    def with_model(self, pick: str | None, options: Options) -> Table:
        """Whatever its name, the column that holds the picked model is the model column."""
        if pick is None or "model" in options.columns or self.metadata:
            return self
        usual = self._usual("model", options)
        others = (name for name in list(self.columns)[:_MOST_SEARCHED] if self.columns[name].dtype.kind in "OU")
        searched = [*usual, *(() if pick.isdigit() or self.spelt(pick) else others)]
        if holding := next((name for name in searched if pick in self.rows_by(name)), None):
            return self.stating(model=holding)
        own = next((name for name in self.columns if set(words(pick)) <= set(words(name))), None)
        if own is None or self.given("model", options):
            return self
        # It names a column, so a model column only says which sheet or study the rows are of.
        table = self.where(self.columns[own].notna().to_numpy(bool)) if usual == ["sheet"] else self
        idle = [name for name in usual if len(table.rows_by(name)) < 2]
        if not idle:
            return self
        kept = {name: column for name, column in table.columns.items() if name not in idle and column.notna().any()}
        return replace(table, columns=kept)

    def where(self, keep: Any) -> Table:
        lines = (np.arange(len(self), dtype=np.int32) if self.lines is None else self.lines)[keep]
        return replace(
            self, columns={name: column.iloc[keep] for name, column in self.columns.items()}, lines=lines, parsed={}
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

    def by_model(self, options: Options) -> dict[str, Table]:
        """The rows of each model in a long table."""
        column = self.model_column(options)
        models = self._model_rows(options)
        return {model: self.where(rows).stating(model=column) for model, rows in models.items()} if column else {}

    def pick(self, model: str | None, options: Options) -> Table:
        models = self._model_rows(options)
        if len(models) < 2 and (model is None or model in models or not self.model_column(options)):
            return self
        alike = [name for name in models if model is not None and name.casefold() == model.casefold()]
        if model not in models and len(alike) != 1:
            raise self.several_models(model, list(models))
        return self.where(models[model if model in models else alike[0]])

    def several_models(self, pick: str | None, models: list[str]) -> InputError:
        problem = "holds several models" if pick is None else f"has no model '{pick}'"
        if not models:
            return InputError(f"{self.name} {problem} in a cell or a column's name. Leave out #{pick}.")
        choices = listing((f"#{model}" for model in models), 20)
        return InputError(
            f"{self.name} {problem}. It has {choices}. End the source with one, as {quote(f'{self.name}#{models[0]}')}."
        )

    def _model_rows(self, options: Options) -> dict[str, Array]:
        column = self.model_column(options)
        models = self.rows_by(column) if column else {}
        if len(models) < 2:
            return dict.fromkeys(models, np.arange(len(self)))
        if sum(map(len, models.values())) < len(self):
            raise InputError(f"Some rows of {self.name} name no {column}. Fill in every row.")
        return models


def _tidy(name: object) -> str:
    return normalize("NFC", str(name).strip())


def number(cell: Any, place: str) -> float:
    try:
        return float("nan" if str(cell).strip() in ("", "None", "<NA>") else cell)
    except (TypeError, ValueError):
        raise InputError(f"{place} is '{cell}', which is not a number. Write it plainly, as 0.85.") from None
