"""Rank many sources."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from comparator.api.job import Job
from comparator.decide.rank import ranking_of
from comparator.errors import InputError
from comparator.evidence.side import Evidence
from comparator.policy import Policy
from comparator.results.ranking import Ranking
from comparator.sources.competitors import in_experiment, in_sources, read_all
from comparator.sources.resolve import Resolver, Source
from comparator.sources.sides import check_columns, identity
from comparator.text import without_credentials


def rank(
    sources: "Mapping[str, Source] | Sequence[Source] | Source" = (),
    *,
    experiment: str | None = None,
    filter: str | None = None,
    against: "Source | None" = None,
    **options: Any,
) -> Ranking:
    """Find which of many runs could be the best on the deciding metric. Writes nothing."""
    given: Any = sources if isinstance(sources, Mapping | list | tuple) else [sources]
    if bool(given) == bool(experiment) or (filter and not experiment):
        raise InputError("Give either some sources, or --experiment NAME with an optional --filter.")
    if any(
        options.get(name) is not None for name in ("data", "target", "slices", "at_least", "at_most")
    ) or options.get("search_slices"):
        raise InputError("A ranking takes no data, slices, floors or ceilings. Use those on its contenders.")
    job = Job.of(options)
    no_rules = replace(job.options, policy=Policy(), at_least={}, at_most={}, slices=(), search_slices=False)
    job = replace(job, options=replace(no_rules, metrics=no_rules.metrics[:1], for_a_ranking=True))
    with job.store.session() as store:
        resolver = job.resolver()
        found = in_experiment(experiment, filter or "", resolver) if experiment else in_sources(given, resolver)
        runs, skipped = read_all(found, concurrently=store.opened and store.host.is_remote)
        check_columns(runs, job.options)
        baseline = None if against is None else _baseline(against, runs, resolver)
    ranking = ranking_of(runs, skipped, baseline, job.options)

    listed = given.values() if isinstance(given, Mapping) else given
    command = job.command("rank", [os.fspath(each) if isinstance(each, str | os.PathLike) else None for each in listed])
    if command is None or (baseline and baseline.side.source is None):
        return ranking
    flags = {"--experiment": experiment, "--filter": filter, "--against": baseline and baseline.side.source}
    chosen = "".join(f" {flag} {shlex.quote(str(value))}" for flag, value in flags.items() if value)
    return replace(ranking, command=without_credentials(command + chosen))


def _baseline(source: Source, runs: Sequence[Evidence], resolver: Resolver) -> Evidence:
    """Where it is one of the runs, it competes too."""
    baseline = resolver.one(source, "baseline")
    same = identity(baseline)
    return next((run for run in runs if identity(run) == same), baseline)
