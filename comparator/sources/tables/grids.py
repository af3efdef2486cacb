"""Delimited text and workbooks: grids of cells in which the header and the decimal mark must be found."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from comparator.errors import InputError
from comparator.sources.tables.table import Table, check_shape

_HEADER_WITHIN = 50
_KNOWN = 1000  # the weight of a column name that means something, against 1 for any other
_DECIMAL_COMMA = r"[-+]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?"
_THOUSANDS = r"[-+]?[1-9][0-9]{0,2}(?:%s[0-9]{3})+"


def _header(rows: Iterable[Iterable[Any]], known: Callable[[str], bool]) -> tuple[int, int]:
    """How much the likeliest row looks like a header, and which row that is."""
    marks = []
    for row in islice(rows, _HEADER_WITHIN):
        cells = [cell for cell in row if isinstance(cell, str) and cell.strip()]
        has_number = any(re.fullmatch(r"[-+]?[0-9.,]+", cell.strip()) for cell in cells)
        if 2 * sum(bool(re.fullmatch(r"[-+]?[0-9]+\.[0-9]{3,}", cell.strip())) for cell in cells) > len(cells):
            cells = []  # scores, whatever stands beside them
        # Among equals a wider row wins, since a title is narrower than the table.
        marks.append(sum(_KNOWN if known(cell[:200]) else 1 for cell in cells) * (len(cells) > 1) // (1 + has_number))
    return max(marks, default=0), marks.index(max(marks)) if marks else 0


def delimited(text: str, name: str, known: Callable[[str], bool], as_typed: bool) -> Table:
    head = text[:500_000].splitlines(keepends=True)[:_HEADER_WITHIN]
    headers = {separator: _header((_cells(line, separator) for line in head), known) for separator in ",;\t|"}
    separator = max(headers, key=lambda each: headers[each][0])
    marks, row = headers[separator]
    if not marks:
        raise InputError(f"{name} has no header row with two or more columns. Add one, such as: fold,kappa")
    # Blank lines in place of the title keep the line numbers in errors right.
    stream = io.StringIO("\n" * row + text[len("".join(head[:row])) :], newline=None)
    grid = pd.read_csv(
        stream, sep=separator, header=None, dtype="string", na_filter=False, skipinitialspace=not as_typed
    )
    table = _from_grid(grid, name, as_typed)
    may_have_decimal_commas = separator != "," or ('"' in text and not as_typed)
    return _with_decimal_points(table, separator) if may_have_decimal_commas else table


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:100_000].rstrip()], delimiter=separator, skipinitialspace=True), [])


def workbook(path: Path, name: str, known: Callable[[str], bool], as_typed: bool) -> Table:
    frames, dropped = {}, []
    for sheet, cells in pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False).items():
        grid = cells.astype("string")
        marks, row = _header(grid.itertuples(index=False), known)
        if marks >= _KNOWN:
            frames[sheet] = pd.DataFrame(_from_grid(grid.iloc[row:], name, as_typed).columns)
        elif len(grid):
            dropped.append(f"the sheet {sheet} has no known columns and is left out.")
    if not frames:
        raise InputError(f"No sheet of {name} has a header row. Add one, such as: fold, kappa")
    fullest = max(frames.values(), key=len)
    for sheet in [sheet for sheet, frame in frames.items() if _holds_notes(frame, fullest)]:
        dropped.append(f"the sheet {sheet} holds only notes, and is left out.")
        del frames[sheet]
    several = len(frames) > 1
    frame = pd.concat([f.assign(sheet=s) if several else f for s, f in frames.items()], ignore_index=True)
    return _with_decimal_points(replace(Table.of(frame, name), dropped=tuple(dropped)), "")


def _holds_notes(sheet: pd.DataFrame, fullest: pd.DataFrame) -> bool:
    has_numbers = any(pd.to_numeric(column, errors="coerce").notna().any() for _, column in sheet.items())
    return not has_numbers and 2 * len(sheet.columns.intersection(fullest.columns)) <= len(sheet.columns)


def _from_grid(grid: pd.DataFrame, name: str, as_typed: bool) -> Table:
    """Text cells whose first row is the header. Empty rows and columns hold nothing, and go."""
    check_shape(name, *grid.shape)
    stripped = grid.fillna("").apply(lambda column: column.str.strip())
    filled = (stripped != "") & (stripped != "```")  # as a table that was pasted from a chat ends
    grid = (grid.fillna("") if as_typed else stripped).loc[filled.any(axis=1), filled.any(axis=0)]
    header = [cell.strip() or f"column {index + 1}" for index, cell in enumerate(grid.iloc[0])]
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
