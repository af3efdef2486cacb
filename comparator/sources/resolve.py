"""From what the user typed, or passed, to evidence. Every kind of source is told apart here."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from comparator.errors import InputError
from comparator.evidence.side import Evidence, Side
from comparator.options import Options, Role
from comparator.sources.addresses import RunAddress, find_file, find_run
from comparator.sources.mlflow.linked import read_model
from comparator.sources.mlflow.models import find_model
from comparator.sources.mlflow.reader import is_search_run, read_run, read_siblings, side_of, with_run_facts
from comparator.sources.mlflow.runs import Runs, check_usable
from comparator.sources.records import Recorded
from comparator.sources.tables.layouts import Parameters, load_table, parts_of, read_table
from comparator.sources.tables.search import RESULTS_FILE
from comparator.sources.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd

    from comparator.sources.mlflow.holdout import Holdout

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
SEARCH = "search:"


@dataclass(frozen=True)
class Found:
    """One model's evidence, not yet read."""

    name: str
    read: Callable[[], Evidence]


@dataclass(frozen=True)
class Resolver:
    runs: Runs
    options: Options
    holdout: Holdout | None = None

    def one(self, source: Source, role: Role, name: str | None = None) -> Evidence:
        (found,) = self.resolve(source, role, name or role, every_model=False)
        return found.read()

    def resolve(self, source: Source, role: Role, name: str, *, every_model: bool) -> list[Found]:
        """`name` serves a source that has none. With `every_model`, one that picks no model stands for them all."""
        options = self.options.for_side(role)
        if holdout := self.with_holdout([source]).holdout:
            return [Found(name, partial(holdout.evidence, source, options))]
        if not isinstance(source, str | os.PathLike):
            return _in_table(_as_table(source, name), Side(name), None, options, {}, every_model)
        text = os.fspath(source).strip()
        if not text:
            raise InputError(f"The {role} is empty. Give a run ID, a run name, a model version or a file.")
        if file := find_file(text):
            table = load_table(file.path, str(file.path), options)
            side = Side(file.pick or table.metadata.get("name") or file.path.resolve().stem or text, text)
            return _in_table(table, side, file.pick, options, {}, every_model)
        if text.startswith(SEARCH):
            condition = text.removeprefix(SEARCH).strip()
            return [Found(name, partial(read_siblings, condition, Side(condition, text), self.runs, options))]
        if model := find_model(text, self.runs):
            return [Found(model.side.name, partial(read_model, model, self.runs, options))]
        return self.in_run(find_run(text, self.runs), options, every_model)

    def in_run(self, address: RunAddress, options: Options, every_model: bool) -> list[Found]:
        run, artifact, pick = address
        side = side_of(run, artifact, pick)
        if not every_model or pick or not (artifact or is_search_run(run)):
            return [Found(side.name, partial(read_run, run, side, artifact, pick, self.runs, options))]
        check_usable(run)
        with self.runs.download(run, artifact or RESULTS_FILE) as path:
            table = load_table(path, artifact or RESULTS_FILE, options)

        def with_facts(found: Found) -> Evidence:
            return with_run_facts(found.read(), run, Recorded(), self.runs, options)

        parts = _in_table(table, replace(side, layout=f"in {table.name}"), None, options, run.data.params, True)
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
    table: Table, side: Side, pick: str | None, options: Options, parameters: Parameters, every_model: bool
) -> list[Found]:
    parts = parts_of(table, options) if every_model and pick is None else []
    if len(parts) < 2:
        return [Found(side.name, partial(read_table, table, side, pick, options, parameters))]
    found = []
    for part in parts:
        own = replace(side, name=part.name, source=side.source and f"{side.source}#{part.pick}")
        found.append(Found(part.name, partial(read_table, part.table, own, part.pick, options, parameters)))
    return found
