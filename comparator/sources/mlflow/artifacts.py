"""Tables among a run's artifacts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from comparator.options import Options
from comparator.sources.tables.reading import load_table
from comparator.sources.tables.table import Table
from comparator.store.runs import Runs

if TYPE_CHECKING:
    from mlflow.entities import Run


def artifact_table(run: Run, path: str, runs: Runs, options: Options) -> Table:
    with runs.download(run, path) as local:
        return load_table(local, path, options)
