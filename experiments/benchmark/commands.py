"""Whole jobs, through Python, the CLI and `mlflow run`, on files, SQLite and a server."""

import os
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow import MlflowClient
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_validate

import comparator
from comparator.store import Store
from experiments.benchmark import data
from experiments.benchmark.peers import kappa_bootstrap
from experiments.benchmark.timing import Case, measure
from experiments.docs import DOCS

CLI = [Path(sys.executable).with_name("comparator")]
PEER = [sys.executable, Path(__file__).with_name("peer_script.py")]
SCORING = [sys.executable, Path(__file__).with_name("scoring_script.py")]


def file_cases() -> Iterator[Case]:
    yield Case("`comparator --help`", [*CLI, "--help"], seconds=0.2)
    importing = [sys.executable, "-c", "import pandas, scipy.stats"]
    for folds, design in ((5, "kfold"), (50, "10x5")):
        for seed in (0, 1):
            data.scores(folds, seed).to_csv(f"{seed}.csv", index=False)
        command = [*CLI, "compare", "0.csv", "1.csv", "--design", design]
        yield Case(
            f"`compare`, CSV, {folds} folds", command, "importing pandas and scipy.stats", importing, times_faster=1
        )
    for rows, ids in ((1_000_000, "numbers"), (10_000_000, "numbers"), (10_000_000, "UUIDs")):
        for seed in (0, 1):
            table = data.grades(rows, seed)
            table.assign(id=data.uuids(table["id"]) if ids == "UUIDs" else table["id"]).to_parquet(f"{seed}.parquet")
        name = f"`compare`, Parquet, {rows:,} rows a side, {ids} as IDs"
        yield Case(name, [*CLI, "compare", "0.parquet", "1.parquet"], megabytes=2000, rounds=1)


