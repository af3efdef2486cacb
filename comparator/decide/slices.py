"""Judge each value of a column, with intervals that hold for all slices together."""

from dataclasses import dataclass, replace

import numpy as np

from comparator.errors import InputError
from comparator.evidence.pairs import Pairs
from comparator.options import Options
from comparator.results.breakdown import Slice
from comparator.stats.choice import choose_method
from comparator.stats.method import Method, MethodOnRows
from comparator.stats.spread import unseen_cost
from comparator.text import without_credentials

MAX_SLICES = 200


@dataclass(frozen=True)
class SliceMethod:
    column: str
    value: str
    method: MethodOnRows

    @property
    def name(self) -> str:
        return f"{self.column} = {self.value}"

    @property
    def rows(self) -> int:
        return self.method.structure.rows

    def result(self) -> Slice:
        method = self.method
        return Slice(
            column=self.column,
            value=self.value,
            metric=method.metric.name,
            rows=self.rows,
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
    structure = pairs.structure
    if missing := [name for name in options.all_slices if name not in pairs.slices]:
        raise InputError(
            f"There is no column '{missing[0]}' to slice by. Both sides need predictions or per-example scores, and "
            "one of them that column or tag. The logging helpers store it if it is named in slices=. "
            "Two logged models can also be scored on a file that has it, with --data."
        )
    if structure is None or not options.all_slices:
        return []
    columns = {name: pairs.slices[name].take(slice(structure.rows)) for name in options.all_slices}
    first_rows = {name: np.unique(column.values, return_index=True)[1] for name, column in columns.items()}
    count = sum(map(len, first_rows.values()))
    if count > MAX_SLICES:
        raise InputError(f"That makes {count:,} slices; the limit is {MAX_SLICES}. Slice by a coarser column.")
    adjusted = replace(options, margin=0.0, confidence=1 - options.alpha / max(count, 1))
    methods = (choose_method(pairs, metric, replace(adjusted, rule="calibrated")) for metric in pairs.metrics)
    by_rows = [method for method in methods if isinstance(method, MethodOnRows)]
    return [
        SliceMethod(name, without_credentials(str(column.at(row))), method.where(column.values == column.values[row]))
        for name, column in columns.items()
        for row in first_rows[name]
        for method in by_rows
    ]
