"""Runs of `mlflow.genai.evaluate`, beside MLflow's own comparison of them."""

import io
import os
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from uuid import uuid4

import mlflow
import numpy as np

import comparator
from experiments.benchmark.commands import CLI
from experiments.benchmark.timing import Case

Pair = tuple[str, str]
TRACES, COPIES = 500, 10


def fill(uri: str) -> tuple[Pair, Pair]:
    """Two real evaluations, and two that hold each of their traces several times, with other inputs."""
    os.environ |= {"MLFLOW_TRACKING_URI": uri, "MLFLOW_GENAI_EVAL_MAX_WORKERS": "1"}
    os.environ["MLFLOW_EXPERIMENT_ID"] = mlflow.MlflowClient().create_experiment("evaluations")
    old, new = _evaluate(0.7), _evaluate(0.8)
    return (old, new), (_multiplied(old), _multiplied(new))


def cases(uri: str, small: Pair, large: Pair, times_faster: float) -> Iterator[Case]:
    os.environ["MLFLOW_TRACKING_URI"] = uri
    for (old, new), count in ((small, TRACES), (large, TRACES * COPIES)):
        peer = partial(mlflow.genai.compare_evaluations, new, old) if count == TRACES else None
        ours = partial(comparator.compare, old, new)
        yield Case(
            f"`compare()`, {count:,} traces a side",
            ours,
            "`compare_evaluations`",
            peer,
            times_faster=times_faster if peer else None,
        )
    yield Case(f"`compare`, {TRACES} traces a side, logged", [*CLI, "compare", *small], rounds=1)


def _evaluate(skill: float) -> str:
    def exact(outputs: str, expectations: dict[str, str]) -> bool:
        return outputs == expectations["answer"]

    right = np.random.default_rng(round(100 * skill)).random(TRACES) < skill
    data = [
        {"inputs": {"question": f"What is {n}?"}, "outputs": str(n) if ok else "?", "expectations": {"answer": str(n)}}
        for n, ok in enumerate(right)
    ]
    with redirect_stdout(io.StringIO()):
        return str(mlflow.genai.evaluate(data=data, scorers=[mlflow.genai.scorer(exact)]).run_id)


def _multiplied(run_id: str) -> str:
    client = mlflow.MlflowClient()
    run = client.get_run(run_id)
    own = client.create_run(run.info.experiment_id, tags={"mlflow.runType": "genai_evaluate"}).info.run_id
    for trace in client.search_traces(locations=[run.info.experiment_id], run_id=run_id, max_results=TRACES):
        for copy in range(COPIES):
            info, trace_id = trace.info, f"tr-{uuid4().hex}"
            inputs = info.trace_metadata["mlflow.traceInputs"].replace("What", f"{copy}. What")
            assessments = [type(each).from_proto(each.to_proto()) for each in info.assessments]
            for each in assessments:
                each.trace_id, each.assessment_id, each.run_id = trace_id, None, own
                each.metadata["mlflow.assessment.sourceRunId"] = own
            metadata = info.trace_metadata | {"mlflow.sourceRun": own, "mlflow.traceInputs": inputs}
            tags = {key: value for key, value in info.tags.items() if key != "mlflow.artifactLocation"}
            client._tracing_client.start_trace(
                replace(info, trace_id=trace_id, trace_metadata=metadata, tags=tags, assessments=assessments)
            )
    client.update_run(own, "FINISHED")
    return str(own)
