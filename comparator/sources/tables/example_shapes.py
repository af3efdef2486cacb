"""Bring a table of per-example scores to one shape: a row an answer, and a column a score."""

from dataclasses import replace

import numpy as np
import pandas as pd

from comparator.errors import InputError, LacksEvidence
from comparator.evidence.guesses import Reading
from comparator.options import Options
from comparator.sources.fold_names import squash
from comparator.sources.tables.example_roles import counts_answers, names_something
from comparator.sources.tables.key_columns import find_column, given_column
from comparator.sources.tables.likeness import fitting
from comparator.sources.tables.mixtures import mixture
from comparator.sources.tables.model_names import columns_of
from comparator.sources.tables.picking import several_models
from comparator.sources.tables.score_values import as_scores, holds_lists
from comparator.sources.tables.scores import measure_test, models_in
from comparator.sources.tables.table import Table
from comparator.sources.tables.time_columns import dated_columns
from comparator.sources.tables.timing import as_labels

_HIGHEST_RATING = 10


def columns_of_model(table: Table, pick: str, options: Options) -> Table:
    """Where each model has its own columns, as `old` or `old_correct`."""
    own = columns_of(pick, table.columns, measure_test(options))
    if not own:
        scored = (name for name, column in table.columns.items() if as_scores(column) is not None)
        raise several_models(table, pick, models_in((n for n in scored if not names_something(n)), options, True))
    if name := own.pop("", None):  # large numbers could be predictions, so nothing says that higher is better
        values = as_scores(table.columns[name])
        if values is None:
            raise InputError(
                f"{name} in {table.name} holds neither scores nor labels like a truth's. If it holds answers, name the "
                f"right ones, as {Reading('column', f'y_true={_likeliest_truth(table, name)}')}; or score each example."
            )
        own["value" if (np.abs(values) > _HIGHEST_RATING).any() else "score"] = name
    roles = [
        given_column(table, "id", options),
        given_column(table, "group", options),
        *map(table.spelt, (*options.all_slices, *options.choosing)),
    ]
    roles += [find_column(table, "seed", options), given_column(table, "weight", options), table.spelt("sample_weight")]
    kept = {n: n for n, c in table.columns.items() if n in roles or names_something(n) or as_scores(c) is None}
    return replace(table, columns={new: table.columns[old] for new, old in (kept | own).items()})


def _likeliest_truth(table: Table, predicted: str) -> str:
    return next(iter(fitting(table, table.columns, predicted)), "NAME")


def with_time(table: Table, name: str, options: Options) -> tuple[Table, str | None]:
    """The column that dates the examples. An ID that recurs on other dates is a series, and each date an example."""
    given, ids = given_column(table, "time", options), table.columns[name]
    time = given or next((each for each in dated_columns(table) if table.columns[each].notna().all()), None)
    if time is None or options.turned_off("time") or table.columns[time].nunique() < 2:
        return table, None
    if table.columns[time].groupby(ids.to_numpy()).nunique().max() == 1:
        return table, time
    if not (given or squash(time) in ("date", "ds", "cutoff") or (table.metadata and time == "time")):
        return table, None  # it says when each answer was given
    dated_ids = ids.astype(str) + " " + as_labels(table, time).astype(str)
    return replace(table, columns=table.columns | {name: dated_ids}), time


def a_column_a_score(table: Table, name: str, options: Options) -> Table:
    """From a row for each metric of each example. `name` is the ID column."""
    metric = find_column(table, "metric", options) or table.spelt("scorer")
    if not (metric and (value := find_column(table, "value", options))):
        return table
    frame = pd.DataFrame(table.columns).reset_index(drop=True)
    example = [frame[column].astype(str) for column in (name, find_column(table, "seed", options)) if column]
    answer = frame.groupby([*example, frame[metric].astype(str)]).cumcount()
    row = frame.groupby([*example, answer]).ngroup()
    scores = {str(own): part[value].set_axis(row[part.index]) for own, part in frame.groupby(metric, sort=False)}
    others = frame.drop(columns=[metric, value]).groupby(row).first()
    return replace(table, columns=Table.of(others.assign(**scores), table.name).columns)


def check_answers_are_alike(table: Table, name: str, others: list[str], most: int, options: Options) -> None:
    """Every example has a row for each epoch, say, or each judge. Averaging those would judge no real model."""
    for column in others:
        values = table.columns[column]
        if counts_answers(column) or column == given_column(table, "repeat", options) or holds_lists(values):
            continue
        if 1 < values.nunique() <= most:
            cells = values.groupby([table.columns[name].to_numpy(), values.to_numpy()]).size()
            if cells.value_counts().max() >= 0.9 * table.columns[name].nunique() * values.nunique():
                raise LacksEvidence(
                    f"{mixture(table, [column], 'example', options)} If they are repeated answers, state "
                    f"{Reading('column', f'repeat={column}')}."
                )
