"""Wire the stages together: sources, pairs, verdict, and where it goes."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from comparator import names
from comparator.core.evidence import Evidence
from comparator.core.judge import judge
from comparator.core.pairing import pair
from comparator.errors import InputError
from comparator.options import Job, Options
from comparator.publish import result_run
from comparator.report.inspection_page import inspection
from comparator.results import Verdict, from_json
from comparator.sources import references
from comparator.sources.references import Source
from comparator.sources.runs import Runs, name_of
from comparator.store import Store


def compare(baseline: Source, candidate: Source, **options: Unpack[Options]) -> Verdict:
    """Judge whether the candidate is really better than the baseline. Writes nothing."""
    job = Job.of(options)
    with Store(options.get("tracking_uri")).session() as store:
        runs = Runs(store)
        sides = references.tell_apart(
            references.read(baseline, "baseline", runs, job.request_for("baseline")),
            references.read(candidate, "candidate", runs, job.request_for("candidate")),
        )
    pairs = pair(*sides, job.settings)
    if missing := [name for name in job.request.slices if not (pairs.rows and name in pairs.rows.slices)]:
        raise InputError(
            f"There is no column '{missing[0]}' to slice by. Both sides need predictions, and one of them that "
            "column: give it to log_predictions or track_cv as a slice."
        )
    verdict = judge(pairs, job.settings)
    command = job.command("compare", [side.side.source for side in sides])
    return Verdict(**vars(replace(verdict, command=command)))


def inspect(source: Source, **options: Unpack[Options]) -> dict[str, Any]:
    """What a source holds, how it is read, and what was passed over."""
    return inspection(read_source(source, **options))


def read_source(source: Source, **options: Unpack[Options]) -> Evidence:
    with Store(options.get("tracking_uri")).session() as store:
        return references.read(source, "source", Runs(store), Job.of(options).request)


def log_verdict(verdict: Verdict, *, tracking_uri: str | None = None) -> str:
    """Log the verdict as a run of its own, and return that run's ID."""
    with Store(tracking_uri).session() as store:
        return result_run.log_verdict(verdict, store).run_id


def load_verdict(source: str | os.PathLike[str], *, tracking_uri: str | None = None) -> Verdict:
    """Read a verdict back from its run, its folder or its JSON file."""
    text = os.fspath(source)
    if os.path.exists(text):
        path = Path(text, names.VERDICT_FILE) if os.path.isdir(text) else Path(text)
        try:
            return from_json(path.read_bytes(), str(path))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Give a verdict's run or file.") from None
    with Store(tracking_uri).session() as store:
        runs = Runs(store)
        run, _, _ = references.find_run(text, runs)
        if names.OUTCOME_TAG not in run.data.tags:
            raise InputError(f"Run {name_of(run)} holds no verdict. Give the run that comparator compare logged.")
        with runs.download(run, names.VERDICT_FILE) as path:
            return from_json(path.read_bytes(), f"The verdict of run {run.info.run_id}")
