"""Rank many sources."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from comparator.api.options import Job, Options
from comparator.decide import rank as core
from comparator.errors import InputError, MissingMetric
from comparator.metrics.names import Wanted
from comparator.results.stored import Ranking
from comparator.sources import competitors as many
from comparator.sources import resolve as references
from comparator.sources.mlflow.runs import Runs
from comparator.sources.resolve import Source
from comparator.store import Store
from comparator.text import without_credentials


def rank(
    sources: "Mapping[str, Source] | Sequence[Source] | Source" = (),
    *,
    experiment: str | None = None,
    filter: str | None = None,
    against: "Source | None" = None,
    **options: Unpack[Options],
) -> Ranking:
    """Find which of many runs could be the best on the deciding metric. Writes nothing."""
    given: Any = sources if isinstance(sources, Mapping | list | tuple) else [sources]
    if bool(given) == bool(experiment) or (filter and not experiment):
        raise InputError("Give either some sources, or --experiment NAME with an optional --filter.")
    if any(options.get(name) is not None for name in ("data", "target", "slices")):
        raise InputError("A ranking takes no data, target or slices. Use those with compare, on its contenders.")
    job = Job.of(options)

    def rank_on(metric: Wanted, store: Store) -> Ranking:
        runs = Runs(store)
        request = replace(job.request_for("candidate"), metrics=(metric,), slices=())
        readers = (
            many.in_experiment(experiment, filter or "", runs, request)
            if experiment
            else many.in_sources(given, runs, request)
        )
        read, skipped = many.read_all(readers, concurrently=store.opened and store.is_server)
        references.check_columns(read, request)
        baseline = None
        if against is not None:
            baseline = references.read(
                against, "baseline", runs, replace(request, thresholds=job.request_for("baseline").thresholds)
            )
            same = references.identity(baseline)  # where it is one of the runs, it competes too
            baseline = next((each for each in read if references.identity(each) == same), baseline)
        return Ranking(**vars(core.rank(read, skipped, baseline, replace(job.settings, metrics=(metric,)))))

    with Store(options.get("tracking_uri")).session() as store:
        first, *others = job.settings.metrics
        try:
            ranking = rank_on(first, store)
        except MissingMetric as error:
            if first.required:
                raise
            try:  # by default, loss decides where there is no kappa
                ranking = rank_on(others[0], store)
            except MissingMetric:
                raise error from None

    texts = [
        os.fspath(s) if isinstance(s, str | os.PathLike) else None
        for s in (given.values() if isinstance(given, Mapping) else given)
    ]
    flags = {"--experiment": experiment, "--filter": filter, "--against": ranking.against and ranking.against.source}
    command = job.command("rank", texts) if against is None or flags["--against"] else None
    chosen = "".join(f" {flag} {shlex.quote(str(value))}" for flag, value in flags.items() if value)
    return replace(ranking, command=command and without_credentials(command + chosen))
