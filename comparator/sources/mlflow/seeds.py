"""Runs that each hold one seed's predictions or scores on one test set, as one table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from comparator import names
from comparator.errors import InputError
from comparator.evidence.findings import Finding, finding
from comparator.evidence.fold_scores import Label
from comparator.options import Options
from comparator.progress import progress
from comparator.sources.mlflow.artifacts import artifact_table
from comparator.sources.mlflow.evaluations import evaluation_table, has_evaluation_table
from comparator.sources.tables.table import Table
from comparator.store.runs import Runs, name_of
from comparator.text import listing, numbers_first

if TYPE_CHECKING:
    from mlflow.entities import Run


def finished_seeds(members: list[Run], seeds: Mapping[str, Label]) -> list[Run]:
    done = [run for run in members if run.info.run_id in seeds and run.info.status == "FINISHED"]
    if len({seeds[run.info.run_id] for run in done}) < len(done):
        raise InputError(f"Two finished runs have one seed, among {listing(map(name_of, done))}. Delete the extra one.")
    return sorted(done, key=lambda run: numbers_first(seeds[run.info.run_id]))


def lost_seeds(members: list[Run], seeds: Mapping[str, Label]) -> Iterator[Finding]:
    """Leaving out a seed that diverged would flatter its recipe."""
    finished = {seeds[run.info.run_id] for run in finished_seeds(members, seeds)}
    if lost := sorted(set(seeds.values()) - finished, key=str):
        yield finding(
            "unscored", f"the run of seed {listing(lost)} did not finish, and is left out.", "Train it again."
        )


def seeds_table(done: list[Run], paths: Mapping[str, list[str]], runs: Runs, options: Options) -> Table | None:
    """None unless every seed has a table. `paths` are those of each run that could be one."""

    def path_of(run: Run) -> str | None:
        own = paths.get(run.info.run_id, [])
        return run.data.tags.get(names.PREDICTIONS_TAG) or (own[0] if len(own) == 1 else None)

    def table_of(run: Run) -> Table:
        path = path_of(run)
        return artifact_table(run, path, runs, options) if path else evaluation_table(run, runs, options)

    if not (done and all(path_of(run) or has_evaluation_table(run) for run in done)):
        return None
    import pandas as pd  # only now, since most runs have no seeds

    tables = [table_of(run) for run in progress(done, "Reading seeds", len(done))]
    if any(table.columns.keys() != tables[0].columns.keys() for table in tables):
        raise InputError(f"The tables of {listing(map(name_of, done))} have different columns. Log each seed alike.")
    frames = [pd.DataFrame(table.columns).assign(seed=number) for number, table in enumerate(tables)]
    return replace(tables[0], columns=Table.of(pd.concat(frames, ignore_index=True), tables[0].name).columns)
