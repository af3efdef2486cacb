"""The table of predictions that `track_cv` logs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from comparator.errors import InputError
from comparator.metrics.rows import Rows
from comparator.sources.tables import columns
from comparator.sources.tables.ids import read_ids
from comparator.tracking.splits import Splits, design_of


def columns_beside(X: Any, rows: int, ids: Any, groups: Any, slices: Sequence[str] | Mapping[str, Any]) -> pd.DataFrame:
    """What is logged beside each prediction. Mistakes in it are refused now, and not after the training."""
    if not isinstance(slices, Mapping):
        if missing := [name for name in slices if name not in getattr(X, "columns", ())]:
            raise InputError(
                f"X has no column '{missing[0]}'. Give slices=['column', ...] or slices={{'name': values}}."
            )
        slices = {name: X[name] for name in slices}
    given = {
        name: columns.as_series(x, name) for name, x in {**slices, "id": ids, "group": groups}.items() if x is not None
    }
    if wrong := [name for name, values in given.items() if len(values) != rows]:
        raise InputError(f"{wrong[0]} does not have {rows:,} values. Give one a row.")
    if ids is not None and len(np.unique(read_ids(given["id"], "ids").keys)) < rows:
        raise InputError("The ids repeat. Give each row its own; patients or users go in groups=.")
    return pd.DataFrame(given, index=range(rows))


def out_of_fold(folds: list[Rows], splits: Splits, beside: pd.DataFrame) -> pd.DataFrame:
    design, labels = design_of(splits), np.array(folds[0].scale.labels)
    parts = []
    for number, (rows, (_, test)) in enumerate(zip(folds, splits, strict=True)):
        repeat, fold = divmod(number, design.folds or 1)
        chances = {f"proba_{label}": column for label, column in zip(labels, rows.probabilities.T, strict=False)}
        predicted = {"y_true": labels[rows.truth], "y_pred": labels[rows.label], "y_score": rows.score, **chances}
        parts.append(beside.iloc[test].assign(repeat=repeat, fold=fold, **predicted))
    # In the data's order within each repeat, so that rows without IDs still pair.
    table = pd.concat(parts).sort_index(kind="stable").sort_values("repeat", kind="stable")
    return table if design.repeats > 1 else table.drop(columns="repeat")
