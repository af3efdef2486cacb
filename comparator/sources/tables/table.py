"""A table as its named columns, and what the names mean."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.metrics.names import TRAINING, VALIDATION, words
from comparator.options import Options
from comparator.sources.fold_names import label_of, role_of, squash
from comparator.text import listing

if TYPE_CHECKING:
    import pandas as pd

# The usual names for each role, the likeliest first, without case or separators.
ROLES = {
    "model": "model modelname method algorithm estimator runname variant sheet",
    "metric": "metric metricname measure",
    "value": "value metricvalue score result",
    "split": "split set subset phase stage dataset partition",
}


def is_known(name: str) -> bool:
    return bool(role_of(name)) or any(squash(name) in names.split() for names in ROLES.values())


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, pd.Series[Any]]
    dropped: tuple[str, ...] = ()  # what the reader left out, and why
    metadata: dict[str, Any] = field(default_factory=dict)  # what our own Parquet files record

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
        if not len(frame):
            raise InputError(f"{name} has no rows. Give a table with a row for each fold or prediction.")
        return Table(name, columns)

    def spelt(self, name: str) -> str | None:
        """The column of this name, in any case and with any separators."""
        return name if name in self.columns else self._squashed.get(squash(name))

    def given(self, role: str, options: Options) -> str | None:
        named = () if options.turned_off(role) else options.columns.get(role, ())
        if not named:
            return None
        found = list(dict.fromkeys(filter(None, map(self.spelt, named))))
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

        if name not in self._times:
            self._times[name] = read_times(self.columns[name], f"{name} in {self.name}")
        return self._times[name]

    @cached_property
    def _times(self) -> dict[str, Array]:
        return {}

    def fold_column(self, options: Options) -> str | None:
        if (fold := self.find("fold", options)) or options.turned_off("fold"):
            return fold
        found = filter(None, map(self.spelt, ("split", "split_id", "split_idx", "cv")))
        return next((name for name in found if self._is_numbered(name)), None)

    def split_column(self, options: Options) -> str | None:
        """The column that tells training rows from others, or that numbers splits."""
        if (given := self.given("split", options)) or options.turned_off("split"):
            return given
        for name in filter(None, map(self.spelt, ROLES["split"].split())):
            first = set(words(str(self.columns[name].iloc[0])))
            if first & (TRAINING | VALIDATION) or (squash(name) == "split" and self._is_numbered(name)):
                return name
        return None

    def _is_numbered(self, name: str) -> bool:
        return isinstance(label_of(self.columns[name].iloc[0]), int)

    def find(self, role: str, options: Options) -> str | None:
        """The column that the user named for this role, or else the one with a usual name."""
        if options.turned_off(role):
            return None
        if given := self.given(role, options):
            return given
        names = self._squashed
        taken = {squash(name) for given in (*options.columns.values(), options.all_slices) for name in given}
        if role in ROLES:
            return next((names[name] for name in ROLES[role].split() if name in names.keys() - taken), None)
        found = [name for name in self.columns if role_of(name) == role and squash(name) not in taken]
        if len(found) > 1 and role not in found:
            raise InputError(
                f"In {self.name}, the {role} could be any of {listing(found)}. Choose with --column {role}={found[0]}."
            )
        return role if role in found else next(iter(found), None)

    def where(self, keep: Any) -> Table:
        return replace(self, columns={name: column.iloc[keep] for name, column in self.columns.items()})

    def by_model(self, options: Options) -> dict[str, Table]:
        """The rows of each model in a long table."""
        return {model: self.where(rows) for model, rows in self._model_rows(options).items()}

    def pick(self, model: str | None, options: Options) -> Table:
        models = self._model_rows(options)
        if len(models) < 2 and (model is None or not models or model in models):
            return self
        if model not in models:
            problem = "holds several models" if model is None else f"has no model '{model}'"
            raise InputError(f"{self.name} {problem}. End the source with one of: {listing(f'#{m}' for m in models)}.")
        return self.where(models[model])

    def _model_rows(self, options: Options) -> dict[str, Array]:
        column = self.find("model", options)
        if column is None:
            return {}
        codes, spellings = self.columns[column].factorize()
        models = {name: number for number, name in enumerate(dict.fromkeys(filter(None, map(_tidy, spellings))))}
        numbers = np.array([*(models.get(_tidy(name), -1) for name in spellings), -1])[codes]
        if len(models) < 2:
            return dict.fromkeys(models, np.arange(len(codes)))
        if numbers.min() < 0:
            raise InputError(f"Some rows of {self.name} name no {column}. Fill in every row.")
        return dict(
            zip(models, np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1]), strict=True)
        )


def _tidy(name: object) -> str:
    return normalize("NFC", str(name).strip())


def number(cell: Any, place: str) -> float:
    try:
        return float("nan" if str(cell).strip() in ("", "None", "<NA>") else cell)
    except (TypeError, ValueError):
        raise InputError(f"{place} is '{cell}', which is not a number. Write it plainly, as 0.85.") from None
