"""Tables from files, as programs and spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd
from charset_normalizer import from_bytes

from comparator import names
from comparator.core.metric_names import is_metric
from comparator.errors import InputError
from comparator.sources.fold_names import split_name, squash
from comparator.sources.prediction_columns import is_prediction_column
from comparator.sources.table import Table, is_known
from comparator.text import listing

_TEXT = (".csv", ".tsv", ".txt")
SUFFIXES = (*_TEXT, ".parquet", ".pq", ".json", ".jsonl", ".ndjson", ".xlsx")
MAX_BYTES = {".xlsx": 50e6, ".json": 500e6, ".jsonl": 500e6, ".ndjson": 500e6}
MAX_OTHER_BYTES = 2e9
MAX_ROWS = 50_000_000
_HEADER_WITHIN = 50
_DECIMAL_COMMA = r"\s*[-+]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?\s*"
_THOUSANDS = r"\s*[-+]?[1-9][0-9]{0,2}(?:%s[0-9]{3})+\s*"


def read_table(path: Path, name: str, named: Iterable[str] = ()) -> Table:
    """Read a file or a folder of per-fold files. `named` are columns that the user mentioned."""
    mentioned = set(map(squash, named))

    def known(cell: str) -> bool:
        return (
            squash(cell) in mentioned
            or is_known(cell)
            or is_prediction_column(cell)
            or is_metric(cell)
            or split_name(cell)[0].fold is not None
        )

    if not path.is_dir():
        return _read_file(path, name, known)
    files = sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES and file.name[0] not in ".~")
    folds = [file for file in files if split_name(file.stem)[0].fold is not None]
    if not folds:
        raise InputError(f"The folder {name} has no per-fold files. Name them as fold_0.csv, or give one file.")
    frames = []
    dropped = [f"{file.name} has no fold in its name and is left out." for file in files if file not in folds]
    for file in folds:
        table = _read_file(file, f"{name}/{file.name}", known)
        place = {role: label for role, label in split_name(file.stem)[0]._asdict().items() if label is not None}
        own = set(map(squash, table.columns))
        frames.append(pd.DataFrame(table.columns).assign(**{k: v for k, v in place.items() if k not in own}))
        dropped += table.dropped
        if set(frames[-1]) != set(frames[0]):
            raise InputError(f"{folds[0].name} and {file.name} in {name} have different columns. Save them alike.")
    return replace(Table.of(pd.concat(frames, ignore_index=True), name), dropped=tuple(dict.fromkeys(dropped)))


def _read_file(path: Path, name: str, known: Callable[[str], bool]) -> Table:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{name} is not a kind of file that is read. Save it as one of: {listing(SUFFIXES)}.")
    try:
        limit = MAX_BYTES.get(suffix, MAX_OTHER_BYTES)
        if path.stat().st_size > limit and suffix not in (".parquet", ".pq"):
            raise InputError(f"{name} is over the limit of {limit / 1e6:,.0f} MB. Save it as Parquet.")
        if suffix in _TEXT:
            return _delimited(_text(path), name, known)
        if suffix == ".xlsx":
            return _workbook(path, name, known)
        return _json(_text(path), name, suffix) if "json" in suffix else _parquet(path, name)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, SyntaxError, RecursionError, BadZipFile, csv.Error) as error:
        raise InputError(f"{name} cannot be read: {str(error).strip()}. Save or copy it again.") from None


def _text(path: Path) -> str:
    return str(from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=9).best() or "")


def _header(rows: Iterable[Iterable[Any]], known: Callable[[str], bool]) -> tuple[int, int]:
    """How many known names the likeliest header has, and its row."""
    marks = []
    for row in islice(rows, _HEADER_WITHIN):
        cells = [cell for cell in row if isinstance(cell, str) and cell.strip()]
        has_number = any(re.fullmatch(r"[-+]?[0-9.,]+", cell.strip()) for cell in cells)
        # Among equals a wider row wins, since a title is narrower than the table.
        marks.append(sum(1001 if known(cell[:200]) else 1 for cell in cells) * (len(cells) > 1) // (1 + has_number))
    return max(marks, default=0), marks.index(max(marks)) if marks else 0


def _delimited(text: str, name: str, known: Callable[[str], bool]) -> Table:
    head = text[:500_000].splitlines()[:_HEADER_WITHIN]
    (marks, row), separator = max(
        (
            (
                _header(
                    (next(csv.reader([line[:100_000]], delimiter=each, skipinitialspace=True), []) for line in head),
                    known,
                ),
                each,
            )
            for each in ",;\t|"
        ),
        key=lambda option: option[0][0],
    )
    if not marks:
        raise InputError(f"{name} has no header row with two or more columns. Add one, such as: fold,kappa")
    stream = io.StringIO("\n" * row + text[len("".join(text[:500_000].splitlines(True)[:row])) :], newline=None)
    grid = pd.read_csv(stream, sep=separator, header=None, dtype="string", na_filter=False, skipinitialspace=True)
    table = _from_grid(grid, name)
    return _with_decimal_points(table, separator) if separator != "," or '"' in text else table


def _workbook(path: Path, name: str, known: Callable[[str], bool]) -> Table:
    frames, dropped = {}, []
    for sheet, cells in pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False).items():
        grid = cells.astype("string")
        marks, row = _header(grid.itertuples(index=False), known)
        if marks > 1000:
            frames[sheet] = pd.DataFrame(_from_grid(grid.iloc[row:], name).columns)
        elif len(grid):
            dropped.append(f"the sheet {sheet} has no known columns and is left out.")
    if not frames:
        raise InputError(f"No sheet of {name} has a header row. Add one, such as: fold, kappa")
    several = len(frames) > 1
    frame = pd.concat([f.assign(sheet=s) if several else f for s, f in frames.items()], ignore_index=True)
    return _with_decimal_points(replace(Table.of(frame, name), dropped=tuple(dropped)), "")


def _from_grid(grid: pd.DataFrame, name: str) -> Table:
    """Text cells whose first row is the header. Empty rows and columns hold nothing, and go."""
    grid = grid.fillna("").apply(lambda column: column.str.strip())
    filled = grid != ""
    grid = grid.loc[filled.any(axis=1), filled.any(axis=0)]
    header = [cell or f"column {index + 1}" for index, cell in enumerate(grid.iloc[0])]
    body = grid[(grid != grid.iloc[0]).any(axis=1)]  # files joined end to end repeat the header
    return Table.of(body.set_axis(header, axis=1).reset_index(drop=True), name)


def _with_decimal_points(table: Table, separator: str) -> Table:
    texts = {name: column.astype("string").fillna("") for name, column in table.columns.items()}
    commas = {name: column.str.fullmatch(_DECIMAL_COMMA) for name, column in texts.items()}
    written = pd.concat([texts[name][mask] for name, mask in commas.items()])
    if written.empty:
        return table
    doubtful = written if separator != ";" and written.str.fullmatch(_THOUSANDS % ",").all() else None
    for column in texts.values():
        if len(dotted := column[column.str.fullmatch(_THOUSANDS % r"\.")]):
            doubtful = dotted
    if doubtful is not None:
        raise InputError(
            f"In {table.name}, '{doubtful.iloc[0]}' may have a decimal mark or a thousands separator. "
            "Save the file with decimal points and no thousands separators."
        )
    columns = {name: text.mask(commas[name], text.str.replace(",", ".")) for name, text in texts.items()}
    return replace(table, columns=columns)


def _json(text: str, name: str, suffix: str) -> Table:
    data = json.loads(text) if suffix == ".json" else [json.loads(x) for x in text.split("\n") if x.strip()]
    if isinstance(data, dict) and {"columns", "data"} <= data.keys():  # as mlflow.log_table writes
        return Table.of(pd.DataFrame(data["data"], columns=data["columns"]), name)
    if isinstance(data, dict):
        nested = [
            key for key, value in data.items() if value and isinstance(value, list) and isinstance(value[0], dict)
        ]
        if len(nested) == 1:
            others = tuple(f"'{key}' is outside the table and is left out." for key in data if key != nested[0])
            return replace(Table.of(pd.DataFrame(data[nested[0]]), name), dropped=others)
        if all(isinstance(value, dict) for value in data.values()) and any(split_name(k)[0].fold for k in data):
            return Table.of(pd.DataFrame.from_dict(data, orient="index").rename_axis("fold"), name)
        if not any(isinstance(value, list | dict) for value in data.values()):
            data = [data]
    return Table.of(pd.DataFrame(data), name)


def _parquet(path: Path, name: str) -> Table:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        if file.metadata.num_rows > MAX_ROWS:
            raise InputError(f"{name} has {file.metadata.num_rows:,} rows; the limit is {MAX_ROWS:,}. Give a sample.")
        recorded = (file.schema_arrow.metadata or {}).get(names.PARQUET_KEY.encode(), "{}")
        table = Table.of(file.read().to_pandas(types_mapper=pd.ArrowDtype), name)
    return replace(table, metadata=json.loads(recorded))
