"""The competitors of a ranking: an experiment's runs, a search's candidates, or a long file's models."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from comparator import names
from comparator.decide.rank import MAX_RUNS
from comparator.errors import InputError
from comparator.evidence.side import Evidence, Side
from comparator.progress import progress
from comparator.results.ranking import Skipped
from comparator.sources import resolve as references
from comparator.sources.layout import Layout
from comparator.sources.mlflow import registry
from comparator.sources.mlflow.latest import places_of
from comparator.sources.mlflow.reader import is_search_run, read_run, with_run_facts
from comparator.sources.mlflow.runs import Runs, check_usable, last_steps
from comparator.sources.request import Request
from comparator.sources.resolve import Source
from comparator.sources.tables import layouts as tables
from comparator.sources.tables.roles import holds_predictions
from comparator.sources.tables.scores import without_summaries
from comparator.sources.tables.search import RESULTS_FILE, Search, is_search
from comparator.sources.tables.table import Table
from comparator.store import WORKERS, pages
from comparator.text import listing, without_credentials

if TYPE_CHECKING:
    from mlflow.entities import Run

Reader = tuple[str, Callable[[], Evidence]]  # a name, and how to read it


def in_experiment(name: str, condition: str, runs: Runs, request: Request) -> list[Reader]:
    client = runs.store.client
    found = client.get_experiment_by_name(name)
    experiments = [found] if found else [e for e in pages(client.search_experiments) if e.experiment_id == name]
    if not experiments or experiments[0].lifecycle_stage != "active":
        known = listing(each.name for each in client.search_experiments())
        raise InputError(f"There is no experiment '{name}'. Use one of: {known}.")
    ids = [experiments[0].experiment_id]
    matching = runs.search(condition, ids)
    family = runs.search(f"tags.`{names.PARENT_TAG}` LIKE '%'", ids) if condition else matching
    parts = _parts_of_runs(runs.learn_families(matching, family), {run.info.run_id: run for run in matching})
    competitors = [run for run in matching if run.info.run_id not in parts and not _is_ours(run)]
    _check_count(len(competitors))
    runs.prefetch([(run, key) for run in competitors for key in _stepped_keys(run, request)])
    sides = [references.side_of(run, None, None) for run in competitors]
    return [
        (side.name, partial(read_run, run, side, None, None, runs, request))
        for run, side in zip(competitors, sides, strict=True)
    ]


def in_sources(sources: Mapping[str, Source] | Sequence[Source], runs: Runs, request: Request) -> list[Reader]:
    _check_count(len(sources))
    if isinstance(sources, Mapping):
        return [(str(name), partial(_named, str(name), source, runs, request)) for name, source in sources.items()]
    readers = []
    for number, source in enumerate(sources, 1):
        name = without_credentials(os.fspath(source)) if isinstance(source, str | os.PathLike) else f"table {number}"
        try:
            readers += _expanded(source, name, runs, request)
        except InputError as error:
            readers.append((name, partial(_raise, error)))
    _check_count(len(readers))
    return readers


def read_all(readers: list[Reader], concurrently: bool) -> tuple[list[Evidence], list[Skipped]]:
    def attempt(reader: Reader) -> Evidence | Skipped:
        try:
            return reader[1]()
        except InputError as error:
            return Skipped(reader[0], without_credentials(str(error)))

    pool = ThreadPoolExecutor(WORKERS)
    try:
        results = list(progress((pool.map if concurrently else map)(attempt, readers), "Reading", len(readers)))
    finally:
        pool.shutdown(cancel_futures=True)  # after one failure of the server, the rest need not wait for it
    skipped = [result for result in results if isinstance(result, Skipped)]
    read: dict[object, Evidence] = {}
    for evidence in (result for result in results if isinstance(result, Evidence)):
        if (first := read.setdefault(references.identity(evidence), evidence)) is not evidence:
            skipped.append(Skipped(evidence.name, f"It is the same as {first.name}."))
    namesakes = Counter(each.name for each in read.values())
    return [
        references.renamed(each, f"{each.name} ({(each.side.run_id or '')[:8] or each.side.source or number})")
        if namesakes[each.name] > 1
        else each
        for number, each in enumerate(read.values(), 1)
    ], skipped


def _expanded(source: Source, name: str, runs: Runs, request: Request) -> list[Reader]:
    """A source that holds several models and picks none stands for them all."""
    if not isinstance(source, str | os.PathLike):
        return _in_table(references.frame_table(source, name), Side(name), request)
    text = os.fspath(source).strip()
    if file := references.find_file(text):
        if file[1] is None:
            return _in_table(tables.load(file[0], text, request), Side(file[0].resolve().stem, text), request)
    elif text and not text.startswith((references.SEARCH, registry.PREFIX)):
        run, artifact, pick = references.find_run(text, runs)
        side = references.side_of(run, artifact, pick)
        if pick or not (artifact or is_search_run(run)):
            return [(side.name, partial(read_run, run, side, artifact, pick, runs, request))]
        check_usable(run)
        with runs.download(run, artifact or RESULTS_FILE) as path:
            table = tables.load(path, artifact or RESULTS_FILE, request)
        side = replace(side, layout=f"in {table.name}", run_id=run.info.run_id, experiment_id=run.info.experiment_id)
        return [
            (n, partial(_in_run, read, run, request)) for n, read in _in_table(table, side, request, run.data.params)
        ]
    return [(name, partial(references.read, source, name, runs, request))]


def _in_table(table: Table, side: Side, request: Request, parameters: Mapping[str, str] = {}) -> list[Reader]:
    if is_search(table):
        parts = {row: (f"#{row} {settings}", table) for row, settings in Search(table, parameters).candidates().items()}
    else:
        rows_only = table if holds_predictions(table, request) else without_summaries(table, request)
        parts = {model: (model, rows) for model, rows in rows_only.by_model(request).items()}
    if len(parts) < 2:
        return [(side.name, partial(tables.read_table, table, side, None, request, parameters))]
    return [
        (
            name,
            partial(
                tables.read_table,
                rows,
                replace(side, name=name, source=side.source and f"{side.source}#{pick}"),
                pick,
                request,
                parameters,
            ),
        )
        for pick, (name, rows) in parts.items()
    ]


def _in_run(read: Callable[[], Evidence], run: Run, request: Request) -> Evidence:
    return with_run_facts(read(), run, request)


def _named(name: str, source: Source, runs: Runs, request: Request) -> Evidence:
    return references.renamed(references.read(source, name, runs, request), name)


def _raise(error: InputError) -> Evidence:
    raise error


def _parts_of_runs(families: Mapping[str, list[Run]], by_id: Mapping[str, Run]) -> set[str]:
    """Children that are their parent's folds, or the trials of an autologged search."""
    parts: set[str] = set()
    for parent, children in families.items():
        folds = {child.info.run_id: place.fold for child, place in zip(children, places_of(children), strict=True)}
        if parent in by_id and is_search_run(by_id[parent]):
            parts.update(folds)
        elif len(set(folds.values()) - {None}) > 1:  # one label alone, as in ridge_fold5, is part of a name
            parts.update(child for child, fold in folds.items() if fold is not None)
    return parts


def _is_ours(run: Run) -> bool:
    tags = run.data.tags
    return (
        tags.get(names.SOURCE_TAG) == names.SOURCE
        or names.RESULT_TAG in tags
        or (tags.get(names.ENTRY_POINT_TAG) in names.ENTRY_POINTS and not run.data.metrics)
    )


def _stepped_keys(run: Run, request: Request) -> list[str]:
    stepped = Layout("", [key for key, step in last_steps(run).items() if step], lambda _: {})
    return [key for metric in request.metrics for key in stepped.candidates(metric, request)]


def _check_count(count: int) -> None:
    if count > MAX_RUNS:
        raise InputError(f"That is {count:,} runs; the limit is {MAX_RUNS:,}. Choose fewer with --filter.")
