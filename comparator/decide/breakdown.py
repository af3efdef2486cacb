"""Where a change comes from: slices of the rows, and cells of the confusion matrix."""

from dataclasses import dataclass, replace

import numpy as np

from comparator.errors import InputError
from comparator.evidence.row_pairs import RowPairs
from comparator.metrics import kappa
from comparator.metrics.names import Wanted, stem
from comparator.options import Settings
from comparator.stats.rows import RowJudge
from comparator.stats.spread import Estimate, Outcome

MAX_SLICES = 200
MOST_DRAWN = 30
_POWERS = {"kappa": 2, "kappa_linear": 1, "kappa_unweighted": 0}

Matrix = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Slice:
    """One metric on the rows with one value of a column. The interval is adjusted for the number of slices."""

    column: str
    value: str
    metric: str
    rows: int
    outcome: Outcome
    baseline: float | None
    candidate: float | None
    difference: Estimate
    unseen: float | None


@dataclass(frozen=True)
class Matrices:
    """Rows by true class and predicted class, in one repeat on average."""

    labels: tuple[str, ...]
    baseline: Matrix
    candidate: Matrix
    kappa_power: int | None  # of the weights; null if no kappa is compared
    kappa_change: Matrix | None  # each cell's part in the change of kappa


def slices(rows: RowPairs, metrics: tuple[Wanted, ...], settings: Settings) -> tuple[Slice, ...]:
    columns = {name: column.take(slice(rows.structure.rows)) for name, column in rows.slices.items()}
    values = {name: np.unique(column.values, return_index=True) for name, column in columns.items()}
    count = sum(len(distinct) for distinct, _ in values.values())
    if count > MAX_SLICES:
        raise InputError(f"That makes {count:,} slices; the limit is {MAX_SLICES}. Slice by a coarser column.")
    adjusted = replace(settings, margin=0.0, confidence=1 - settings.alpha / max(count, 1))
    found = []
    for name, column in columns.items():
        for value, first in zip(*values[name], strict=True):
            structure, chosen = rows.structure.where(column.values == value)
            sides = rows.baseline.take(chosen), rows.candidate.take(chosen)
            for metric in (metric for metric in metrics if metric.name in rows.metrics):
                part = RowJudge(*sides, structure, rows.metrics[metric.name], metric.higher_is_better, adjusted)
                label = str(column.at(first))
                found.append(
                    Slice(
                        name,
                        label,
                        metric.name,
                        structure.rows,
                        part.outcome,
                        part.value(0),
                        part.value(1),
                        part.difference,
                        part.unseen if part.varies else None,
                    )
                )
    return tuple(found)


def matrices(rows: RowPairs) -> Matrices | None:
    labels = rows.baseline.scale.labels
    if not (len(rows.baseline.label) and len(rows.candidate.label) and len(labels) <= MOST_DRAWN):
        return None
    tables = np.array(
        [
            [kappa.observed(side.truth[part], side.label[part], len(labels)) for part in rows.structure.each_repeat]
            for side in (rows.baseline, rows.candidate)
        ]
    )
    power = next((_POWERS[stem(name)] for name in rows.metrics if stem(name) in _POWERS), None)
    change = None
    if power is not None and np.isfinite(kappa.kappa(tables, power)).all():
        cost = kappa.weights(len(labels), power)
        lost = (cost * tables / kappa.weighted(kappa.expected(tables), cost)[..., None, None]).mean(1)
        change = tuple(map(tuple, (lost[0] - lost[1]).tolist()))
    before, after = (tuple(map(tuple, table)) for table in tables.mean(1).tolist())
    return Matrices(tuple(map(str, labels)), before, after, power, change)
