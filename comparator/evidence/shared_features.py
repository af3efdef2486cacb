"""The columns that describe the rows of both sides."""

from dataclasses import replace

import numpy as np

from comparator.arrays import Array
from comparator.evidence.feature import Feature
from comparator.evidence.lining_up import LinedUp


def shared_features(lined_up: LinedUp, rows: int) -> dict[str, Feature]:
    """One side's column serves both. One that differs between them is of the models, and is left out."""
    with_a_role = {key for side in lined_up.sides for role, key in side.side.keys.items() if role != "time"}
    found: dict[str, list[Feature]] = {}
    for own in _of_each_side(lined_up, rows):
        for name in own.keys() - with_a_role:
            found.setdefault(name, []).append(own[name])
    agreed = {name: columns for name, columns in sorted(found.items()) if _agree(columns[0], columns[-1])}
    return {name: min(columns, key=lambda each: int(np.isnan(each.values).sum())) for name, columns in agreed.items()}


def _of_each_side(lined_up: LinedUp, rows: int) -> list[dict[str, Feature]]:
    if joined := lined_up.examples:
        return [
            {name: _spread(column, places, rows) for name, column in side.features.items()}
            for side, places in zip(joined.sides, joined.places, strict=True)
        ]
    read = (side.predictions for side in lined_up.sides if side.predictions)
    return [{name: column.take(slice(rows)) for name, column in each.features.items()} for each in read]


def _spread(column: Feature, places: Array, rows: int) -> Feature:
    values = np.full(rows, np.nan)
    values[places] = column.values
    return replace(column, values=values)


def _agree(first: Feature, second: Feature) -> bool:
    known = ~(np.isnan(first.values) | np.isnan(second.values))
    if first.words is None or second.words is None:
        return first.words == second.words and np.allclose(first.values[known], second.values[known], 1e-6, 0)
    place = {word: number for number, word in enumerate(second.words)}
    in_second = np.array([place.get(word, -1) for word in first.words])
    return bool((in_second[first.values[known].astype(int)] == second.values[known]).all())
