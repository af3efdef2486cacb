"""Judge each value of a column, with intervals that hold for all slices together."""

from dataclasses import dataclass, replace

import numpy as np

from comparator.errors import InputError
from comparator.evidence.pairing import Pairs
from comparator.options import Options
from comparator.results.breakdown import Slice
from comparator.stats.method import Method
from comparator.stats.rows import RowMethod
from comparator.stats.spread import unseen_cost

MAX_SLICES = 200


@dataclass(frozen=True)
class SliceMethod:
    column: str
    value: str
    method: RowMethod

    def result(self) -> Slice:
        method = self.method
        return Slice(
            column=self.column,
            value=self.value,
            metric=method.metric.name,
            rows=method.structure.rows,
            outcome=method.outcome(),
            baseline=method.summary("baseline").value,
            candidate=method.summary("candidate").value,
            difference=method.difference(),
            unseen=unseen(method),
        )


def unseen(method: Method) -> float | None:
    """What a rule against harm adds to the interval."""
    rare_error = method.harm().rare_error if method.change().varies else 0.0
    return unseen_cost(rare_error, method.options.alpha) if rare_error else None


def slice_methods(pairs: Pairs, options: Options) -> list[SliceMethod]:
    rows = pairs.rows
    if missing := [name for name in options.all_slices if not (rows and name in rows.slices)]:
        raise InputError(
            f"There is no column '{missing[0]}' to slice by. Both sides need predictions, and one of them that "
            "column: give it to log_predictions or track_cv as a slice."
        )
    if rows is None:
        return []
    columns = {name: rows.slices[name].take(slice(rows.structure.rows)) for name in options.all_slices}
    first_rows = {name: np.unique(column.values, return_index=True)[1] for name, column in columns.items()}
    count = sum(map(len, first_rows.values()))
    if count > MAX_SLICES:
        raise InputError(f"That makes {count:,} slices; the limit is {MAX_SLICES}. Slice by a coarser column.")
    adjusted = replace(options, margin=0.0, confidence=1 - options.alpha / max(count, 1))
    found = []
    for name, column in columns.items():
        for row in first_rows[name]:
            structure, chosen = rows.structure.where(column.values == column.values[row])
            sides = rows.baseline.take(chosen), rows.candidate.take(chosen)
            for metric in (metric for metric in pairs.metrics if metric.name in rows.metrics):
                found.append(SliceMethod(name, str(column.at(row)), RowMethod(metric, adjusted, *sides, structure)))
    return found
