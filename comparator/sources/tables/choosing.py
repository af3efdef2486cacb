"""Some of a table's rows: those that --where keeps, and those of each data set."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.guesses import Reading
from comparator.evidence.side import Evidence, Side
from comparator.metrics.names import words
from comparator.options import Options
from comparator.sources.selection import check_are_data_sets, matching, read_data_sets
from comparator.sources.tables.key_columns import fold_column
from comparator.sources.tables.score_values import may_hold_text
from comparator.sources.tables.table import Table
from comparator.text import listing

_TOTALS = {
    "mean",
    "average",
    "avg",
    "median",
    "total",
    "totals",
    "subtotal",
    "overall",
    "sum",
    "std",
    "sd",
    "wins",
    "geomean",
    "gmean",
}
_LAST_ROWS = 3


def without_totals(table: Table, pick: str | None) -> Table:
    """Leave out the last rows where a cell says Total or the like, as no earlier one in its column does."""
    texts = {name: column for name, column in table.columns.items() if may_hold_text(column)}
    if not texts or table.metadata or table.has_a_column_a_fold:
        return table
    labels: list[str] = []
    for row in range(len(table) - 1, max(len(table) - _LAST_ROWS, 1) - 1, -1):
        cells = {name: column.iloc[row] for name, column in texts.items()}
        named = [name for name, cell in cells.items() if isinstance(cell, str) and cell != pick and is_a_total(cell)]
        if not (named and all((table.columns[name] == cells[name]).sum() == 1 for name in named)):
            break
        labels.insert(0, cells[named[0]])
    note = f"the summary rows {listing(labels)} are left out."
    return replace(table.where(slice(-len(labels))), dropped=(*table.dropped, note)) if labels else table


def rows_where(table: Table, options: Options) -> Table:
    for given, wanted in options.where.items():
        name = _column(table, given, "--where")
        rows = table.rows_by(name)
        found = {value: matching(value, rows) for value in wanted}
        if missing := [value for value, spellings in found.items() if not spellings]:
            example = Reading("where", f"{given}={next(iter(rows), '')}")
            raise InputError(
                f"No row of {table.name} has {name} = {missing[0]}. It holds {listing(rows)}. Choose one, as {example}."
            )
        table = table.where(np.unique(np.concatenate([rows[each] for own in found.values() for each in own])))
    return table


def by_data_set(table: Table, side: Side, options: Options, read: Callable[[Table], Evidence]) -> Evidence:
    if options.across is None or options.within_a_data_set:
        return read(table)
    name = _column(table, options.across, "--across")
    check_are_data_sets(name, is_fold=name == fold_column(table, options))
    rows = table.rows_by(name)
    if sum(map(len, rows.values())) < len(table):
        raise InputError(f"Some rows of {table.name} name no {name}. Fill in every row, or remove those.")
    totals = [value for value in rows if is_a_total(value)]
    readers = {value: partial(_read_part, table, own, read) for value, own in rows.items() if value not in totals}
    notes = [f"the summary rows {listing(totals)} are not data sets."] if totals else []
    return read_data_sets(name, readers, side, options, notes)


def _read_part(table: Table, rows: Array, read: Callable[[Table], Evidence]) -> Evidence:
    return read(table.where(rows))


def is_a_total(value: str) -> bool:
    return (
        len(value) < 30
        and set(words(value))
        <= _TOTALS | {"grand", "dev", "rank", "geometric", "geo", "harmonic", "arithmetic", "weighted", "macro"}
        and not _TOTALS.isdisjoint(words(value))
    )


def _column(table: Table, name: str, flag: str) -> str:
    if found := table.slice_column(name):
        return found
    one_side = " A condition for one side starts with baseline. or candidate." if flag == "--where" else ""
    raise InputError(
        f"{table.name} has no column '{name}', which {flag} names. Choose from: {listing(table.columns, 30)}.{one_side}"
    )
