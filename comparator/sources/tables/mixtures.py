"""One table may hold several studies: tasks, split schemes or settings. Find the column that tells them apart."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.guesses import Reading
from comparator.metrics.directions import is_cost, is_measure
from comparator.options import Options
from comparator.sources.study_names import counts_rounds, names_a_stage, names_data_sets, names_schemes
from comparator.sources.tables.key_columns import find_column, model_column, split_column
from comparator.sources.tables.score_values import has_numbers, holds_lists
from comparator.sources.tables.table import Table
from comparator.text import listing

_MOST_COLUMNS = 200


def data_set_column(table: Table, options: Options) -> str | None:
    named = (name for name in table.columns if names_data_sets(name) and name != model_column(table, options))
    return next((name for name in named if len(table.rows_by(name)) > 1), None)


def check_one_setting(table: Table, options: Options) -> None:
    """Several rows for one data set are averaged, which is right only for repeats."""
    keys = table.spelt(options.across or ""), find_column(table, "metric", options), split_column(table, options)
    others = (
        name for name in table.columns if not counts_rounds(name) and name != find_column(table, "value", options)
    )
    if keys[0] and (columns := telling_apart(table, list(filter(None, keys)), others)):
        raise mixture(table, columns, "data set", options)


def telling_apart(table: Table, keys: Sequence[str], others: Iterable[str]) -> list[str]:
    """The fewest of the other columns that tell apart rows with the same keys. Empty if none do."""
    cell = np.zeros(len(table), dtype=np.int64)
    for name in keys:
        cell = _finer(cell, table, name)
    labels = [name for name in list(others)[:_MOST_COLUMNS] if _holds_labels(table, name)]
    labels.sort(key=lambda name: (not (names_data_sets(name) or names_schemes(name)), has_numbers(table.columns[name])))
    chosen: list[str] = []
    while labels:
        # A column that splits every cell is a study's name, and one that splits a few is noise.
        finer = {name: _finer(cell, table, name) for name in labels}
        splitting = [name for name in labels if finer[name].max() + 1 >= 1.5 * (cell.max() + 1)]
        if not splitting:
            break
        chosen, cell = [*chosen, splitting[0]], finer[splitting[0]]
        labels = splitting[1:]
    return chosen


def _finer(cell: Array, table: Table, name: str) -> Array:
    codes = table.columns[name].factorize(use_na_sentinel=False)[0]
    return np.asarray(pd.factorize(cell * (codes.max() + 1) + codes)[0])


def _holds_labels(table: Table, name: str) -> bool:
    column = table.columns[name]
    if is_measure(name) or is_cost(name) or holds_lists(column):
        return False
    sizes = column.value_counts()
    is_even = 1 < len(sizes) <= len(column) / 2 and sizes.min() >= sizes.max() / 2
    return bool(is_even if has_numbers(table.columns[name]) else 1 < len(sizes) < len(column))


def mixture(table: Table, columns: Sequence[str], unit: str, options: Options) -> InputError:
    """`unit` is what has several rows, such as a fold."""
    values = {name: list(table.rows_by(name)) for name in columns}
    held = " and ".join(f"{name} ({listing(own, 5)})" for name, own in values.items())
    one_of = {name: Reading("where", f"{name}={own[-1 if names_a_stage(name) else 0]}") for name, own in values.items()}
    first, *rest = columns
    with_the_rest = "".join(f" {one_of[name]}" for name in rest)
    ways = [f"To judge one, give {one_of[first]}{with_the_rest}."]
    if counts_rounds(first):
        ways.append(f"If they are repeats, state {Reading('column', f'repeat={first}')}{with_the_rest}.")
    elif not options.across and (names_data_sets(first) or not has_numbers(table.columns[first])):
        ways.append(f"To judge them together, as data sets, give {Reading('across', first)}{with_the_rest}.")
    if options.for_a_ranking and not (model_column(table, options) or names_data_sets(first)):
        ways.append(f"If they are the models, state {Reading('column', f'model={first}')}{with_the_rest}.")
    return InputError(f"{table.name} has several rows for each {unit}, one for each {held}. {' '.join(ways)}")
