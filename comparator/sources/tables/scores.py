"""Fold scores in a table: a column a metric, a row a metric, a column a fold or a column a model."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from comparator.errors import InputError
from comparator.evidence.fold_scores import Fold
from comparator.metrics.names import SUMMARIES, words
from comparator.options import Options
from comparator.sources.fold_names import label_of, split_name, squash
from comparator.sources.layout import Layout, Scores
from comparator.sources.mlflow.parameters import repeat_label
from comparator.sources.tables.table import Table, number
from comparator.text import listing

_SUMMARIES = SUMMARIES | {"median", "std", "sd", "stdev", "stddev", "deviation", "se", "sem"}
_SUMMARIES |= {"var", "variance", "min", "max", "sum", "total", "oof", "all", "pooled"}


def by_window(table: Table, options: Options) -> Table | None:
    """The table of a backtest, with a score for each cutoff or date. Those are its folds, unless it numbers them."""
    from comparator.sources.tables import time_columns, timing  # imports pandas

    if options.turned_off("time") or (options.design and options.design.kind != "time"):
        return None
    cutoff = time_columns.cutoff_column(table, options)
    if table.fold_column(options):
        return table if cutoff else None
    dated = time_columns.dated_columns(table)
    name = cutoff or table.given("time", options) or next((n for n in dated if squash(n) in ("date", "ds")), None)
    if name is None or table.find("seed", options) or any(split_name(n)[0].fold is not None for n in table.columns):
        return None
    others = {other: column for other, column in table.columns.items() if other != name}
    return replace(table, columns={"fold": timing.as_labels(table, name), **others})


def without_summaries(table: Table, options: Options) -> Table:
    """Leave out rows such as Mean and Std, which say so in place of a fold."""
    fold = table.fold_column(options) or table.find("seed", options)
    if fold is None:
        return table
    first = next(iter(table.columns))
    found = []
    for cell, opening in zip(table.columns[fold].tolist(), table.columns[first].tolist(), strict=True):
        label = label_of(cell)
        text = str(opening if label is None else label)
        found.append(text if not isinstance(label, int) and _SUMMARIES.intersection(words(text)) else None)
    if not any(found):
        return table
    kept = table.where([text is None for text in found])
    note = f"the summary rows {listing(dict.fromkeys(filter(None, found)))} are not folds."
    return Table(table.name, kept.columns, (*table.dropped, note))


def score_layout(table: Table, pick: str | None, options: Options) -> Layout:
    table = without_summaries(table, options)
    model = table.find("model", options)
    table = table.pick(pick, options)
    fold = table.fold_column(options)
    roles = {role: table.find(role, options) for role in ("repeat", "seed", "metric")}
    roles |= {"fold": fold, "split": table.split_column(options)}
    cells = {name: column.tolist() for name, column in table.columns.items()}
    count = len(next(iter(cells.values())))

    def labels(role: str) -> list[Any]:
        name = roles[role]
        return [label_of(cell) for cell in cells[name]] if name else [None] * count

    repeats = (
        [repeat_label(name, label) for label in labels("repeat")] if (name := roles["repeat"]) else labels("repeat")
    )
    places = list(map(Fold, labels("fold"), repeats, labels("seed")))
    splits = labels("split") if roles["split"] != fold else [None] * count
    if all(isinstance(split, int) for split in splits):  # a split that has folds of its own is a repeat
        places = [p._replace(repeat=split) if p.repeat is None else p for p, split in zip(places, splits, strict=True)]
        splits = [None] * count
    found: dict[str, list[tuple[Fold, Any]]] = defaultdict(list)
    value = table.find("value", options) if roles["metric"] else None
    for name in [name for name in cells if name not in (*roles.values(), model)]:
        within, key = split_name(name) if fold is None else (Fold(), name)
        if within.fold is None and not (fold or roles["seed"]):
            continue
        if pick is not None and model is None:
            if not set(words(pick)) <= set(words(key)):
                continue
            key = "_".join(word for word in words(key) if word not in words(pick))
        for place, metric, split, cell in zip(places, labels("metric"), splits, cells[name], strict=True):
            parts = [str(part) for part in (split, metric, None if name == value else key) if part]
            merged = Fold(*(outer if inner is None else inner for inner, outer in zip(within, place, strict=True)))
            found["_".join(parts) or _unnamed_metric(table, options)].append((merged, cell))
    if not found:
        raise _nothing_found(table, pick if model is None else None)

    def load(chosen: list[str]) -> dict[str, Scores]:
        return {
            key: [(place, number(cell, f"{key} in {place} of {table.name}")) for place, cell in found[key]]
            for key in chosen
        }

    layout = Layout("score table", list(found), load)
    for note in table.dropped:
        layout.drop(note)
    return layout


def _unnamed_metric(table: Table, options: Options) -> str:
    if not options.metrics:
        raise InputError(f"{table.name} does not say which metric it holds. Name it, as --metric kappa.")
    return options.metrics[0].name


def _nothing_found(table: Table, pick: str | None) -> InputError:
    has = f"Its columns are: {listing(table.columns, 30)}."
    if pick is not None:
        return InputError(f"{table.name} has no model '{pick}'. {has} Pick one that a column names.")
    return InputError(
        f"{table.name} has no fold column beside a score. {has} Add one, or name it with --column fold=NAME; "
        "for predictions, name the truth with --column y_true=NAME."
    )
