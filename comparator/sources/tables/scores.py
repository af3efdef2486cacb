"""Fold scores in a table: a column a metric, a row a metric, a column a fold or columns for each model."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from comparator.errors import InputError
from comparator.evidence.fold_scores import Fold
from comparator.metrics.directions import is_cost, is_measure
from comparator.metrics.names import built_in, is_metric
from comparator.options import Options
from comparator.sources.fold_names import label_of, split_name, squash
from comparator.sources.layout import Layout, Scores
from comparator.sources.parameters import repeat_label
from comparator.sources.study_names import counts_rounds, names_data_sets
from comparator.sources.tables.column_words import plainly_the_truth
from comparator.sources.tables.key_columns import find_column, fold_column, model_column, split_column
from comparator.sources.tables.mixtures import mixture, telling_apart
from comparator.sources.tables.model_names import IsKind, by_model, columns_of, is_derived
from comparator.sources.tables.picking import rows_of_model, several_models
from comparator.sources.tables.score_folds import ONE_FOLD, ROW_NUMBER, with_folds, without_summaries
from comparator.sources.tables.score_values import as_scores
from comparator.sources.tables.table import Table, is_row_number, number

_SIZES = re.compile(
    r"(?:n|num)?(?:train|test|val|valid|samples|rows|features|classes)(?:size|n|rows|samples)?|n|size|instances|imbalance(?:ratio)?"
)


def score_layout(table: Table, pick: str | None, options: Options) -> Layout:
    table = without_summaries(table, options)
    model = model_column(table, options)
    table = with_folds(rows_of_model(table, pick, options), options)
    roles = _roles(table, options)
    keys = {name: _key(name, roles) for name in table.columns if name not in (*roles.values(), model)}
    keys = {name: key for name, key in keys.items() if key is not None}
    if pick is not None and model is None:
        own = columns_of(pick, filter(None, keys.values()), measure_test(options))
        kinds = {key: kind for kind, key in own.items()}
        if not kinds:
            raise several_models(table, pick, models_of_scores(table, options, True))
        keys = {name: kinds[key] for name, key in keys.items() if key in kinds}
    elif len(models := models_of_scores(table, options, False)) > 1 and not (options.metrics or options.columns):
        raise several_models(table, None, models)
    _check_one_study(table, roles, options)
    cells = _cells(table, roles, keys, options)
    found = {
        key: own for key, own in cells.items() if any(label_of(cell) not in (None, "NA") for _, cell in own)
    } or cells

    def value_of(cell: Any, key: str, place: Fold) -> float:
        return float(cell) if isinstance(cell, float) else number(cell, f"{key} in {place} of {table.name}")

    def load(chosen: list[str]) -> dict[str, Scores]:
        return {key: [(place, value_of(cell, key, place)) for place, cell in found[key]] for key in chosen}

    known = table.known
    by_scikit_learn = "fit_time" in table.columns
    layout = Layout("score table", list(found), load, {**known.scorers}, by_scikit_learn, known.metrics)
    for note in table.dropped:
        layout.drop(note)
    return layout


def models_of_scores(table: Table, options: Options, alone: bool) -> list[str]:
    if any(map(is_metric, table.columns)) or (
        find_column(table, "metric", options) and find_column(table, "value", options)
    ):
        return []
    roles = {*_roles(table, options).values(), model_column(table, options), *map(table.spelt, options.choosing)}
    numeric = (name for name in table.columns if name not in roles and as_scores(table.columns[name]) is not None)
    return models_in(
        (split_name(name)[1] if split_name(name)[0].fold is not None else name for name in numeric), options, alone
    )


def models_in(names: Iterable[str], options: Options, alone: bool) -> list[str]:
    """The models that have columns of scores. Where other sources compete, only if each has the same metrics."""
    scores = [
        name
        for name in names
        if not (
            is_row_number(name)
            or plainly_the_truth(name)
            or squash(name) == "id"
            or is_cost(name)
            or _SIZES.fullmatch(squash(name))
        )
    ]
    models = by_model(
        (name for name in scores if not counts_rounds(name) and not names_data_sets(name)), measure_test(options)
    )
    if "" in models:
        return []
    models = {model: own for model, own in models.items() if not is_derived(model)}
    if alone:
        return [model for model, own in models.items() if any(own)] or list(models)
    kinds = {frozenset(own) for own in models.values()}
    return list(models) if len(kinds) == 1 and "" not in kinds.pop() else []


def measure_test(options: Options) -> IsKind:
    named = {squash(metric.name) for metric in (*options.metrics, *options.ruled)}
    return lambda name: is_measure(name) or squash(name) in named


def _roles(table: Table, options: Options) -> dict[str, str]:
    roles = {role: find_column(table, role, options) for role in ("repeat", "seed", "metric")}
    fold, split = fold_column(table, options), split_column(table, options)
    roles |= {"fold": fold, "split": None if split == fold else split}
    return {role: name for role, name in roles.items() if name}


def _key(name: str, roles: dict[str, str]) -> str | None:
    """What is left of a column's name without its fold. None where it is of no fold."""
    place, rest = (Fold(), name) if "fold" in roles else split_name(name)
    return rest if place.fold is not None or roles.keys() & {"fold", "seed"} else None


