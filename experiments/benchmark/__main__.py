"""Run the benchmark, and write its figures into docs/performance.md."""

import os
import platform
import sys
from collections.abc import Iterable
from contextlib import chdir
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from mlflow import MlflowClient

from experiments.benchmark import calls, commands, evaluations, kinds, sources
from experiments.benchmark.timing import Case, run
from experiments.docs import DOCS, fill, markdown_table
from experiments.server import mlflow_server

PAGE = DOCS / "performance.md"
PARTS = ("statistics", "kinds", "files", "kinds-by-command", "sources", "sqlite", "http", "traces")


def report(part: str, *cases: Iterable[Case]) -> None:
    rows = []
    for case in (case for group in cases for case in group):
        rows.append(run(case))
        click.echo(f"{part}: {' | '.join(rows[-1])}")
    fill(PAGE, part, markdown_table(["Work", "Time", "Peak MB", "Peer", "Times faster", "Target"], rows))


def use_a_new_store(place: Path) -> None:
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{place}.db"
    os.environ["MLFLOW_EXPERIMENT_ID"] = MlflowClient().create_experiment(place.name, place.as_uri())


@click.command()
@click.option("--part", "parts", multiple=True, type=click.Choice(PARTS), default=PARTS)
def main(parts: tuple[str, ...]) -> None:
    """Time every feature beside its peer. Parts that are not run keep their published figures."""
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    versions = ", ".join(f"{name} {version(name)}" for name in ("mlflow", "numpy", "scipy", "pandas"))
    machine = f"{os.cpu_count()} cores ({platform.machine()}, {platform.system()})"
    fill(PAGE, "machine", f"{machine}, Python {platform.python_version()}, {versions}.")
    with TemporaryDirectory() as folder, chdir(folder):
        if "statistics" in parts:
            report("statistics", calls.cases())
        if "kinds" in parts:
            report("kinds", kinds.python_cases())
        if "kinds-by-command" in parts:
            use_a_new_store(Path(folder, "kinds"))
            report("kinds-by-command", kinds.command_cases())
        if "sources" in parts:
            use_a_new_store(Path(folder, "sources"))
            report("sources", sources.cases())
        if "files" in parts:
            report("files", commands.file_cases())
        if "traces" in parts:
            traced = f"sqlite:///{folder}/traces.db"
            pairs = evaluations.fill(traced)
            with mlflow_server(Path(folder), traced) as server:
                over_http = (
                    replace(case, name=f"{case.name}, over HTTP") for case in evaluations.cases(server, *pairs, 2)
                )
                report("traces", evaluations.cases(traced, *pairs, 5), over_http)
        if {"sqlite", "http"}.isdisjoint(parts):
            return
        database = f"sqlite:///{folder}/mlflow.db"
        MlflowClient(database).search_experiments()
        commands.fill_sweeps(database)
        if "sqlite" in parts:
            report("sqlite", commands.store_cases(database), commands.sweep_cases(database))
        if "http" in parts:
            with mlflow_server(Path(folder), database) as server:
                report("http", commands.store_cases(server), commands.sweep_cases(server))


main()
