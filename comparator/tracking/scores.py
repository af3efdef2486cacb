"""Log a score for each example, from any evaluation loop."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from comparator import names
from comparator.errors import InputError
from comparator.evidence.side import Side
from comparator.metrics.directions import is_cost, usual_direction
from comparator.options import Options
from comparator.sources.fold_names import role_of
from comparator.sources.study_names import names_a_stage
from comparator.sources.tables.declared import Declared
from comparator.sources.tables.example_roles import counts_answers, id_columns
from comparator.sources.tables.examples import read_examples
from comparator.sources.tables.ids import as_text
from comparator.sources.tables.score_values import as_scores
from comparator.sources.tables.table import Table
from comparator.sources.tables.time_columns import dated_columns
from comparator.store import Store
from comparator.text import items, listing
from comparator.tracking.artifact import as_table, check_no_predictions, log_parquet
from comparator.tracking.run import training_run

_ROLES = ("id", "group", "seed", "sample_weight")


def log_scores(
    scores: pd.DataFrame | Mapping[str, Any] | Sequence[Mapping[str, Any]],
    *,
    higher_is_better: Sequence[str] = (),
    lower_is_better: Sequence[str] = (),
    slices: Sequence[str] = (),
    run_id: str | None = None,
) -> None:
    """Log a score for each example to the active run.

    The columns are `id`; optionally `group`, `seed`, `sample_weight`, a date and any that `slices` names; and the
    scores, of which the first decides. A score is a number, a boolean, or yes or no, and None where it crashed.
    """
    store = Store()
    run = training_run(store, run_id)
    check_no_predictions(run)
    options = Options.of({"slices": slices})
    if both := set(items(higher_is_better)) & set(items(lower_is_better)):
        raise InputError(f"{min(both)} is in higher_is_better and in lower_is_better. Keep it in one.")
    stated = dict.fromkeys(items(higher_is_better), True) | dict.fromkeys(items(lower_is_better), False)
    table = _with_its_id(as_table(scores, "the scores", [*options.slices, *stated]), options)
    kept = {name: table.columns[own] for name in (*_ROLES, *options.slices) if (own := table.spelt(name))}
    dated = [name for name in dated_columns(table) if name not in map(table.spelt, kept)][:1]
    taken = [*map(table.spelt, kept), *dated]
    others = [name for name in table.columns if name not in taken and not counts_answers(name)]
    kept |= {"time": pd.Series(table.times(dated[0]), index=table.columns[dated[0]].index)} if dated else {}
    if stages := [name for name in others if names_a_stage(name) or role_of(name) == "fold"]:
        raise InputError(f"{stages[0]} is no score. Log the scores of one {stages[0]}, without that column.")
    values = {name: as_scores(table.columns[name]) for name in others}
    if unread := [name for name in others if values[name] is None and table.columns[name].notna().any()]:
        raise InputError(f"There are no scores in {listing(unread)}. Leave such columns out, or name them in slices=.")

    higher = {name: usual_direction(name) for name in others} | {table.spelt(n) or n: own for n, own in stated.items()}
    costs = {name: higher[name] for name in others if is_cost(name) and higher[name] is False}
    declared = Declared({name: higher[name] for name in others if name not in costs}, costs)
    frame = pd.DataFrame({name: as_text(own) if own.dtype == object else own for name, own in kept.items()})
    frame = frame.assign(**{name: float("nan") if own is None else own for name, own in values.items()})
    metadata = {"format": names.FORMAT_VERSION, **declared.as_metadata()}
    # Reading it now shows a mistake here, and not at the comparison.
    read_examples(replace(Table.of(frame, table.name), metadata=metadata), Side("the scores"), None, options)
    stored = pa.Table.from_pandas(frame, preserve_index=False)
    log_parquet(
        stored.replace_schema_metadata({names.PARQUET_KEY: json.dumps(metadata)}), {}, run, store, names.SCORES_FILE
    )


def _with_its_id(table: Table, options: Options) -> Table:
    """Under the name `id`, where it has another of the names that files use."""
    sliced = set(map(table.spelt, options.slices))
    found = [name for name in id_columns(table, options) if name not in sliced or name == table.spelt("id")]
    if len(found) != 1:
        raise InputError(
            f"The scores have no column 'id', only {listing(table.columns)}. Give that name to the one that tells "
            "the examples apart."
        )
    return replace(table, columns={"id" if name in found else name: own for name, own in table.columns.items()})
