"""The predictions artifact: the standard columns, and the format's version in the Parquet metadata."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from comparator import names
from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.evidence.forms import prepare
from comparator.evidence.scale import Scale
from comparator.evidence.side import Side
from comparator.metrics.catalogue import METRICS
from comparator.sources.request import Request
from comparator.sources.tables import columns
from comparator.sources.tables.predictions import read_predictions
from comparator.sources.tables.table import Table
from comparator.text import listing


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
    if missing := [name for name in ("y_true", *slices) if not table.spelt(name)]:
        raise InputError(f"The predictions have no column '{missing[0]}', only {listing(table.columns)}. Add it.")
    scale = Scale.stated(labels) if labels is not None else None
    if scale is None and (order := columns.stated_order(table.columns[table.spelt("y_true") or ""])):
        scale = Scale.stated(order)

    # Reading it now shows a mistake in training, and not at the comparison.
    request = Request(design=design, labels=scale.labels if scale else (), slices=tuple(slices))
    evidence = read_predictions(table, Side("the predictions"), None, request)
    if evidence.findings:
        raise InputError(f"In {evidence.findings[0].message} Remove that before logging.")
    kept = {role: table.columns[name] for role, name in evidence.side.keys.items()}
    kept |= {name: table.columns[table.spelt(name) or name] for name in slices}
    read = evidence.predictions
    if read and scale:
        prepare(read, "the predictions", scale, [METRICS["accuracy"]])
    frame = pd.DataFrame({name: c.astype("string") if c.dtype == object else c for name, c in kept.items()})
    recorded = {"format": names.FORMAT_VERSION, "labels": scale and scale.labels, "slices": slices}
    return pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata(
        {names.PARQUET_KEY: json.dumps(recorded)}
    )
