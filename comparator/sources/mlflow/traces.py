"""A run of `mlflow.genai.evaluate`, as a table with a row for each trace."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from inspect import signature
from typing import TYPE_CHECKING, Any

import mlflow
import pandas as pd

from comparator import names
from comparator.errors import InputError
from comparator.metrics.directions import usual_direction
from comparator.progress import progress
from comparator.sources.tables.declared import Declared
from comparator.sources.tables.harnesses import digest
from comparator.sources.tables.score_values import as_score
from comparator.sources.tables.table import Table
from comparator.store import pages
from comparator.store.runs import Runs, name_of

if TYPE_CHECKING:
    from mlflow.entities import Run

MAX_TRACES = 200_000
_PAGE = 500
_COSTS = ("latency_ms", "total_tokens", "input_tokens", "output_tokens", "cost")
_NOT_RUN = "root_span"  # the name of a trace that was made up for outputs that were given


def traces_table(run: Run, runs: Runs) -> Table:
    if mlflow.__version__.startswith("2."):
        raise InputError(f"{name_of(run)} keeps its scores in traces, which need MLflow 3. Upgrade MLflow.")
    infos = [trace.info for trace in _traces(run, runs, spans=False)]
    if not infos:
        raise InputError(f"{name_of(run)} is an evaluation with no traces. Check that they were not deleted.")
    inputs = {info.trace_id: _whole_inputs(info) for info in infos}
    if None in inputs.values():  # too long for their previews
        inputs |= {trace.info.trace_id: json.loads(trace.data.request or "null") for trace in _traces(run, runs, True)}

    rows, scores = [], dict[str, bool | None]()
    for info in infos:
        feedback, expected = _assessments(info, run.info.run_id)
        scores |= {name: usual_direction(name) for name in feedback}
        row = {key: value for key, value in info.tags.items() if not key.startswith("mlflow.")}
        row |= {"id": row.get("id") or digest(inputs[info.trace_id]), "content": digest(expected)}
        row["group"] = info.trace_metadata.get("mlflow.trace.session") or row.get("group")
        if info.state != "ERROR":  # whatever a scorer made of a crash, it is no answer
            row |= _costs(info) | {name: _mean(values) for name, values in feedback.items()}
        rows.append(row)

    frame = pd.DataFrame(rows)
    frame = frame.reindex(columns=list(dict.fromkeys([*frame, *scores, *_COSTS])))
    frame["group"] = frame["group"].fillna(frame["id"])  # which, with no sessions, groups nothing
    first = sorted(scores, key=lambda name: ("correct" not in name.lower(), name))
    extras = {name: False for name in _COSTS if name not in scores}
    scorers = json.loads(run.data.tags.get(names.SCORERS_TAG, "{}")).get("digest")
    declared = Declared({name: scores[name] for name in first}, extras, scorers)
    in_words = [name for name in first if frame[name].isna().all()]
    dropped = [f"{name} failed, or gave neither numbers nor yes and no, and is left out." for name in in_words]
    return replace(
        Table.of(frame, f"the traces of {name_of(run)}"), metadata=declared.as_metadata(), dropped=tuple(dropped)
    )


def _traces(run: Run, runs: Runs, spans: bool) -> Iterator[Any]:
    where = "locations" if "locations" in signature(mlflow.MlflowClient.search_traces).parameters else "experiment_ids"
    query = {where: [run.info.experiment_id], "run_id": run.info.run_id, "include_spans": spans, "max_results": _PAGE}
    for count, trace in enumerate(progress(pages(runs.store.client.search_traces, **query), "Reading traces", None)):
        if count == MAX_TRACES:
            raise InputError(f"{name_of(run)} has over {MAX_TRACES:,} traces. Log their scores with log_scores.")
        yield trace


def _whole_inputs(info: Any) -> Any:
    """None if both copies are cut short. A chat's preview is only its last message."""
    start = info.trace_metadata.get("mlflow.traceInputs", "")
    for text in (start, info.request_preview or ""):
        with suppress(ValueError):
            if start and text.startswith(start[:200]):
                return json.loads(text)
    return None


def _assessments(info: Any, run_id: str) -> tuple[dict[str, list[Any]], dict[str, Any]]:
    """This run's feedback by name, where a scorer's error is None; and the expectations."""
    feedback, expected = defaultdict(list), {}
    for each in info.assessments:
        source = (each.metadata or {}).get("mlflow.assessment.sourceRunId") or each.run_id
        if each.valid is False:
            continue
        if each.feedback is not None and source == run_id:
            feedback[each.name].append(each.feedback.value)
        elif each.expectation is not None:
            expected[each.name] = each.expectation.value
    return feedback, expected


def _mean(values: list[Any]) -> float:
    return sum(map(as_score, values)) / len(values)


def _costs(info: Any) -> dict[str, float | None]:
    was_run = info.tags.get("mlflow.traceName") != _NOT_RUN
    cost = (getattr(info, "cost", None) or {}).get("total_cost")
    return {**(info.token_usage or {}), "latency_ms": info.execution_duration if was_run else None, "cost": cost}
