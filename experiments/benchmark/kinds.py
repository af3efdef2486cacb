"""Each task and kind of evidence, at its usual size and at ten times that."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import comparator
from experiments.benchmark import data, peers
from experiments.benchmark.commands import by_command
from experiments.benchmark.timing import Case


def _pair(table: Callable[[int, int], pd.DataFrame], size: int) -> list[pd.DataFrame]:
    return [table(size, seed) for seed in (0, 1)]


def python_cases() -> Iterator[Case]:
    for rows in (20_000, 200_000):
        target, scaled = 200 if rows == 200_000 else None, "SciPy bootstrap, scaled"
        sides = [side.drop(columns="sample_weight") for side in _pair(data.classes, rows)]
        ours = partial(comparator.compare, *sides, metrics="weighted_f1")
        yield Case(
            f"`weighted_f1` verdict, {rows:,} rows",
            ours,
            scaled,
            *peers.weighted_f1_bootstrap(*sides),
            times_faster=target,
            rounds=5,
        )
        sides = _pair(data.amounts, rows)
        ours = partial(comparator.compare, *sides, metrics="mape")
        yield Case(
            f"`mape` verdict, {rows:,} rows", ours, scaled, *peers.mape_bootstrap(*sides), times_faster=target, rounds=5
        )
    for rows in (10_000, 100_000):
        sides = _pair(data.seeds, rows)
        ours = partial(comparator.compare, *sides, metrics="accuracy")
        peer = "a bootstrap of seeds and rows", peers.seeds_bootstrap(*sides)
        yield Case(f"Five seeds by {rows:,} rows", ours, *peer, times_faster=5, rounds=300_000 // rows)
    for hours in (17_000, 170_000):
        table = data.forecasters(hours)
        peer = "`arch`'s model confidence set", peers.confidence_set(table)
        yield Case(
            f"`rank()`, ten forecasters over {hours:,} hours",
            partial(comparator.rank, table),
            *peer,
            times_faster=2,
            rounds=340_000 // hours,
        )
    for rows in (10_000, 100_000):
        sides = _pair(data.described, rows)
        ours = partial(comparator.compare, *sides, metrics="rmse", search_slices=True)
        peer = "`sliceline`", peers.slice_finder(sides[1])
        yield Case(f"Search for slices, {rows:,} rows by 20 columns", ours, *peer, times_faster=5, rounds=2)
    for count in (5000, 50_000):
        yield Case(f"Per-example verdict, {count:,} examples", partial(comparator.compare, *_pair(data.answers, count)))
    for count in (50, 500):
        ours = partial(comparator.compare, *_pair(data.data_sets, count), across="dataset")
        yield Case(f"Verdict over {count:,} data sets", ours)
        ranking = partial(comparator.rank, [data.data_sets(count, seed) for seed in range(5)], across="dataset")
        yield Case(f"`rank()`, five models over {count:,} data sets", ranking, rounds=2)


_KINDS: dict[str, tuple[Callable[[int, int], pd.DataFrame], int, dict[str, str]]] = {
    "rows of two classes": (data.chances, 20_000, {}),
    "rows of ten classes": (data.classes, 20_000, {}),
    "rows of a regression": (data.amounts, 20_000, {}),
    "rows by five seeds": (data.seeds, 10_000, {}),
    "examples": (data.answers, 5000, {}),
    "days of 20 series": (lambda days, seed: data.forecasts(days, 20, seed), 365, {}),
    "data sets": (data.data_sets, 50, {"across": "dataset"}),
    "rows by 20 columns, searched": (data.described, 10_000, {"search-slices": "true"}),
}


def command_cases() -> Iterator[Case]:
    """From CSV files, with the report logged."""
    for name, (table, usual, options) in _KINDS.items():
        for size in (usual, 10 * usual):
            files = [str(Path(f"{seed}.csv").resolve()) for seed in (0, 1)]
            for file, side in zip(files, _pair(table, size), strict=True):
                side.to_csv(file, index=False)
            yield from by_command(f"`compare`, {size:,} {name}", *files, **options)
