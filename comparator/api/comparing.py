"""Compare two sources, or look into one."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from comparator.api.options import Job, Options
from comparator.decide.compare import judge
from comparator.errors import InputError
from comparator.evidence.pairing import pair
from comparator.evidence.side import Evidence
from comparator.progress import progress
from comparator.report.inspection_page import inspection
from comparator.results import verdict as core
from comparator.results.stored import Verdict
from comparator.sources import resolve as references
from comparator.sources.mlflow.runs import Runs
from comparator.sources.resolve import Source
from comparator.store import Store


def compare(baseline: Source, candidate: Source, **options: Unpack[Options]) -> Verdict:
    """Judge whether the candidate is really better than the baseline. Writes nothing."""
    job = Job.of(options)
    with Store(options.get("tracking_uri")).session() as store:
        sides = references.tell_apart(*read_sides({"baseline": baseline, "candidate": candidate}, job, store))
    command = job.command("compare", [side.side.source for side in sides])
    return Verdict(**vars(replace(judge_sides(*sides, job), command=command)))


def inspect(source: Source, **options: Unpack[Options]) -> dict[str, Any]:
    """What a source holds, how it is read, and what was passed over."""
    return inspection(read_source(source, **options))


def read_source(source: Source, **options: Unpack[Options]) -> Evidence:
    with Store(options.get("tracking_uri")).session() as store:
        return read_sides({"source": source}, Job.of(options), store)[0]


def read_sides(sources: dict[str, Source], job: Job, store: Store) -> list[Evidence]:
    runs = Runs(store)
    if "data" not in job.given:
        each = progress(sources.items(), "Reading", len(sources))
        read = [references.read(source, role, runs, job.request_for(role)) for role, source in each]
        references.check_columns(read, job.request)
        return read
    from comparator.sources.mlflow.holdout import Holdout  # imports pandas, which most runs do not need

    holdout = Holdout(Path(job.given["data"]), job.given["target"], job.request)
    return [holdout.score(source, runs, job.request_for(role)) for role, source in sources.items()]


def judge_sides(baseline: Evidence, candidate: Evidence, job: Job) -> core.Verdict:
    pairs = pair(baseline, candidate, job.settings)
    if missing := [name for name in job.request.slices if not (pairs.rows and name in pairs.rows.slices)]:
        raise InputError(
            f"There is no column '{missing[0]}' to slice by. Both sides need predictions, and one of them that "
            "column: give it to log_predictions or track_cv as a slice."
        )
    return judge(pairs, job.settings)
