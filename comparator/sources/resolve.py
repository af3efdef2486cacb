"""From what the user typed, or passed, to evidence. Every kind of source is told apart here."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from comparator.errors import InputError
from comparator.evidence.side import Evidence, Side
from comparator.options import Options, Role
from comparator.sources.addresses import FileAddress, RunAddress, find_file, find_run
from comparator.sources.mlflow.artifacts import artifact_table
from comparator.sources.mlflow.facts import by_fact
from comparator.sources.mlflow.linked import read_model
from comparator.sources.mlflow.models import find_model
from comparator.sources.mlflow.reader import is_search_run, read_run, side_of, with_run_facts
from comparator.sources.mlflow.run_state import check_usable
from comparator.sources.mlflow.siblings import read_search, read_siblings
from comparator.sources.records import Recorded
from comparator.sources.tables.reading import Parameters, Parts, load_table, parts_of, read_table
from comparator.sources.tables.search import RESULTS_FILE
from comparator.sources.tables.table import Table
from comparator.store.runs import Runs
from comparator.text import listing

if TYPE_CHECKING:
    import pandas as pd

    from comparator.sources.mlflow.holdout import Holdout

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
SEARCH = "search:"
# What a source that picks no model stands for. In a ranking, it is all of its models.
Wanted = Literal["one model", "its models", "the whole field"]


@dataclass(frozen=True)
class Found:
    """One model's evidence, not yet read."""

    name: str
    read: Callable[[], Evidence]

    @staticmethod
    def refused(name: str, error: InputError) -> Found:
        """One that a ranking lists as left out."""

        def refuse() -> Evidence:
            raise error

        return Found(name, refuse)


@dataclass(frozen=True)
class Resolver:
    runs: Runs
    options: Options
    holdout: Holdout | None = None
    # Files that hold several models, so that each is loaded once for both sides.
    loaded: dict[tuple[Path, str], Table] = field(default_factory=dict)

    def one(self, source: Source, role: Role, name: str | None = None) -> Evidence:
        (found,) = self.resolve(source, role, name or role, "one model")
        return found.read()

    def resolve(self, source: Source, role: Role, name: str, wanted: Wanted) -> list[Found]:
        """`name` serves a source that has none."""
        options = self.options.for_side(role)
        if holdout := self.with_holdout([source]).holdout:
            return [Found(name, partial(holdout.evidence, source, options))]
        if not isinstance(source, str | os.PathLike):
            return _in_table(_as_table(source, name), Side(name), None, options, {}, wanted)
        text = os.fspath(source).strip()
        if not text:
            raise InputError(f"The {role} is empty. Give a run ID, a run name, a model version or a file.")
        if file := find_file(text):
            table = self._load(file, options)
            picked = f"{file.name}#{file.pick}" if file.pick and file.pick.isdigit() else file.pick
            side = Side(picked or table.metadata.get("name") or file.name or text, text)
            return _in_table(table, side, file.pick, options, {}, wanted)
        if text.startswith(SEARCH):
            condition = text.removeprefix(SEARCH).strip()
            if not condition:
                raise InputError("The search has no filter. Write one after it, as search:tags.run_group = 'a'.")
            return [Found(name, partial(read_search, condition, Side(condition, text), self.runs, options))]
        if model := find_model(text, self.runs):
            return [Found(model.side.name, partial(read_model, model, self.runs, options))]
        return self.in_run(find_run(text, self.runs), options, wanted)

    def _load(self, file: FileAddress, options: Options) -> Table:
        key = file.path, repr((options.columns, options.where))  # which may differ by side, and help to find the header
        table = self.loaded.get(key) or load_table(file.path, str(file.path), options)
        if file.pick:
            self.loaded[key] = table
        return table

    def in_run(self, address: RunAddress, options: Options, wanted: Wanted) -> list[Found]:
        run, artifact, pick = address
        side = side_of(run, artifact, pick)
        if not (artifact or pick) and any(by_fact(self.runs.children(run), name) for name in options.choosing):
            return [Found(side.name, partial(read_siblings, self.runs.children(run), side, self.runs, options))]
        if wanted == "one model" or pick or not (artifact or is_search_run(run)):
            return [Found(side.name, partial(read_run, run, side, artifact, pick, self.runs, options))]
        check_usable(run)
        table = artifact_table(run, artifact or RESULTS_FILE, self.runs, options)

        def with_facts(found: Found) -> Evidence:
            return with_run_facts(found.read(), run, Recorded(), self.runs, options)

        parts = _in_table(table, replace(side, layout=f"in {table.name}"), None, options, run.data.params, wanted)
        return [Found(found.name, partial(with_facts, found)) for found in parts]

    def with_holdout(self, sources: Sequence[Source]) -> Resolver:
        """Under --data, with those models scored. They run together, and only once."""
        if not self.options.data or self.holdout:
            return self
        from comparator.sources.mlflow.holdout import Holdout  # imports pandas, which most runs do not need

        return replace(self, holdout=Holdout(sources, self.runs, self.options))


def _as_table(source: object, name: str) -> Table:
    import pandas as pd

    if not isinstance(source, pd.DataFrame):
        raise InputError(f"The {name} is a {type(source).__name__}. Give a run ID, a path or a DataFrame.")
    return Table.of(source, name)


def _in_table(
    table: Table, side: Side, pick: str | None, options: Options, parameters: Parameters, wanted: Wanted
) -> list[Found]:
    parts = Parts([]) if wanted == "one model" or pick else parts_of(table, options, alone=wanted == "the whole field")
    reason = f"By name or values, not taken for a model. To rank one, give each model as {table.name}#NAME."
    found = [Found.refused(listing(parts.passed_over, 8), InputError(reason))] if parts.passed_over else []
    if len(parts.models) < 2:
        return [*found, Found(side.name, partial(read_table, table, side, pick, options, parameters))]
    for part in parts.models:
        own = replace(side, name=part.name, source=side.source and f"{side.source}#{part.pick}")
        found.append(Found(part.name, partial(read_table, part.table, own, part.pick, options, parameters)))
    return found
