"""Find and read the competitors of a ranking."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from comparator import names
from comparator.errors import InputError
from comparator.evidence.guesses import Reading
from comparator.evidence.side import Evidence, Side
from comparator.options import Options
from comparator.progress import progress
from comparator.results.ranking import Skipped
from comparator.sources.addresses import RunAddress, find_file, find_run
from comparator.sources.mlflow.experiment import competitors_in, histories_needed
from comparator.sources.mlflow.facts import by_fact, runs_where
from comparator.sources.mlflow.family import trials_of
from comparator.sources.mlflow.reader import is_search_run
from comparator.sources.mlflow.run_state import has_steps, is_pruned
from comparator.sources.mlflow.siblings import read_siblings
from comparator.sources.resolve import SEARCH, Found, Resolver, Source
from comparator.sources.sides import identity
from comparator.sources.tables import key_columns
from comparator.store import WORKERS, registry
from comparator.text import counted, without_credentials

if TYPE_CHECKING:
    from mlflow.entities import Run

MAX_RUNS = 10_000


def in_experiment(name: str, condition: str, resolver: Resolver) -> list[Found]:
    competitors = competitors_in(name, condition, resolver.runs)
    return _competing(competitors, resolver)


def _competing(everyone: list[Run], resolver: Resolver) -> list[Found]:
    _check_count(len(everyone))
    options = resolver.options.for_side("candidate")
    everyone = runs_where(everyone, options)[0]
    if options.across and by_fact(everyone, options.across):
        return _recipes(everyone, resolver, options)
    competitors, pruned = [run for run in everyone if not is_pruned(run)], list(filter(is_pruned, everyone))
    resolver.runs.prefetch([(run, key) for run in competitors for key in histories_needed(run, options)])
    found = [each for run in competitors for each in resolver.in_run(RunAddress(run, None, None), options, "one model")]
    stopped = InputError("They were stopped early, so their scores are incomplete.")
    return [*found, Found.refused(counted(len(pruned), "pruned trial"), stopped)] if pruned else found


def _recipes(everyone: list[Run], resolver: Resolver, options: Options) -> list[Found]:
    """Over data sets, a model is all the runs that share its name in a parameter or tag."""
    named = options.columns.get("model") or key_columns.ROLES["model"].split()
    models = next((own for name in named if len(own := by_fact(everyone, name)) > 1), None)
    if models is None:
        keys = dict.fromkeys(key for run in everyone for key in run.data.params if key != options.across)
        likeliest = next((key for key in keys if len(by_fact(everyone, key)) > 1), "NAME")
        raise InputError(
            "No parameter or tag says which model each run is of. Give each model as a search: source, or name "
            f"that parameter, as {Reading('column', f'model={likeliest}')}."
        )
    resolver.runs.prefetch([(run, key) for run in everyone for key in histories_needed(run, options)])
    rest = replace(options, columns={role: held for role, held in options.columns.items() if role != "model"})
    return [Found(name, partial(read_siblings, runs, Side(name), resolver.runs, rest)) for name, runs in models.items()]


def _trials(source: Source, alone: bool, resolver: Resolver) -> list[Run]:
    """A study's parent run stands for its trials, unless it is one of several sources and has evidence of its own."""
    text = source.strip() if isinstance(source, str) else ""
    if not text or find_file(text) or text.startswith((SEARCH, registry.PREFIX)):
        return []
    run, artifact, pick = find_run(text, resolver.runs)
    has_its_own = names.FORMAT_TAG in run.data.tags or has_steps(run) or bool(resolver.options.across)
    return (
        [] if artifact or pick or is_search_run(run) or (has_its_own and not alone) else trials_of(run, resolver.runs)
    )


def in_sources(sources: Mapping[str, Source] | Sequence[Source], resolver: Resolver) -> list[Found]:
    _check_count(len(sources))
    if isinstance(sources, Mapping):
        return [Found(str(name), partial(_named, str(name), source, resolver)) for name, source in sources.items()]
    found = []
    for number, source in enumerate(sources, 1):
        name = without_credentials(os.fspath(source)) if isinstance(source, str | os.PathLike) else f"table {number}"
        try:
            trials = _trials(source, len(sources) == 1, resolver)
            found += (
                _competing(trials, resolver)
                if trials
                else resolver.resolve(
                    source, "candidate", name, "the whole field" if len(sources) == 1 else "its models"
                )
            )
        except InputError as error:
            found.append(Found.refused(name, error))
    _check_count(len(found))
    return found


def read_all(found: list[Found], concurrently: bool) -> tuple[list[Evidence], list[Skipped]]:
    pool = ThreadPoolExecutor(WORKERS)
    try:
        results = list(progress((pool.map if concurrently else map)(_attempt, found), "Reading", len(found)))
    finally:
        pool.shutdown(cancel_futures=True)  # after one failure of the server, the rest need not wait for it
    skipped = [result for result in results if isinstance(result, Skipped)]
    distinct: dict[object, Evidence] = {}
    for evidence in (result for result in results if isinstance(result, Evidence)):
        if (first := distinct.setdefault(identity(evidence), evidence)) is not evidence:
            skipped.append(Skipped(evidence.name, f"It is the same as {first.name}."))
    return _with_own_names(list(distinct.values())), skipped


def _attempt(found: Found) -> Evidence | Skipped:
    try:
        return found.read()
    except InputError as error:
        return Skipped(found.name, without_credentials(str(error)))


def _with_own_names(read: list[Evidence]) -> list[Evidence]:
    namesakes = Counter(each.name for each in read)
    named, in_run = [], Counter(each.side.run_id for each in read)
    for number, each in enumerate(read, 1):
        mark = run_id[:8] if (run_id := each.side.run_id) and in_run[run_id] == 1 else each.side.source or number
        named.append(each.renamed(f"{each.name} ({mark})") if namesakes[each.name] > 1 else each)
    return named


def _named(name: str, source: Source, resolver: Resolver) -> Evidence:
    return resolver.one(source, "candidate", name).renamed(name)


def _check_count(count: int) -> None:
    if count > MAX_RUNS:
        raise InputError(f"That is {count:,} runs; the limit is {MAX_RUNS:,}. Choose fewer with --filter.")
