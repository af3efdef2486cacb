"""One model's rows, from a table that names the model in a column."""

from dataclasses import replace
from shlex import quote

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.metrics.names import words
from comparator.options import Options
from comparator.sources.tables.key_columns import given_column, model_column, usual_columns
from comparator.sources.tables.table import Table
from comparator.text import listing

_MOST_SEARCHED = 100


def with_model_column(table: Table, pick: str | None, options: Options) -> Table:
    """Whatever its name, the column that holds the picked model is the model column."""
    if pick is None or "model" in options.columns or table.metadata:
        return table
    usual = usual_columns(table, "model", options)
    others = (name for name in list(table.columns)[:_MOST_SEARCHED] if table.columns[name].dtype.kind in "OU")
    searched = [*usual, *(() if pick.isdigit() or table.spelt(pick) else others)]
    if holding := next((name for name in searched if pick in table.rows_by(name)), None):
        return table.stating(model=holding)
    own = next((name for name in table.columns if set(words(pick)) <= set(words(name))), None)
    if own is None or given_column(table, "model", options):
        return table
    # It names a column, so a model column only says which sheet or study the rows are of.
    filled = table.where(table.columns[own].notna().to_numpy(bool)) if usual == ["sheet"] else table
    idle = [name for name in usual if len(filled.rows_by(name)) < 2]
    if not idle:
        return table
    kept = {name: column for name, column in filled.columns.items() if name not in idle and column.notna().any()}
    return replace(filled, columns=kept)


def each_model(table: Table, options: Options) -> dict[str, Table]:
    column = model_column(table, options)
    models = _model_rows(table, options)
    return {model: table.where(rows).stating(model=column) for model, rows in models.items()} if column else {}


def rows_of_model(table: Table, model: str | None, options: Options) -> Table:
    models = _model_rows(table, options)
    if len(models) < 2 and (model is None or model in models or not model_column(table, options)):
        return table
    alike = [name for name in models if model is not None and name.casefold() == model.casefold()]
    if model not in models and len(alike) != 1:
        raise several_models(table, model, list(models))
    return table.where(models[model if model in models else alike[0]])


def several_models(table: Table, pick: str | None, models: list[str]) -> InputError:
    problem = "holds several models" if pick is None else f"has no model '{pick}'"
    if not models:
        return InputError(f"{table.name} {problem} in a cell or a column's name. Leave out #{pick}.")
    choices = listing((f"#{model}" for model in models), 20)
    return InputError(
        f"{table.name} {problem}. It has {choices}. End the source with one, as {quote(f'{table.name}#{models[0]}')}."
    )


def _model_rows(table: Table, options: Options) -> dict[str, Array]:
    column = model_column(table, options)
    models = table.rows_by(column) if column else {}
    if len(models) < 2:
        return dict.fromkeys(models, np.arange(len(table)))
    if sum(map(len, models.values())) < len(table):
        raise InputError(f"Some rows of {table.name} name no {column}. Fill in every row.")
    return models
