"""The run that training logs to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import mlflow
from mlflow.entities import Run

from comparator.errors import InputError
from comparator.store import Store, quietly
from comparator.store.checks import check_store


def training_run(store: Store, run_id: str | None) -> Run:
    active = mlflow.active_run()
    run_id = run_id or (active.info.run_id if active else os.environ.get("MLFLOW_RUN_ID"))
    if not run_id:
        raise InputError("There is no active run. Call this inside `with mlflow.start_run():`, or give run_id.")
    with store.session():
        return store.client.get_run(run_id)


@contextmanager
def active_or_new_run(store: Store) -> Iterator[Run]:
    if mlflow.active_run():
        yield training_run(store, None)
        return
    with store.session():
        check_store(store.uri, may_be_new=True)
        mlflow.start_run()
    status = "FAILED"
    try:
        yield training_run(store, None)
        status = "FINISHED"
    finally:
        with quietly():
            mlflow.end_run(status)
