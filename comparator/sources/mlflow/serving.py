"""Run each model in a process of its own, so that it has its own code and, if asked, its own environment."""

from __future__ import annotations

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import pandas as pd

from comparator.errors import InputError
from comparator.options import Options
from comparator.progress import progress
from comparator.sources.tables.features import FeatureFile

_WORKER = Path(__file__).resolve().with_name("worker.py")


@dataclass(frozen=True)
class Served:
    outputs: pd.DataFrame
    by_position: list[str]  # the columns that it was given, if it names none
    columns: list[str]


def serve(
    models: Sequence[tuple[str, Path]], file: FeatureFile, not_features: list[str], options: Options
) -> list[Served]:
    """`models` are names and folders. They run side by side."""
    with TemporaryDirectory() as scratch, ExitStack() as running:
        data = str(file.for_pandas(Path(scratch)).resolve())
        shared = {"data": data, "not_features": not_features, "stray_cells": file.stray_cells()}
        environments = [_environment(name, folder, options) for name, folder in models]
        started = []
        for number, (name, folder) in enumerate(models):
            place = Path(scratch, str(number))
            place.mkdir()
            job = {"model": str(folder), "outputs": str(place / "outputs"), "report": str(place / "report"), **shared}
            (place / "job").write_text(json.dumps(job))
            log = running.enter_context((place / "log").open("w"))
            started.append((name, running.enter_context(_process(place / "job", environments[number], log)), place))
        deadline = time.monotonic() + options.timeout
        each = progress(started, "Scoring", len(started))
        return [
            _result(f"{name} cannot score {file.name}", process, place, deadline, options)
            for name, process, place in each
        ]


def _environment(name: str, folder: Path, options: Options) -> Any:
    if options.env_manager == "local":
        return None
    from mlflow.models.flavor_backend_registry import get_flavor_backend

    try:
        backend = get_flavor_backend(str(folder), env_manager=options.env_manager)
        return backend.prepare_env(str(folder), capture_output=True)
    except Exception as error:
        raise InputError(
            f"{options.env_manager} cannot build the environment of {name}: {' '.join(str(error).split())[-600:]} "
            "Check that it is installed, and the model's requirements."
        ) from None


@contextmanager
def _process(job: Path, environment: Any, log: IO[str]) -> Iterator[subprocess.Popen[Any]]:
    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
    if environment is None:
        process = subprocess.Popen([sys.executable, _WORKER, job], start_new_session=True, **streams)
    else:
        command = shlex.join(["python", str(_WORKER), str(job)])
        own_group = getattr(os, "setsid", None)
        process = environment.execute(command, synchronous=False, preexec_fn=own_group, **streams)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, PermissionError, AttributeError):  # Windows has no process groups
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def _result(failure: str, process: subprocess.Popen[Any], place: Path, deadline: float, options: Options) -> Served:
    try:
        status = process.wait(max(deadline - time.monotonic(), 0.01))
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{failure}: it had not finished after {options.timeout:g} seconds. Check that it does not hang, "
            "or allow it longer with --timeout."
        ) from None
    if not (place / "report").exists():
        last_words = " ".join((place / "log").read_text(errors="replace").split())[-300:]
        raise InputError(
            f"{failure}: its process crashed with status {status}. {last_words} Check its code and its memory."
        )
    report = json.loads((place / "report").read_text())
    if "refusal" in report:
        raise InputError(f"{failure}: it {report['refusal']}.")
    if report.get("may_lack_packages"):
        own_environment = ", or give --env-manager uv" if options.env_manager == "local" else ""
        raise InputError(f"{failure}: {report['error']}. Check that its requirements are installed{own_environment}.")
    if "error" in report:
        raise InputError(
            f"{failure}: {report['error']}. Check the columns. Parquet keeps types, such as categories, that CSV loses."
        )
    return Served(pd.read_parquet(place / "outputs"), report["by_position"], report["columns"])
