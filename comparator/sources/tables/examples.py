"""Per-example scores from a table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from comparator.arrays import Array, Floats
from comparator.errors import InputError, LacksEvidence
from comparator.evidence.examples import Examples, Score
from comparator.evidence.findings import finding
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.side import Evidence, Side
from comparator.metrics.directions import is_cost, usual_direction
from comparator.metrics.names import is_metric, words
from comparator.options import Options
from comparator.sources.fold_names import squash
from comparator.sources.records import check_format
from comparator.sources.tables import columns
from comparator.sources.tables.declared import Declared
from comparator.sources.tables.describing import features_of
from comparator.sources.tables.example_roles import (
    could_group,
    counts_answers,
    id_columns,
    is_of_the_run,
    names_something,
)
from comparator.sources.tables.example_shapes import (
    a_column_a_score,
    check_answers_are_alike,
    columns_of_model,
    with_time,
)
from comparator.sources.tables.ids import read_ids
from comparator.sources.tables.key_columns import find_column, given_column, model_column
from comparator.sources.tables.picking import rows_of_model, several_models
from comparator.sources.tables.predictions import held_out, numbered, slice_column
from comparator.sources.tables.score_values import as_scores, holds_grades
from comparator.sources.tables.scores import models_in
from comparator.sources.tables.table import Table, is_row_number
from comparator.text import counted, listing

_FEWEST_GROUPS = 5
_COULD_BE_FOLDS = 30


def read_examples(table: Table, side: Side, pick: str | None, options: Options) -> Evidence:
    check_format(table.metadata.get("format", 1), table.name)
    declared = Declared.of(table)
    if pick is not None and model_column(table, options) is None:
        table = columns_of_model(table, pick, options)
    elif len(models := models_of_examples(table, options, False)) > 1 and not options.metrics:
        raise several_models(table, None, models)
    table = rows_of_model(table, pick, options)
    name, *other_ids = id_columns(table, options) or [_no_ids(table)]
    table = table if declared else a_column_a_score(held_out(table, options), name, options)
    table, time = with_time(table, name, options)
    ids = read_ids(table.columns[name], f"{name} in {table.name}")
    keys, first, place = np.unique(ids.keys, return_index=True, return_inverse=True)
    seed = find_column(table, "seed", options)
    seeds = _seeds(table, seed, place)
    group, guesses = _group(table, name, other_ids, len(keys), options)
    weight = (
        None if options.turned_off("weight") else given_column(table, "weight", options) or table.spelt("sample_weight")
    )
    content = table.spelt("content") if declared else None
    slices = {each: own for each in options.all_slices if (own := table.spelt(each))}
    model, repeat = model_column(table, options), given_column(table, "repeat", options)
    taken = {
        name,
        time,
        seed,
        group,
        weight,
        content,
        model,
        repeat,
        *slices.values(),
        *map(table.spelt, options.choosing),
    }

    found = _scores(table, declared, taken)
    directions = {**declared.scores, **declared.extras} if declared else {n: _direction(table, n) for n in found}
    usual = _usual(found, directions, declared)
    if not usual:
        raise InputError(
            f"{table.name} has no column of scores beside {name}, of: {listing(table.columns, 30)}. Scores are "
            "numbers, true and false, or yes and no. For predictions, name the truth with --column y_true=NAME."
        )
    _check_not_folds(table, name, found[usual[0]], usual[0], options)
    cell, shape = seeds * len(keys) + place, (int(seeds.max()) + 1, len(keys))

    unused = [column for column in table.columns if column not in {*taken, *usual}]
    if not declared and (most := int(np.bincount(cell).max())) > 1:
        check_answers_are_alike(table, name, unused, most, options)

    def of_example(values: Array, column: str) -> Array:
        if (values != values[first][place]).any():
            raise InputError(
                f"Rows of {table.name} with one {name} differ in their {column}, so they are not answers to one "
                "example. Name a column that tells examples apart, with --column id=NAME."
            )
        return np.asarray(values[first])

    def keys_of(column: str) -> Array:
        return read_ids(table.columns[column], f"{column} in {table.name}").keys

    sliced = {each: slice_column(table.columns[own]) for each, own in slices.items()}
    describing = [*(column for column in unused if directions.get(column) is None), *slices.values()]
    features = features_of(table, describing) if options.search_slices else {}
    examples = Examples(
        keys=keys,
        scores={column: _by_example(values, cell, shape) for column, values in found.items()},
        directions=directions,
        usual=tuple(usual),
        unit="question" if "question" in words(name) else "example",
        answers=np.bincount(place) / shape[0],
        group=of_example(keys_of(group), group) if group else None,
        weight=of_example(columns.weights(table.columns[weight], weight), weight) if weight else None,
        time=of_example(table.times(time), time) if time else None,
        content=pd.Series(keys_of(content)).groupby(place).max().to_numpy() if content else None,
        slices={each: replace(own, values=of_example(own.values, each)) for each, own in sliced.items()},
        features={
            each: own.take(first)
            for each, own in features.items()
            if np.array_equal(own.values, own.values[first][place], equal_nan=True)
        },
        scorers=declared.scorers if declared else None,
        texts=None if ids.texts is None else ids.texts[first],
    )
    roles = {"id": name, "group": group, "seed": seed, "weight": weight, "time": time}
    return Evidence(
        side=replace(
            side, layout=f"scores of {counted(len(keys), examples.unit)}", keys={r: n for r, n in roles.items() if n}
        ),
        examples=examples,
        available=tuple(found),
        passed_over=(*table.dropped, *(f"{n}: not used; --{'metric' if n in found else 'slice'} can." for n in unused)),
        guesses=tuple(guesses),
        findings=tuple(finding("passed-over", f"{side.name}: {note}") for note in table.dropped),
    )


def models_of_examples(table: Table, options: Options, alone: bool) -> list[str]:
    if table.metadata or (find_column(table, "metric", options) and find_column(table, "value", options)):
        return []
    roles = {find_column(table, "seed", options), table.spelt("sample_weight"), *id_columns(table, options)}
    roles |= {table.spelt(name) for held in (*options.columns.values(), options.choosing) for name in held}
    return models_in((name for name in _scores(table, None, roles) if not could_group(name)), options, alone)


def _no_ids(table: Table) -> str:
    raise InputError(f"{table.name} has no ID column, and examples pair by ID. Name it with --column id=NAME.")


def _seeds(table: Table, seed: str | None, place: Array) -> Array:
    """Only seeds that each answer most examples are trainings. One for each request just marks a repeated answer."""
    if seed is None or table.columns[seed].nunique() * (int(place.max()) + 1) > 2 * len(place):
        return np.zeros_like(place)
    return numbered(table.columns[seed], f"{seed} in {table.name}")


def _group(
    table: Table, name: str, other_ids: list[str], count: int, options: Options
) -> tuple[str | None, list[Guess]]:
    if (given := given_column(table, "group", options)) or options.turned_off("group"):
        return given, []
    like_ids = [n for n in table.columns if n in other_ids or (names_something(n) and not is_of_the_run(n))]
    could_be = [n for n in table.columns if n != name and (could_group(n) or n in like_ids)]
    sizes = {n: size for n in could_be if 1 < (size := table.columns[n].nunique()) < count}
    sizes = {n: size for n, size in sizes.items() if table.columns[n].groupby(table.columns[name]).nunique().max() == 1}
    if (standard := table.spelt("group")) and (sizes.get(standard, 0) > 2 or (standard in sizes and table.metadata)):
        return standard, []
    enough = sorted((n for n in sizes if sizes[n] >= _FEWEST_GROUPS or n == standard), key=sizes.__getitem__)
    taken = next((n for n in enough if could_group(n) and n != standard), None)
    others = [n for n in enough if sizes[n] < sizes.get(taken or "", count)]
    if not (taken or others):
        return None, []
    reason = f"Examples that share a {others[0] if others else taken} may not be independent."
    readings = tuple(Reading("column", f"group={other}") for other in others)
    return taken, [Guess("group", reason, Reading("column", f"group={taken or 'none'}"), readings)]


def _scores(table: Table, declared: Declared | None, taken: set[str | None]) -> dict[str, Floats]:
    if declared:
        names = [*declared.scores, *declared.extras]
    else:
        names = [
            n
            for n in table.columns
            if n not in taken and not (names_something(n) or counts_answers(n) or is_row_number(n))
        ]
    return {name: values for name in names if (values := as_scores(table.columns[name])) is not None}


def _direction(table: Table, name: str) -> bool | None:
    return holds_grades(table.columns[name]) or usual_direction(name)


def _usual(found: dict[str, Floats], directions: dict[str, bool | None], declared: Declared | None) -> list[str]:
    """An unknown column may be a feature, and a cost is not quality: each counts only if nothing else does."""
    if declared:
        scores = [name for name in declared.scores if name in found]
        return sorted(scores, key=lambda name: directions[name] is not True) or [*found]
    known = [name for name in found if directions[name] is not None]
    quality = [name for name in known if not is_cost(name)]
    unknown = [name for name in found if name not in known and np.nanmin(found[name]) < np.nanmax(found[name])]
    return (
        sorted(quality, key=lambda name: not directions[name])
        or unknown
        or known
        or [name for name in found if np.isin(found[name], (0, 1)).all()]
    )


def _check_not_folds(table: Table, name: str, values: Floats, score: str, options: Options) -> None:
    few = len(values) <= _COULD_BE_FOLDS and not (table.metadata or given_column(table, "id", options))
    if few and squash(name) in ("id", "index", "idx") and is_metric(score) and (values[values == values] % 1).any():
        raise LacksEvidence(
            f"The {len(values)} rows of {table.name} could be folds or examples. "
            f"State --column fold={name} or --column id={name}."
        )


def _by_example(values: Floats, cell: Array, shape: tuple[int, int]) -> Score:
    known, size = np.isfinite(values), shape[0] * shape[1]
    answers, scored = (np.bincount(part, minlength=size).reshape(shape) for part in (cell, cell[known]))
    totals = np.bincount(cell[known], values[known], size).reshape(shape)
    over_seeds = totals.sum(0) / np.maximum(scored.sum(0), 1)  # stands in where one seed has no score
    return Score(np.where(scored > 0, totals / np.maximum(scored, 1), over_seeds), scored / np.maximum(answers, 1))
