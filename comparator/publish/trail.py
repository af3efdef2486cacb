"""Put a link to a verdict on the runs and model versions that it judged."""

import re
from contextlib import suppress

from comparator import names
from comparator.evidence.side import Side
from comparator.publish.links import SHORT_NAME, run_route, verdicts_route, version_key
from comparator.publish.result_run import ResultRun
from comparator.report.labels import short_names
from comparator.report.markdown import link
from comparator.results.document import Result
from comparator.results.gate import Admission
from comparator.results.verdict import Verdict
from comparator.store import Store

_OUR_LINE = re.compile(r"\[All verdicts\]\([^\s)]*\) · \[Latest[^\]\n]*\]\([^\s)]*\)(?:\r?\n){0,2}")
_LONGEST = 5000  # a store may cut a longer description


def leave_trail(result: Result, logged: ResultRun, store: Store) -> None:
    """A courtesy, so nothing that goes wrong here is reported."""
    if not isinstance(result, Verdict | Admission):
        return
    for side in result.sides():
        with suppress(Exception):
            _on_the_run(side, _latest(result), logged, store)
        with suppress(Exception):
            _on_the_version(side, _latest(result), logged, store)


def _on_the_run(side: Side, latest: str, logged: ResultRun, store: Store) -> None:
    if side.run_id:
        line = _line(side.run_id, latest, logged, store)
        if text := _above(line, store.client.get_run(side.run_id).data.tags.get(names.DESCRIPTION_TAG)):
            store.log(side.run_id, tags={names.DESCRIPTION_TAG: text})


def _on_the_version(side: Side, latest: str, logged: ResultRun, store: Store) -> None:
    if key := version_key(side):
        version = store.registry.get_model_version(side.model_name, side.model_version)
        if text := _above(_line(key, latest, logged, store), version.description):
            store.registry.update_model_version(side.model_name, side.model_version, text)


def _latest(result: Verdict | Admission) -> str:
    gate = f"gate {result.gate.status}" if result.gate else ""
    if isinstance(result, Admission):
        return f"Latest: {gate}"
    candidate, baseline = short_names([result.candidate.name, result.baseline.name], SHORT_NAME)
    return f"Latest: {gate or result.outcome}, {candidate} vs {baseline}"


def _line(key: str, latest: str, logged: ResultRun, store: Store) -> str:
    routes = verdicts_route(logged.experiment_id, key), run_route(logged.experiment_id, logged.run_id)
    return " · ".join(map(link, ("All verdicts", latest), map(store.host.within_ui, routes)))


def _above(line: str, description: str | None) -> str | None:
    """Only a description's first line can be clicked while it is folded. None if both do not fit."""
    own = _OUR_LINE.sub("", description or "", count=1)
    text = f"{line}\n\n{own}" if own else line
    return text if len(text) <= _LONGEST else None
