"""Compare two sources, or look into one."""

from dataclasses import replace
from typing import Any

from comparator.api.job import Job
from comparator.decide.compare import verdict_of
from comparator.decide.inspection import inspection
from comparator.errors import InputError
from comparator.results.inspection import Inspection
from comparator.results.verdict import Verdict
from comparator.sources.resolve import Source
from comparator.sources.sides import check_columns


def compare(baseline: Source, candidate: Source, **options: Any) -> Verdict:
    """Judge whether the candidate is really better than the baseline. Writes nothing.

    Each option is the flag of the same name, as docs/reference.md lists them. None is the default.
    """
    if options.get("at_least") or options.get("at_most"):
        raise InputError("A floor or ceiling is a rule, which compare does not check. Call comparator.gate.")
    job = Job.of(options)
    with job.store.session():
        verdict = verdict_of(job.judged({"baseline": baseline, "candidate": candidate}))
    return replace(verdict, command=job.command("compare", [verdict.baseline.source, verdict.candidate.source]))


def inspect(source: Source, **options: Any) -> dict[str, Any]:
    """What a source holds, how it is read, and what was passed over."""
    return look_into(source, **options).to_dict()


def look_into(source: Source, **options: Any) -> Inspection:
    job = Job.of(options)
    with job.store.session():
        evidence = job.resolver().one(source, "candidate", "source")
    if not job.options.data:
        check_columns([evidence], job.options)
    return inspection(evidence, job.options)
