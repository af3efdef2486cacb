"""What many tests share."""

import os
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from scipy.signal import lfilter

ROOT = Path(__file__).parent.parent
V12 = {"kappa": [0.8765, 0.8711, 0.8476, 0.8471, 0.9164], "loss": [4.4126, 4.0255, 5.0050, 4.4838, 3.9395]}
V13 = {"kappa": [0.9028, 0.8792, 0.8715, 0.8756, 0.9123], "loss": [3.8182, 3.9054, 4.0769, 4.3103, 3.7365]}
FAR_BETTER = {"kappa": [0.9565, 0.9581, 0.9306, 0.9251, 0.9954], "loss": [3.41, 3.05, 4.02, 3.44, 2.95]}


def table(scores=None, **columns):
    frame = pd.DataFrame(scores or columns)
    return frame.assign(fold=range(len(frame)))


def predictions(rows=600, errors=(0.8, 0.6), folds=5, seed=0):
    """Out-of-fold grades from 0 to 3, one table for each size of error."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 4, rows)
    shared = pd.DataFrame({"id": np.arange(rows), "fold": np.arange(rows) % folds, "y_true": truth})
    scores = [truth + rng.normal(0, error, rows) for error in errors]
    tables = [shared.assign(y_pred=score.round().clip(0, 3).astype(int), y_score=score) for score in scores]
    return [each if folds > 1 else each.drop(columns="fold") for each in tables]


def codes(verdict):
    return {finding.code for finding in verdict.findings}


def scores_of(verdict, side="candidate"):
    return {name: list(getattr(m.over_folds, f"{side}_scores")) for name, m in verdict.metrics.items()}


RECORDED = {"comparator.design": "1x5", "comparator.fingerprint.target": "a", "comparator.fingerprint.splits": "b"}


def better_by(gain):
    """V12's kappa plus a gain, with a little noise of its own."""
    noise = np.random.default_rng(round(1000 + gain * 1000)).normal(0, 0.001, 5)
    return {"kappa": list(np.array(V12["kappa"]) - 0.4 + gain + noise)}


class Lab:
    """An experiment in a real store, written to with MLflow's own client."""

    def __init__(self, uri, artifacts=None):
        self.uri, self.client = uri, MlflowClient(uri)
        self.name = f"lab-{time.time_ns()}"
        self.experiment = self.client.create_experiment(self.name, artifacts)
        self._clock = count(1_700_000_000_000)

    def run(self, scores=None, *, name=None, points=(), params=None, tags=None, parent=None, status="FINISHED"):
        """`scores` are logged with step=fold; `points` are (key, value, step), in the order of arrival."""
        tags = {**(tags or {}), **({"mlflow.parentRunId": parent} if parent else {})}
        run_id = self.client.create_run(self.experiment, tags=tags, run_name=name).info.run_id
        stepped = [(key, v, step) for key, values in (scores or {}).items() for step, v in enumerate(values)]
        self.client.log_batch(
            run_id,
            [Metric(key, value, next(self._clock), step) for key, value, step in (*stepped, *points)],
            [Param(key, str(value)) for key, value in (params or {}).items()],
        )
        self.client.update_run(run_id, status)
        return run_id

    def register(self, *runs, champion=None):
        """A model named after the lab, with a version for each run."""
        self.client.create_registered_model(self.name)
        for run in runs:
            self.client.create_model_version(self.name, f"runs:/{run}/model", run)
        if champion:
            self.client.set_registered_model_alias(self.name, "champion", str(champion))
        return f"models:/{self.name}"

    def champion(self):
        version = self.client.get_registered_model(self.name).aliases.get("champion")
        return version and int(version)

    def runs(self):
        return self.client.search_runs([self.experiment])

    def verdicts(self):
        return [run for run in self.runs() if "comparator.outcome" in run.data.tags]


def shell(*command, cwd=None, **environment):
    """Run a program from this Python's environment."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env={**os.environ, "PATH": path, **environment},
        capture_output=True,
        text=True,
        timeout=900,
    )


def mlflow_run(entry_point, lab, project=ROOT, manager=("--env-manager", "local"), **parameters):
    options = [part for name, value in parameters.items() for part in ("-P", f"{name}={value}")]
    return shell(
        "mlflow", "run", project, "-e", entry_point, *manager, "--experiment-id", lab.experiment, *options,
        MLFLOW_TRACKING_URI=lab.uri,
    )  # fmt: skip


def classified(classes=2, skills=(0.8, 2.0), rows=600, folds=5, seed=0):
    """Out-of-fold labels and probabilities for classes with no order, one table for each skill."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(classes, rows, p=np.arange(classes + 1, 1, -1) / sum(range(2, classes + 2)))
    shared = pd.DataFrame({"id": np.arange(rows), "fold": np.arange(rows) % folds, "y_true": truth})
    tables = []
    for skill in skills:
        odds = np.exp(skill * (skill * np.eye(classes)[truth] + rng.normal(size=(rows, classes))))
        chances = odds / odds.sum(1, keepdims=True)
        tables.append(shared.assign(y_pred=chances.argmax(1), **{f"proba_{k}": chances[:, k] for k in range(classes)}))
    return tables


def amounts(errors=(8.0, 3.0), rows=600, folds=5, seed=0):
    """Out-of-fold predictions of a positive number, one table for each size of error."""
    rng = np.random.default_rng(seed)
    truth = 20 + rng.gamma(4, 8, rows)
    shared = pd.DataFrame({"id": np.arange(rows), "fold": np.arange(rows) % folds, "y_true": truth})
    return [shared.assign(y_pred=truth + rng.normal(0, error, rows)) for error in errors]


def with_names(side, names):
    """Class k becomes names[k]."""
    names = np.array(names)
    renamed = side.rename(columns={f"proba_{k}": f"proba_{name}" for k, name in enumerate(names)})
    return renamed.assign(**{column: names[side[column]] for column in ("y_true", "y_pred") if column in side})


def forecasts(days=100, errors=(3.0, 3.0), persistence=0.0, series=1, seed=0):
    """Daily forecasts, one table for each size of error. Most of an error is shared by all series, and persists."""
    rng = np.random.default_rng(seed)
    shared = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=days).repeat(series)})
    shared = shared.assign(store=[f"s{n}" for n in range(series)] * days) if series > 1 else shared
    truth, tables = rng.normal(100, 10, days * series), []
    for error in errors:
        shock = lfilter([(1 - persistence**2) ** 0.5], [1, -persistence], rng.normal(size=days + 50))[50:]
        tables.append(
            shared.assign(y_true=truth, y_pred=truth + error * (shock.repeat(series) + rng.normal(0, 0.2, len(truth))))
        )
    return tables
