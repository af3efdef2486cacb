"""From what the user typed, or passed, to evidence."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias
from urllib.parse import unquote

from comparator.errors import InputError
from comparator.evidence.side import Evidence, Side
from comparator.sources.fold_names import squash
from comparator.sources.mlflow import registry
from comparator.sources.mlflow.reader import read_run, read_siblings
from comparator.sources.mlflow.runs import Runs, name_of
from comparator.sources.request import Request
from comparator.sources.tables import layouts as tables
from comparator.sources.tables.table import Table
from comparator.text import listing, without_credentials

if TYPE_CHECKING:
    import pandas as pd
    from mlflow.entities import Run

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
SEARCH = "search:"
_ADDRESS = re.compile(r"https?://.*?/runs/([0-9a-f]{32})(?:/artifacts/([^?#]+))?.*")
_ARTIFACT = re.compile(r"runs:/+([^/]+)/*(.*?)/*")
_FILE_LIKE = re.compile(r"(?i).*\.(csv|tsv|txt|parquet|pq|jsonl?|ndjson|xlsx?|pkl|pickle)(#.*)?|\.{0,2}/.*")


def read(source: Source, role: str, runs: Runs, request: Request) -> Evidence:
    """`role` names a side that has no name of its own."""
    if not isinstance(source, str | os.PathLike):
        return tables.read_table(frame_table(source, role), Side(role), None, request, {})
    text = os.fspath(source).strip()
    if not text:
        raise InputError(f"The {role} is empty. Give a run ID, a run name, a model version or a file.")
    if file := find_file(text):
        path, pick = file
        side = Side(pick or path.resolve().stem or text, text)
        return tables.read_table(tables.load(path, str(path), request), side, pick, request, {})
    if text.startswith(SEARCH):
        condition = text.removeprefix(SEARCH).strip()
        return read_siblings(condition, Side(condition, text), runs, request)
    if text.startswith(registry.PREFIX):
        return _read_version(text, runs, request)
    run, artifact, pick = find_run(text, runs)
    return read_run(run, side_of(run, artifact, pick), artifact, pick, runs, request)


def frame_table(source: object, name: str) -> Table:
    import pandas as pd

    if not isinstance(source, pd.DataFrame):
        raise InputError(f"The {name} is a {type(source).__name__}. Give a run ID, a path or a DataFrame.")
    return Table.of(source, name)


def find_file(text: str) -> tuple[Path, str | None] | None:
    """The file or folder that a source names, and the model picked from it with `#`."""
    for place, pick in _readings(text):
        if os.path.exists(place):  # unlike Path.exists, it takes a name too long for a file
            return Path(place), pick
    return None


def find_run(text: str, runs: Runs) -> tuple[Run, str | None, str | None]:
    """The run that a source names, an artifact within it, and a model picked with `#`."""
    if address := _ADDRESS.fullmatch(text):
        text, artifact = address[1], unquote(address[2] or "")
        text = f"runs:/{text}/{artifact}" if _FILE_LIKE.fullmatch(artifact) else text
    if _FILE_LIKE.fullmatch(text) and not text.startswith("runs:/"):
        raise InputError(f"There is no file {without_credentials(text)}. Check the path, from {Path.cwd()}.")
    for place, pick in _readings(text):
        inside = _ARTIFACT.fullmatch(place)
        if not (inside and "#" in place) and (run := runs.find(inside[1] if inside else place)):
            return run, inside[2] or None if inside else None, pick
    raise InputError(
        without_credentials(f"No file or run '{text}' was found in {runs.store.uri}. ")
        + "Check the run's ID or name, that it is not deleted, and the tracking URI."
    )


def side_of(run: Run, artifact: str | None, pick: str | None) -> Side:
    place = f"runs:/{run.info.run_id}/{artifact}" if artifact else run.info.run_id
    suffix = f"#{pick}" if pick else ""
    return Side(name_of(run) + suffix, place + suffix)


def tell_apart(baseline: Evidence, candidate: Evidence) -> tuple[Evidence, Evidence]:
    """Refuse a side against itself, and give namesakes different names."""
    first, second = baseline.side, candidate.side
    if identity(baseline) == identity(candidate):
        raise InputError(f"Both sides are the same, {first.name}: it cannot be compared against itself. Give two.")
    if first.name != second.name:
        return baseline, candidate
    return renamed(baseline, f"{first.name} (baseline)"), renamed(candidate, f"{second.name} (candidate)")


def check_columns(read: list[Evidence], request: Request) -> None:
    """A column that the user named and no side has is a slip, and a guess must not stand in for it."""
    found = dict.fromkeys(name for evidence in read for name in (*evidence.columns, *evidence.available))
    for role, named in request.columns.items():
        if read and set(map(squash, named)).isdisjoint(map(squash, found)):
            raise InputError(f"No side has '{named[0]}', given for {role}. Choose from: {listing(found, 40)}.")


def renamed(evidence: Evidence, name: str) -> Evidence:
    return replace(evidence, side=replace(evidence.side, name=name))


def identity(evidence: Evidence) -> object:
    """Equal for the same model, however it was named. A DataFrame is never the same as another."""
    side = evidence.side
    if side.run_id:
        return side.run_id, side.layout
    file = find_file(side.source) if side.source else None
    return (file[0].resolve(), file[1]) if file else side.source or id(evidence)


def _readings(text: str) -> list[tuple[str, str | None]]:
    """A `#` may be part of a name, so the whole text is tried first."""
    marks = [index for index, letter in enumerate(text[:1000]) if letter == "#" and index][:3]
    return [(text, None), *((text[:index], text[index + 1 :].strip()) for index in marks)]


def _read_version(text: str, runs: Runs, request: Request) -> Evidence:
    version = registry.resolve(registry.ModelRef.parse(text), runs.store)
    side = registry.version_side(version)
    run_id = registry.run_id_of(version, runs.store)
    run = runs.get(run_id) if run_id else None
    if run is None:
        raise InputError(
            f"{side.name} is linked to no run, so it has no folds. Give its run's ID, or score it with --data."
        )
    return read_run(run, side, None, None, runs, request)
