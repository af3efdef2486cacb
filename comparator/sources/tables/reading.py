"""The door to this package. All behind it imports pandas, which a command on fold scores in runs never needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from comparator.evidence.side import Evidence, Side
from comparator.options import Options
from comparator.sources.tables.table import Table

TEXT_SUFFIXES, PARQUET_SUFFIXES = (".csv", ".tsv", ".txt"), (".parquet", ".pq")
SUFFIXES = (*TEXT_SUFFIXES, *PARQUET_SUFFIXES, ".json", ".jsonl", ".ndjson", ".xlsx")
Parameters = Mapping[str, str]  # of the run that holds the table, if one does


@dataclass(frozen=True)
class Part:
    """One of several models in a table."""

    pick: str
    name: str
    table: Table


@dataclass(frozen=True)
class Parts:
    models: list[Part]
    passed_over: Sequence[str] = ()  # columns that could be predictions, but are not taken for models


def load_table(path: Path, name: str, options: Options) -> Table:
    from comparator.sources.tables.folders import read_file_or_folder

    columns = [column for given in options.columns.values() for column in given]
    metrics = [metric.name for metric in (*options.metrics, *options.ruled)]
    return read_file_or_folder(path, name, [*columns, *metrics, *options.choosing], options.across)


def parts_of(table: Table, options: Options, *, alone: bool) -> Parts:
    """`alone` says that no other source competes, so the table's columns may be models though nothing says so."""
    from comparator.sources.tables import layouts

    return layouts.parts_of(table, options, alone)


def read_table(table: Table, side: Side, pick: str | None, options: Options, parameters: Parameters) -> Evidence:
    from comparator.sources.tables import layouts

    return layouts.read_table(table, side, pick, options, parameters)
