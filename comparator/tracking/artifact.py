"""The predictions artifact: the standard columns, and the format's version in the Parquet metadata."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from comparator import names
from comparator.core.design import Design
from comparator.core.evidence import Side
from comparator.core.metrics import METRICS
from comparator.core.scale import Scale
from comparator.core.scoring import prepare
from comparator.errors import InputError
from comparator.sources import columns
from comparator.sources.prediction_table import read_predictions
from comparator.sources.request import Request
from comparator.sources.table import Table
from comparator.text import listing

_STANDARD = ("id", "repeat", "fold", "group", "y_true", "y_pred", "y_score", "proba")


def to_parquet_table(
    predictions: pd.DataFrame | Mapping[str, Any],
    labels: Sequence[object] | None,
    slices: list[str],
    design: Design | None,
) -> Any:
    if not isinstance(predictions, pd.DataFrame):
        given = {name: columns.as_series(values, name) for name, values in predictions.items()}
        if len(set(map(len, given.values()))) > 1:
            raise InputError("The columns of the predictions differ in length. Give each one value a row.")
        predictions = pd.DataFrame(given)
    table = Table.of(predictions, "the predictions")
    if missing := [name for name in ("y_true", *slices) if name not in table.columns]:
        raise InputError(f"The predictions have no column '{missing[0]}', only {listing(table.columns)}. Add it.")
    kept = {name: c for name, c in table.columns.items() if name in (*_STANDARD, *slices) or name.startswith("proba_")}
    scale = None if labels is None else Scale.stated(labels)

    # Read it back now, so that a mistake shows in training and not at the comparison.
    request = Request(design=design, labels=scale.labels if scale else (), slices=tuple(slices))
    read = read_predictions(replace(table, columns=kept), Side("the predictions"), None, request).predictions
    if read and scale:
        prepare(read, "the predictions", scale, [METRICS["accuracy"]])
    frame = pd.DataFrame({name: c.astype("string") if c.dtype == object else c for name, c in kept.items()})
    recorded = {"format": names.FORMAT_VERSION, "labels": scale and scale.labels, "slices": slices}
    return pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata(
        {names.PARQUET_KEY: json.dumps(recorded)}
    )
