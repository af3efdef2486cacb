"""Layouts in which each score is some key's latest value: the fold is in the key, or each fold is a run."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from comparator.errors import InputError
from comparator.evidence.findings import finding
from comparator.evidence.fold_scores import Fold, Label
from comparator.sources.fold_names import split_name
from comparator.sources.layout import Layout, Scores
from comparator.sources.mlflow.family import places_of, seeds_of, shared_parameters
from comparator.sources.mlflow.run_state import last_steps
from comparator.sources.mlflow.seeds import finished_seeds, lost_seeds
from comparator.store.runs import Runs, name_of
from comparator.text import counted, listing

if TYPE_CHECKING:
    from mlflow.entities import Run


class Cell(NamedTuple):
    place: Fold
    run: Run
    key: str
    step: int


def folds_in_keys(run: Run, runs: Runs) -> Layout:
    steps = last_steps(run)
    spellings = Counter(re.sub(r"\d", "", key) for key in steps)
    cells = defaultdict(list)
    others = []
    for key, step in steps.items():
        place, metric = split_name(key)
        # A key with no sibling, such as kappa_fold5, is the mean of five folds.
        if (place.fold is None and place.seed is None) or spellings[re.sub(r"\d", "", key)] < 2:
            others.append(f"{key}: no fold in the key.")
        else:
            cells[metric].append(Cell(place, run, key, step))
    layout = _layout("fold in the key", cells, runs)
    layout.passed_over += others
    return layout


def last_values(run: Run, runs: Runs) -> Layout:
    """One score of each metric, which is enough for one of many data sets."""
    cells = {key: [Cell(Fold(0), run, key, step)] for key, step in last_steps(run).items()}
    return _layout("one score", cells, runs)


def runs_as_folds(members: list[Run], kind: str, runs: Runs) -> Layout:
    if seeds := seeds_of(members):
        return _runs_as_seeds(members, seeds, kind, runs)
    labelled = list(zip(members, places_of(members), strict=True))
    folds = [(run, place) for run, place in labelled if place.fold is not None]
    done = [(run, place) for run, place in folds if run.info.status == "FINISHED"]
    cells = defaultdict(list)
    for run, place in done:
        for key, step in last_steps(run).items():
            cells[split_name(key)[1]].append(Cell(place, run, key, step))
    layout = _layout(f"{counted(len(done), f'{kind} run')}, one a fold", cells, runs)

    finished = {place for _, place in done}
    for run, place in folds:
        if run.info.status == "FINISHED":
            continue
        if place not in finished:
            raise InputError(
                f"{place} is missing: its run {name_of(run)} ({run.info.run_id}) has status "
                f"{run.info.status}. Finish that fold, or train it again."
            )
        layout.drop(f"the {run.info.status} run of {place} gives way to its finished retry.")
    if strays := [name_of(run) for run, place in labelled if place.fold is None]:
        layout.drop(f"{kind} runs that name no fold are left out: {listing(strays)}.")
    layout.parameters = shared_parameters([run for run, _ in done])
    return layout


def _runs_as_seeds(members: list[Run], seeds: dict[str, Label], kind: str, runs: Runs) -> Layout:
    done, cells = finished_seeds(members, seeds), defaultdict(list)
    for run in done:
        for key, step in last_steps(run).items():
            cells[key].append(Cell(Fold(seed=seeds[run.info.run_id]), run, key, step))
    everywhere = {key: own for key, own in cells.items() if len(own) == len(done)}
    layout = _layout(f"{counted(len(done), f'{kind} run')}, one a seed", everywhere, runs)
    layout.findings += lost_seeds(members, seeds)
    layout.parameters = shared_parameters(done)
    return layout


def _layout(description: str, cells: dict[str, list[Cell]], runs: Runs) -> Layout:
    def load(chosen: list[str]) -> dict[str, Scores]:
        # One history a metric shows whether there are epochs; the rest came with the runs.
        curves = [key for key in chosen if len(runs.history(*_deepest(cells[key]))) > 1]
        if curves:
            message = f"{listing(curves)} changes as it trains, and its last epoch is used."
            layout.findings.append(finding("last-epoch", message))
        by_place = defaultdict(list)
        for key in curves:
            for cell in cells[key]:
                by_place[cell.place, cell.run.info.run_id].append(cell)
        shared = {
            (cell.run.info.run_id, cell.key): value
            for together in by_place.values()
            if len({cell.step for cell in together}) > 1
            for cell, value in _at_shared_epoch(together, runs)
        }
        return {
            key: [(c.place, shared.get((c.run.info.run_id, c.key), c.run.data.metrics[c.key])) for c in cells[key]]
            for key in chosen
        }

    layout = Layout(description, list(cells), load)  # `load` adds its findings to it
    return layout


def _deepest(cells: list[Cell]) -> tuple[Run, str]:
    cell = max(cells, key=lambda cell: cell.step)
    return cell.run, cell.key


def _at_shared_epoch(cells: list[Cell], runs: Runs) -> Iterable[tuple[Cell, float]]:
    curves = [{point.step: point.value for point in runs.history(cell.run, cell.key)} for cell in cells]
    shared = set.intersection(*map(set, curves))
    if not shared:
        raise InputError(
            f"{listing(cell.key for cell in cells)} in {name_of(cells[0].run)} share no epoch. "
            "Compare one of them at a time, with --metric NAME."
        )
    return ((cell, curve[max(shared)]) for cell, curve in zip(cells, curves, strict=True))
