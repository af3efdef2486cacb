"""The result files of lm-evaluation-harness, Inspect and promptfoo, each as a table of per-example scores."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from hashlib import sha256
from typing import Any

import pandas as pd

from comparator.errors import InputError
from comparator.metrics.directions import usual_direction
from comparator.sources.tables.declared import Declared
from comparator.sources.tables.table import Table
from comparator.text import listing

Record = dict[str, Any]
SAMPLES_FILE = re.compile(r"samples_(.+?)(?:_\d{4}-\d\d-\d\dT[\d.-]+)?\.jsonl")
_LM_EVAL_FIELDS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}
_NOT_MEANS = {"perplexity"}  # the harness logs each sample's log-likelihood under this name
_INSPECT_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_PROVIDER_ERROR = 2  # promptfoo's failureReason; 1 is a failed assertion
_RESERVED = {"id", "model", "content", "seed"}


def digest(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:24]


def harness_table(data: Any, name: str) -> Table | None:
    if isinstance(data, list) and data and isinstance(data[0], dict) and "doc_id" in data[0]:
        return lm_eval_table({"": data}, name) if data[0].keys() & {"metrics", "filtered_resps"} else None
    if isinstance(data, dict) and isinstance(data.get("eval"), dict) and "status" in data:
        return _inspect(data, name)
    if isinstance(data, dict) and "versions" in data and isinstance(data.get("results"), dict):
        return _lm_eval_means(data, name)
    results = data.get("results") if isinstance(data, dict) else data
    results = results.get("results") if isinstance(results, dict) else results
    if isinstance(results, list) and results and isinstance(results[0], dict):
        return _promptfoo(results, name) if {"provider", "success", "vars"} <= results[0].keys() else None
    return None


def lm_eval_table(tasks: Mapping[str, list[Record]], name: str) -> Table:
    """A document has a line for each filter, which are scores of their own."""
    rows: dict[str, Record] = {}
    scores, left_out = dict[str, bool | None](), dict[str, None]()
    for task, samples in tasks.items():
        several_filters = len({sample.get("filter") for sample in samples}) > 1
        for sample in samples:
            key = f"{task}/{sample['doc_id']}".removeprefix("/")
            facts = {"content": sample.get("doc_hash") or digest(sample.get("doc")), "task": task or None}
            row = rows.setdefault(key, _plain_fields(sample.get("doc")) | facts | {"id": key})
            for metric in sample.get("metrics") or [n for n in sample if n not in _LM_EVAL_FIELDS and "hash" not in n]:
                column = f"{metric}/{sample['filter']}" if several_filters else metric
                if metric in _NOT_MEANS or not isinstance(sample.get(metric), int | float | None):
                    left_out[metric] = None
                else:
                    row[column], scores[column] = sample.get(metric), usual_direction(metric)
    notes = [f"{listing(left_out)} is no mean of per-example scores, and is left out."] if left_out else []
    return _table(rows.values(), Declared(scores), name, notes)


def _lm_eval_means(log: Record, name: str) -> Table:
    """The harness's summary has a score for each task. A group's is a mean of others."""
    tasks = {task: own for task, own in log["results"].items() if task not in (log.get("groups") or ())}
    rows = ({"task": task} | {key.removesuffix(",none"): x for key, x in own.items()} for task, own in tasks.items())
    return Table.of(pd.DataFrame(rows), name)


def _inspect(log: Record, name: str) -> Table:
    if not log.get("samples"):
        raise InputError(f"{name} is an Inspect log with no samples. Run the task without --no-log-samples.")
    rows, scores = [], dict[str, bool | None]()
    for sample in log["samples"]:
        row = _plain_fields(sample.get("metadata")) | {"id": sample["id"], "content": digest(sample.get("target"))}
        for scorer, score in (sample.get("scores") or {}).items():
            value = score["value"]
            parts = (
                {f"{scorer}/{key}": own for key, own in value.items()} if isinstance(value, dict) else {scorer: value}
            )
            for column, own in parts.items():
                row[column] = _INSPECT_GRADES.get(own, own) if isinstance(own, str) else own
                scores[column] = (isinstance(own, str) and own in _INSPECT_GRADES) or usual_direction(column)
        if not sample.get("error"):
            usage = (sample.get("model_usage") or {}).values()
            row |= {
                "total_time": sample.get("total_time"),
                "total_tokens": sum(u["total_tokens"] for u in usage) or None,
            }
        rows.append(row)
    # A run that broke off has fewer samples than it planned.
    planned = set((log["eval"].get("dataset") or {}).get("sample_ids") or ()) - {row["id"] for row in rows}
    rows += [{"id": missing} for missing in planned]
    scorers = (
        digest(each) if (each := [(s["name"], s.get("options")) for s in log["eval"].get("scorers") or ()]) else None
    )
    table = _table(rows, Declared(scores, {"total_time": False, "total_tokens": False}, scorers), name)
    columns = {own: column for own, column in table.columns.items() if own != "content" or not planned}
    return replace(table, columns=columns, metadata=table.metadata | {"name": str(log["eval"].get("model") or "")})


def _promptfoo(results: list[Record], name: str) -> Table:
    """A provider with a prompt is a model. Repeats are numbered apart, so a test is known by its content."""
    providers = [result["provider"].get("label") or result["provider"]["id"] for result in results]
    prompts = [result["prompt"].get("label") or result["prompt"].get("display") for result in results]
    numbers = {prompt: number for number, prompt in enumerate(dict.fromkeys(prompts), 1)}
    rows, named, providers_vary = [], dict[str, bool | None](), len(set(providers)) > 1
    for result, provider, prompt in zip(results, providers, prompts, strict=True):
        case = result.get("testCase") or {}
        parts = [provider] if providers_vary else []
        parts += [f"prompt{numbers[prompt]}"] if len(numbers) > 1 else []
        row = _plain_fields(result["vars"]) | _plain_fields(case.get("metadata"))
        row |= {
            "id": digest([case.get("vars", result["vars"]), case.get("assert")]),
            "model": "/".join(parts) or provider,
        }
        response = result.get("response") or {}
        if result.get("failureReason") != _PROVIDER_ERROR and not response.get("error"):
            named |= dict.fromkeys(result.get("namedScores") or (), True)
            row |= {**(result.get("namedScores") or {}), "pass": result["success"], "score": result.get("score")}
            row |= {"cost": result.get("cost"), "total_tokens": (response.get("tokenUsage") or {}).get("total")}
            row |= {} if response.get("cached") else {"latency_ms": result.get("latencyMs")}
        rows.append(row)
    costs = dict.fromkeys(("latency_ms", "total_tokens", "cost"), False)
    return _table(rows, Declared({"pass": True, "score": True}, named | costs), name)


def _plain_fields(fields: Any) -> Record:
    """Those that could be slices."""
    found = fields.items() if isinstance(fields, dict) else ()
    return {key: value for key, value in found if isinstance(value, str | int | float) and key.lower() not in _RESERVED}


def _table(rows: Iterable[Record], declared: Declared, name: str, dropped: Iterable[str] = ()) -> Table:
    frame = pd.DataFrame(rows).dropna(axis=1, how="all")
    frame = frame.assign(**{column: None for column in (*declared.scores, *declared.extras) if column not in frame})
    return replace(Table.of(frame, name), metadata=declared.as_metadata(), dropped=tuple(dropped))
