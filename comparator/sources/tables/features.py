"""A table of features. Its layout is tidied, but each value is what `pandas.read_csv` would make of the cell."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from comparator.errors import InputError
from comparator.sources.tables.choosing import is_a_total
from comparator.sources.tables.columns import EMPTY
from comparator.sources.tables.folders import read_file_or_folder
from comparator.sources.tables.reading import PARQUET_SUFFIXES
from comparator.sources.tables.table import Table

_TYPED = (*PARQUET_SUFFIXES, ".json", ".jsonl", ".ndjson")
_WITH_UNIT = r"^\s*([$€£¥]?)\s*[-+]?\d[\d,.]*\s*([%°/A-Za-z]{0,8})\s*$"
# As 1,847.9, 1 847,9, (0.35) and 0.35- are, or one with a typographer's minus.
_TYPESET_NUMBER = "[-+(\N{MINUS SIGN}]?(?:\\d{1,3}(?:[, \xa0]\\d{3})+|\\d+)(?:[.,]\\d+)?[-)]?"
_LAST_ROWS = 3


@dataclass(frozen=True)
class FeatureFile:
    path: Path
    table: Table  # text as it was typed, unless the format has types
    totals: int  # rows at the end that were left out

    @staticmethod
    def read(path: Path, named: list[str]) -> "FeatureFile":
        if not path.is_file():
            raise InputError(f"There is no file {path}. Check the path, from {Path.cwd()}.")
        table = read_file_or_folder(path, str(path), ["id", *named], as_typed=True)
        rows = pd.DataFrame(table.columns).reset_index(drop=True)
        totals = 0 if path.suffix.lower() in _TYPED else _total_rows(rows)
        return FeatureFile(path, Table.of(rows[: len(rows) - totals], str(path)), totals)

    @property
    def name(self) -> str:
        return str(self.path)

    @cached_property
    def _csv(self) -> str:
        return pd.DataFrame(self.table.columns).apply(_unpadded).to_csv(index=False)

    @cached_property
    def frame(self) -> pd.DataFrame:
        suffix = self.path.suffix.lower()
        if suffix in PARQUET_SUFFIXES:
            frame = pd.read_parquet(self.path)
            return frame.reset_index(drop=frame.index.names == [None]).rename(columns=lambda name: str(name).strip())
        if suffix in _TYPED:
            return pd.DataFrame(self.table.columns)
        return pd.read_csv(io.StringIO(self._csv), low_memory=False, skip_blank_lines=False)

    def for_pandas(self, folder: Path) -> Path:
        """A file that any version of pandas reads with no options."""
        suffix = self.path.suffix.lower()
        if suffix in PARQUET_SUFFIXES:
            return self.path
        path = folder / ("data.parquet" if suffix in _TYPED else "data.csv")
        path.write_bytes(self.frame.to_parquet() if suffix in _TYPED else self._csv.encode())
        return path

    def stray_cells(self) -> dict[str, str]:
        """Columns of numbers that a few odd cells have turned into text, each with a sentence on the first."""
        found = {}
        for name, values in self.frame.select_dtypes(["object", "string"]).items():
            if (row := _first_stray(values.dropna().astype(str))) is not None:
                found[str(name)] = (
                    f"{name} holds '{values[row]}' in row {row + 1}. "
                    "Write it as a plain number, or leave the cell empty"
                )
        return found

    def blanked_words(self) -> dict[str, str]:
        """Columns of text in which pandas reads as missing a word that could well be a category, with that word."""
        found = {}
        for name, values in self.frame.select_dtypes(["object", "string"]).items():
            if self.path.suffix.lower() not in _TYPED and values.isna().any():
                marks = set(self.table.columns[str(name)][values.isna()].str.strip())
                among_codes = "NA" in marks and values.dropna().astype(str).str.fullmatch(r"[A-Z]{2,5}").all()
                if marks - {""} and (len(marks) > 1 or "None" in marks or among_codes):
                    found[str(name)] = max(marks)
        return found


def _unpadded(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """Among numbers, a cell of spaces is empty. Words keep their spaces, as a model trained on them expects."""
    stripped = cells.astype("string").str.strip()
    if stripped.equals(cells):
        return cells
    filled = stripped[~stripped.str.lower().isin(EMPTY)].dropna()
    return stripped if pd.to_numeric(filled, errors="coerce").notna().all() else cells


def _first_stray(cells: "pd.Series[Any]") -> int | None:
    is_number = pd.to_numeric(cells, errors="coerce").notna()
    others = cells[~is_number]
    if others.empty:
        return None
    units = others.str.extract(_WITH_UNIT).dropna()
    if len(units) == len(others) > 10 and len(units.drop_duplicates()) == 1 and others.nunique() > 10:
        return int(others.index[0])
    # A mark for a gap recurs, and so does a way of writing numbers; words among few numbers are categories.
    marks = others[~others.str.strip().str.fullmatch(_TYPESET_NUMBER)]
    many_numbers = cells.nunique() - marks.nunique() > 10
    return int(others.index[0]) if many_numbers and (marks.nunique() <= 3 or len(marks) <= 0.02 * len(cells)) else None


def _total_rows(rows: pd.DataFrame) -> int:
    for count in range(min(_LAST_ROWS, len(rows) - 3), 0, -1):
        body, last = rows[:-count], rows[-count:]
        if all(_says_total(row, body) or _sums(row, body) for _, row in last.iterrows()):
            return count
    return 0


def _says_total(row: "pd.Series[Any]", body: pd.DataFrame) -> bool:
    return any(is_a_total(str(cell)) and not body[name].eq(cell).any() for name, cell in row.items())


def _sums(row: "pd.Series[Any]", body: pd.DataFrame) -> bool:
    """Whether every number in it is its column's sum. The first that is not ends the work."""
    numbers = pd.to_numeric(row, errors="coerce").dropna()
    sums = (np.isclose(value, pd.to_numeric(body[name], errors="coerce").sum()) for name, value in numbers.items())
    return int(np.count_nonzero(numbers)) > 1 and all(sums)
