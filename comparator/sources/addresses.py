"""Which file or run a source's text names."""

from __future__ import annotations

import glob
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from comparator.errors import InputError
from comparator.store.checks import check_runs_are_whole
from comparator.store.runs import Runs
from comparator.text import without_credentials

if TYPE_CHECKING:
    from mlflow.entities import Run

_ADDRESS = re.compile(r"https?://.*?/runs/([0-9a-f]{32})(?:/artifacts/([^?#]+))?.*")
_ARTIFACT = re.compile(r"runs:/+([^/]+)/*(.*?)/*")
_FILE_LIKE = re.compile(r"(?i).*\.(csv|tsv|txt|parquet|pq|jsonl?|ndjson|xlsx?|pkl|pickle)(#.*)?|\.{0,2}/.*")


class FileAddress(NamedTuple):
    path: Path
    pick: str | None  # the model chosen with `#`

    @property
    def name(self) -> str:
        """Of a pattern, that of the folder which it searches."""
        whole = self.path.resolve()
        return whole.stem if whole.exists() else next(each.name for each in whole.parents if each.exists())


class RunAddress(NamedTuple):
    run: Run
    artifact: str | None
    pick: str | None


def find_file(text: str) -> FileAddress | None:
    for place, pick in _readings(text):
        # Unlike Path.exists, this takes a name too long for a file.
        if os.path.exists(place) or (
            "*" in place and place.isprintable() and _FILE_LIKE.fullmatch(place) and glob.glob(place)
        ):
            return FileAddress(Path(place), pick)
    return None


def find_run(text: str, runs: Runs) -> RunAddress:
    if address := _ADDRESS.fullmatch(text):
        text, artifact = address[1], unquote(address[2] or "")
        text = f"runs:/{text}/{artifact}" if _FILE_LIKE.fullmatch(artifact) else text
    if _FILE_LIKE.fullmatch(text) and not text.startswith("runs:/"):
        raise InputError(f"There is no file {without_credentials(text)}. Check the path, from {Path.cwd()}.")
    for place, pick in _readings(text):
        inside = _ARTIFACT.fullmatch(place)
        if not (inside and "#" in place) and (run := runs.find(inside[1] if inside else place)):
            return RunAddress(run, (inside and inside[2]) or None, pick)
    check_runs_are_whole(runs.store.uri)
    raise InputError(
        f"No file or run '{without_credentials(text)}' was found in {without_credentials(runs.store.uri)}. "
        "Check the run's ID or name, that it is not deleted, and the tracking URI."
    )


def _readings(text: str) -> list[tuple[str, str | None]]:
    """A `#` may be part of a name, so the whole text is tried first."""
    marks = [index for index, letter in enumerate(text[:1000]) if letter == "#" and index][:3]
    return [(text, None), *((text[:index], text[index + 1 :].strip()) for index in marks)]
