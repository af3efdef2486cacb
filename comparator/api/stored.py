"""Log results, and read them back."""

import os
from pathlib import Path
from typing import Any

from comparator.errors import InputError
from comparator.publish.result_run import ResultRun, log_result, read_result
from comparator.publish.trail import leave_trail
from comparator.results.document import Result
from comparator.results.stored import KINDS, from_json
from comparator.sources.addresses import find_run
from comparator.store import Store
from comparator.store.runs import Runs


def log_verdict(verdict: Result, *, tracking_uri: str | None = None) -> str:
    """Log a verdict, or a ranking, as a run of its own. Returns that run's ID."""
    return log_with_trail(verdict, tracking_uri).run_id


def log_with_trail(result: Result, tracking_uri: str | None) -> ResultRun:
    with Store(tracking_uri).session() as store:
        leave_trail(result, logged := log_result(result, store), store)
    return logged


def load_verdict(source: str | os.PathLike[str], *, tracking_uri: str | None = None) -> Any:
    """Read a verdict, or a ranking, back from its run, its folder or its JSON file."""
    text = os.fspath(source)
    if os.path.exists(text):
        files = [Path(text, f"{kind}.json") for kind in KINDS] if os.path.isdir(text) else [Path(text)]
        path = max((file for file in files if file.exists()), key=os.path.getmtime, default=files[0])
        try:
            return from_json(path.read_bytes(), str(path))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Give a verdict's run or file.") from None
    with Store(tracking_uri).session() as store:
        return read_result(find_run(text, Runs(store)).run, store)
