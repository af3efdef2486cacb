"""The predictions artifact: the standard columns, and what is known of them in the Parquet metadata."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from mlflow.entities import Run

from comparator import names
from comparator.errors import InputError
from comparator.evidence.predictions import ScoreKind
from comparator.evidence.scale import Scale
from comparator.evidence.side import TaskClaim
from comparator.sources.records import task_record
from comparator.sources.tables.columns import as_series
from comparator.sources.tables.table import Table
from comparator.store import Store
from comparator.text import listing


def check_no_predictions(run: Run) -> None:
    if names.PREDICTIONS_TAG in run.data.tags:
        raise InputError(
            "This run already has predictions or scores. Log all of them in one call, with a fold or seed column."
        )


def as_table(given: Any, name: str, needed: Sequence[str]) -> Table:
    """From a DataFrame, a dict of columns or a list of rows."""
    if isinstance(given, Mapping):
        given = {key: as_series(values, key) for key, values in given.items()}
        if len(set(map(len, given.values()))) > 1:
            raise InputError(f"The columns of {name} differ in length. Give each one value a row.")
    table = Table.of(given if isinstance(given, pd.DataFrame) else pd.DataFrame(given), name)
    if missing := [column for column in needed if not table.spelt(column)]:
        raise InputError(f"{name.capitalize()} have no column '{missing[0]}', only {listing(table.columns)}. Add it.")
    return table


def as_parquet(
    columns: Mapping[Any, Any], slices: Sequence[str], scale: Scale | None, claim: TaskClaim, scores: ScoreKind | None
) -> Any:
    def storable(column: Any) -> Any:
        mixed = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.categories.dtype == object
        return column.astype("string") if column.dtype == object or mixed else column

    recorded = {
        "format": names.FORMAT_VERSION,
        "labels": scale.labels if scale else None,
        "slices": list(slices),
        "task": task_record(claim),
        "scores": scores,
    }
    table = pa.Table.from_pandas(pd.DataFrame({name: storable(c) for name, c in columns.items()}), preserve_index=False)
    return table.replace_schema_metadata({names.PARQUET_KEY: json.dumps(recorded)})


def log_parquet(
    table: Any, tags: Mapping[str, str], run: Run, store: Store, file: str = names.PREDICTIONS_FILE
) -> None:
    marks = {names.PREDICTIONS_TAG: file, names.FORMAT_TAG: str(names.FORMAT_VERSION)}
    with store.session(patient=True), TemporaryDirectory() as folder:
        pq.write_table(table, Path(folder, file))
        store.artifacts(run).log_artifacts(folder)
        store.log(run.info.run_id, tags={**tags, **marks})