def store_cases(uri: str) -> Iterator[Case]:
    os.environ["MLFLOW_TRACKING_URI"] = uri
    store = Store(uri)
    client = store.client
    os.environ["MLFLOW_EXPERIMENT_ID"] = experiment = client.create_experiment(f"pairs {store.host.is_remote}")

    for folds in (5, 50):
        pair = [_log(store, experiment, data.scores(folds, n, gain=0.1 * n), {}) for n in (0, 1)]
        for run in pair:
            store.log(run, parameters={"n_splits": "5", "n_repeats": str(folds // 5)})
        size, compare = f"{folds} folds", [*CLI, "compare", *pair]
        yield Case(
            f"`compare()`, {size}",
            partial(comparator.compare, *pair),
            "fetching",
            partial(_fetch, client, pair, ("kappa", "loss")),
        )
        yield Case(
            f"`compare --no-log`, {size}",
            [*compare, "--no-log"],
            "importing and fetching",
            [*PEER, "fetch", *pair],
            times_faster=1 / 1.15,
        )
        yield Case(
            f"`compare`, {size}, logged", compare, "the script", [*PEER, "report", *pair], times_faster=2, rounds=8
        )
        yield Case(
            f"`mlflow run -e compare`, {size}", project("compare", baseline=pair[0], candidate=pair[1]), rounds=1
        )

    script = min(measure([*PEER, "report", *pair])[0] for _ in range(2))
    for rows, target in ((17_000, 2), (1_000_000, 30)):
        tables = data.grades(rows, 0), data.grades(rows, 1)
        sides = [_log_predictions(store, experiment, table) for table in tables]
        peer, scale = kappa_bootstrap(*tables)
        yield Case(
            f"`compare`, {rows:,} predictions, logged",
            [*CLI, "compare", *sides],
            "the script, with a scaled bootstrap",
            peer,
            scale,
            script,
            target,
            rounds=2,
        )

    yield Case("`inspect`", [*CLI, "inspect", pair[0]], rounds=1)
    yield Case("`show`", [*CLI, "show", comparator.log_verdict(comparator.compare(*pair))], rounds=1)
    yield Case("`mlflow run -e train`, ridge", project("train", model="ridge"), rounds=1)
    for count in (5000, 50_000):
        yield Case(
            f"`log_scores()`, {count:,} examples", partial(_log_scores, store, experiment, data.answers(count, 0))
        )
    yield from _gate_cases(store, experiment, pair)
    yield from _model_cases(store, experiment)


def _model_cases(store: Store, experiment: str) -> Iterator[Case]:
    def rows(count: int) -> pd.DataFrame:
        return data.grades(count, 0)[["y_true", "y_score"]]

    model, small = f"scored-{experiment}", rows(5000)
    store.client.create_registered_model(model)
    for penalty in (1, 1000):
        run = comparator.track_cv(Ridge(penalty), small[["y_score"]], small["y_true"]).run_id
        store.client.create_model_version(model, f"runs:/{run}/model", run)
    yield _slow_learner_case(small)
    for count in (5000, 50_000):
        table = rows(count)
        table.to_parquet("holdout.parquet")
        yield Case(
            f"`track_cv()`, ridge, {count:,} rows",
            partial(comparator.track_cv, Ridge(), table[["y_score"]], table["y_true"]),
            rounds=1,
        )
        sides = f"models:/{model}/1", f"models:/{model}/2"
        command = [*CLI, "compare", *sides, "--data", "holdout.parquet", "--target", "y_true"]
        peer = "a script that scores each in a process", [*SCORING, "holdout.parquet", *sides]
        yield Case(
            f"`compare --data --no-log`, {count:,} rows", [*command, "--no-log"], *peer, times_faster=1, rounds=2
        )
        yield Case(f"`compare --data`, {count:,} rows, logged", command, rounds=1)


class _SlowRidge(Ridge):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> Any:
        time.sleep(1)
        return super().fit(X, y)


def _slow_learner_case(table: pd.DataFrame) -> Case:
    X, y = table[["y_score"]], table["y_true"]

    def by_hand() -> None:
        cross_validate(_SlowRidge(), X, y)
        _SlowRidge().fit(X, y)

    ours = partial(comparator.track_cv, _SlowRidge(), X, y)
    return Case(
        "`track_cv()`, a second a fit", ours, "`cross_validate` and a refit", by_hand, times_faster=1 / 1.15, rounds=2
    )


def _gate_cases(store: Store, experiment: str, pair: list[str]) -> Iterator[Case]:
    model = f"model-{experiment}"
    store.client.create_registered_model(model)
    for run in pair:
        store.client.create_model_version(model, f"runs:/{run}/model", run)
    store.client.set_registered_model_alias(model, "champion", "1")
    old, new = f"models:/{model}@champion", f"models:/{model}/2"

    def there_and_back() -> None:
        comparator.gate(old, new, promote=True, design="10x5")
        comparator.rollback(old)

    yield Case("`gate(promote=True)`, then `rollback()`", there_and_back, rounds=2)
    yield Case("`gate --promote`", [*CLI, "gate", old, new, "--promote", "--design", "10x5"], rounds=1)
    yield Case("`history()`, 7 moves", partial(comparator.history, old))
    yield Case("`history`", [*CLI, "history", old], rounds=1)
    yield Case("`rollback`", [*CLI, "rollback", old], rounds=1)
    yield Case(
        "`mlflow run -e gate`", project("gate", baseline=old, candidate=new, promote="true", design="10x5"), rounds=1
    )
    while len(comparator.history(old).steps) < 70:
        comparator.rollback(old)
        comparator.gate(old, new, promote=True, design="10x5")
    yield Case("`history()`, 71 moves", partial(comparator.history, old))


def fill_sweeps(uri: str) -> None:
    """The sweeps and the nested run, which SQLite and the server share."""
    store = Store(uri)
    for runs in (100, 1000):
        experiment = store.client.create_experiment(f"sweep of {runs}")
        for seed in range(runs):
            _log(store, experiment, data.scores(5, seed, seed / runs / 10), {})
    experiment = store.client.create_experiment("nested")
    parent = _log(store, experiment, data.scores(0, 0), {"mlflow.runName": "parent"})
    for fold in range(100):
        _log(store, experiment, data.scores(1, fold), {"mlflow.parentRunId": parent, "fold": str(fold)})


def sweep_cases(uri: str) -> Iterator[Case]:
    store = Store(uri)
    client = store.client

    def run_ids(name: str) -> list[str]:
        return [run.info.run_id for run in client.search_runs([client.get_experiment_by_name(name).experiment_id])]

    def loop(name: str) -> None:
        _fetch(client, run_ids(name), ("kappa",))

    *children, parent = run_ids("nested")
    each = lambda: [client.get_run(child) for child in children]  # noqa: E731
    yield Case(
        "`inspect()`, 100 child runs",
        partial(comparator.inspect, parent),
        "a loop of `get_run`",
        each,
        times_faster=2 if store.host.is_remote else None,
    )
    for runs in (100, 1000):
        name = f"sweep of {runs}"
        target = 3 if store.host.is_remote and runs == 1000 else None
        yield Case(
            f"`rank()`, {runs:,} runs",
            partial(comparator.rank, experiment=name),
            "a loop of `get_metric_history`",
            partial(loop, name),
            times_faster=target,
            rounds=2,
        )
        yield Case(f"`rank`, {runs:,} runs, logged", [*CLI, "rank", "--experiment", name], rounds=1)
    yield Case("`mlflow run -e rank`, 100 runs", project("rank", experiment="sweep of 100"), rounds=1)


def _fetch(client: MlflowClient, runs: list[str], keys: tuple[str, ...]) -> list[Any]:
    return [client.get_metric_history(run, key) for run in runs for key in keys]


def by_command(name: str, baseline: str, candidate: str, **options: str) -> Iterator[Case]:
    """One logged comparison, through the CLI and through `mlflow run`."""
    flags = [part for flag, value in options.items() for part in (f"--{flag}", value)]
    yield Case(name, [*CLI, "compare", baseline, candidate, *flags, "--log"], rounds=1)
    yield Case(
        "The same by `mlflow run`", project("compare", baseline=baseline, candidate=candidate, **options), rounds=1
    )


def project(entry_point: str, **parameters: str) -> list[object]:
    options = [part for name, value in parameters.items() for part in ("-P", f"{name}={value}")]
    return [sys.executable, "-m", "mlflow", "run", DOCS.parent, "-e", entry_point, "--env-manager", "local", *options]


def _log(store: Store, experiment: str, scores: pd.DataFrame, tags: dict[str, str]) -> str:
    run_id = str(store.client.create_run(experiment, tags=tags).info.run_id)
    store.log(run_id, metrics=[(key, x, fold) for key in ("kappa", "loss") for fold, x in enumerate(scores[key])])
    store.end_run(run_id, "FINISHED")
    return run_id


def _log_predictions(store: Store, experiment: str, table: pd.DataFrame) -> str:
    run_id = _log(store, experiment, data.scores(0, 0), {})
    comparator.log_predictions(table, run_id=run_id)
    return run_id


def _log_scores(store: Store, experiment: str, table: pd.DataFrame) -> None:
    comparator.log_scores(table, run_id=store.client.create_run(experiment).info.run_id)