def _check_one_study(table: Table, roles: dict[str, str], options: Options) -> None:
    keys = [name for name in roles.values() if name not in (ROW_NUMBER, ONE_FOLD)]
    if len(set(zip(*(map(str, table.columns[name].tolist()) for name in keys), strict=True))) == len(table):
        return
    others = [name for name in table.columns if name not in roles.values() and split_name(name)[0].fold is None]
    if ROW_NUMBER in roles.values():  # whose rows may rightly be counted, and differ in any number
        others = [name for name in others if as_scores(table.columns[name]) is None]
    if columns := telling_apart(table, keys, (name for name in others if name != find_column(table, "value", options))):
        raise mixture(
            table,
            columns,
            "data set" if ONE_FOLD in table.columns else "fold" if "fold" in roles else "seed",
            options,
        )


def _cells(
    table: Table, roles: dict[str, str], keys: dict[str, str | None], options: Options
) -> dict[str, list[tuple[Fold, Any]]]:
    """Each metric's cells, with their folds."""

    def labels(role: str) -> list[Any]:
        return list(map(label_of, table.columns[roles[role]].tolist())) if role in roles else [None] * len(table)

    repeats = [repeat_label(roles.get("repeat", ""), label) for label in labels("repeat")]
    places, splits, metrics = (
        list(map(Fold, labels("fold"), repeats, labels("seed"))),
        labels("split"),
        labels("metric"),
    )
    if all(isinstance(split, int) for split in splits):  # a split that has folds of its own is a repeat
        places = [p._replace(repeat=split) if p.repeat is None else p for p, split in zip(places, splits, strict=True)]
        splits = [None] * len(table)
    found: dict[str, list[tuple[Fold, Any]]] = defaultdict(list)
    value = find_column(table, "value", options) if "metric" in roles else None
    for name, key in keys.items():
        if value in keys and name != value and not is_measure(name):
            continue  # a setting or a label, which would show once for each metric
        in_the_name = Fold() if "fold" in roles else split_name(name)[0]
        within = {role: label for role, label in in_the_name._asdict().items() if label is not None}
        for place, metric, split, cell in zip(places, metrics, splits, table.columns[name].tolist(), strict=True):
            parts = [str(part) for part in (split, metric, None if name == value else key) if part]
            merged = place._replace(**within) if within else place
            found["_".join(parts) or _unnamed_metric(table, options)].append((merged, cell))
    return found


def _unnamed_metric(table: Table, options: Options) -> str:
    """The one that was asked for, or else the one in the file's name."""
    if options.metrics:
        return options.metrics[0].name
    in_the_name = by_model([PurePath(table.name).stem], lambda name: built_in(name) is not None)
    if kind := next((kind for own in in_the_name.values() for kind in own if kind), None):
        return kind
    raise InputError(
        f"{table.name} does not say which metric it holds. Name it: state --metric score:max if higher is better, "
        "or --metric error:min if lower is."
    )
