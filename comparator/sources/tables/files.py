"""Tables from files, as programs and spreadsheets save them."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from bs4 import UnicodeDammit

from comparator.errors import InputError
from comparator.metrics.directions import usual_direction
from comparator.metrics.names import is_metric
from comparator.sources.fold_names import split_name, squash
from comparator.sources.study_names import names_data_sets
from comparator.sources.tables import grids
from comparator.sources.tables.column_words import is_prediction_column
from comparator.sources.tables.harnesses import harness_table, lm_eval_table
from comparator.sources.tables.json_shapes import json_table
from comparator.sources.tables.key_columns import is_known
from comparator.sources.tables.reading import PARQUET_SUFFIXES, SUFFIXES, TEXT_SUFFIXES
from comparator.sources.tables.table import Table
from comparator.text import listing

_MINUS_SIGN = re.compile("\N{MINUS SIGN}(?=[.,]?[0-9])")
MAX_BYTES = {".xlsx": 50e6, ".json": 500e6, ".jsonl": 500e6, ".ndjson": 500e6}
MAX_OTHER_BYTES = 2e9
_UNREADABLE = (
    OSError,
    ValueError,
    TypeError,
    AttributeError,
    KeyError,
    SyntaxError,
    RecursionError,
    BadZipFile,
    csv.Error,
)


def header_test(named: Iterable[str]) -> Callable[[str], bool]:
    """Whether a cell is the name of a column. `named` are those that the user mentioned."""
    mentioned = set(map(squash, named))

    def known(cell: str) -> bool:
        return (
            squash(cell) in mentioned
            or is_known(cell)
            or is_prediction_column(cell)
            or is_metric(cell)
            or names_data_sets(cell)
            or usual_direction(cell) is not None
            or split_name(cell)[0].fold is not None
        )

    return known


def read_samples(tasks: list[tuple[str, Path]], name: str) -> Table:
    """lm-evaluation-harness writes a file for each task."""
    if len(dict(tasks)) < len(tasks):
        raise InputError(f"The folder {name} has several runs of one task. Keep one samples file for each.")
    check_size([file for _, file in tasks], name)
    with _explained(name):
        return lm_eval_table({task: _json_lines(_text(file)) for task, file in tasks}, name)


def check_size(files: Iterable[Path], name: str) -> None:
    """Files that make one table share the limit. Parquet's is on its rows."""
    sizes = Counter[str]()
    with _explained(name):
        for file in files:
            sizes[file.suffix.lower()] += file.stat().st_size
    for suffix, size in sizes.items():
        if suffix not in PARQUET_SUFFIXES and size > (limit := MAX_BYTES.get(suffix, MAX_OTHER_BYTES)):
            raise InputError(f"{name} is over the limit of {limit / 1e6:,.0f} MB. Save it as Parquet.")


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _UNREADABLE as error:
        raise InputError(f"{name} cannot be read: {str(error).strip()}. Save or copy it again.") from None


def _json_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def read_file(path: Path, name: str, known: Callable[[str], bool], as_typed: bool = False) -> Table:
    suffix = path.suffix.lower()
    if suffix == ".eval":
        raise InputError(f"{name} is in Inspect's own format. Run: inspect log convert FILE --to json --output-dir DIR")
    if suffix not in SUFFIXES:
        raise InputError(f"{name} is not a kind of file that is read. Save it as one of: {listing(SUFFIXES)}.")
    check_size([path], name)
    with _explained(name):
        if suffix in TEXT_SUFFIXES:
            text = _text(path)
            return grids.delimited(text if as_typed else _MINUS_SIGN.sub("-", text), name, known, as_typed)
        if suffix == ".xlsx":
            return grids.workbook(path, name, known, as_typed)
        if "json" in suffix:
            return _json(_text(path), name, suffix)
        from comparator.sources.tables.parquet import parquet_table  # imports PyArrow's reader

        return parquet_table(path, name, as_typed)


def _text(path: Path) -> str:
    return UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _json(text: str, name: str, suffix: str) -> Table:
    data = json.loads(text) if suffix == ".json" else _json_lines(text)
    return harness_table(data, name) or json_table(data, name)
