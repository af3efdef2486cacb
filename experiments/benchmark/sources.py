"""Each other source, at its usual size and at ten times that, through every interface."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import mlflow
import pandas as pd

import comparator
from experiments.benchmark import logged, peers, saved
from experiments.benchmark.commands import by_command
from experiments.benchmark.timing import Case, measure


def _load_file(source: str) -> object:
    path = Path(source.partition("#")[0])
    if path.suffix == ".csv":
        return pd.read_csv(path)
    text = path.read_text()
    return json.loads(text) if path.suffix == ".json" else list(map(json.loads, text.splitlines()))


def _load_run(run_id: str) -> object:
    client = mlflow.MlflowClient()
    experiment = client.get_run(run_id).info.experiment_id
    children = client.search_runs([experiment], f"tags.mlflow.parentRunId = '{run_id}'")
    folders = (Path(client.download_artifacts(own, "")) for own in [run.info.run_id for run in children] or [run_id])
    files = (file for folder in folders for file in folder.iterdir())
    return [pd.read_parquet(file) if file.suffix == ".parquet" else json.loads(file.read_text()) for file in files]


def _load_model(source: str) -> object:
    return mlflow.get_logged_model(source.removeprefix("models:/")).metrics


@dataclass(frozen=True)
class Shape:
    name: str  # with a place for the size
    write: saved.Writer
    usual_size: int
    load: Callable[[str], object] = _load_file
    units: Callable[[int], int] = int  # how many differences a bootstrap would resample


_SHAPES = (
    Shape("lm-evaluation-harness, {:,} samples", saved.lm_eval, 2000),
    Shape("Inspect, {:,} samples", saved.inspect_logs, 2000),
    Shape("promptfoo, {:,} tests", saved.promptfoo, 2000),
    Shape("caret, {:,} rows", saved.caret, 20_000),
    Shape("tidymodels, {:,} rows", saved.tidymodels, 20_000),
    Shape("PyCaret, {:,} rows", saved.pycaret, 20_000),
    Shape("statsforecast, {:,} days of 20 series", saved.statsforecast, 364, units=lambda days: 20 * days),
    Shape("`cv_results_`, {:,} candidates", saved.grid_search, 100, units=lambda _: 5),
    Shape("Runs of `log_scores`, {:,} examples", logged.per_example_scores, 5000, _load_run),
    Shape("Parent runs of five seeds, {:,} rows", logged.parents_of_seeds, 10_000, _load_run),
    Shape("Runs of `mlflow.models.evaluate`, {:,} rows", logged.evaluated_models, 5000, _load_run),
    Shape("Logged models, {:,} linked scores", logged.models_of_one_run, 5, _load_model),
)


def cases() -> Iterator[Case]:
    for shape in _SHAPES:
        for size in (shape.usual_size, 10 * shape.usual_size):
            sources = shape.write(size)
            loading = sum(min(measure(partial(shape.load, source))[0] for _ in range(3)) for source in sources)
            yield Case(
                f"{shape.name.format(size)}: `compare()`",
                partial(comparator.compare, *sources),
                "loading, and a bootstrap",
                *peers.mean_bootstrap(shape.units(size)),
                peer_extra=loading,
            )
            yield from by_command("The same by `compare`, logged", *sources)
