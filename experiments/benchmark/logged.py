"""Results in the ambient store, in shapes other than fold scores. Each writer returns its two sources."""

import io
from contextlib import redirect_stdout
from typing import Any

import mlflow
import pandas as pd

import comparator
from experiments.benchmark import data
from experiments.benchmark.saved import Sources


def per_example_scores(count: int) -> Sources:
    def log(seed: int) -> str:
        with mlflow.start_run() as run:
            comparator.log_scores(data.answers(count, seed))
        return str(run.info.run_id)

    return log(0), log(1)


def parents_of_seeds(rows: int) -> Sources:
    def log(recipe: int) -> str:
        with mlflow.start_run() as parent:
            for seed, own in data.seeds(rows, recipe).groupby("seed"):
                with mlflow.start_run(nested=True):
                    mlflow.log_param("seed", seed)
                    comparator.log_predictions(own.drop(columns="seed"))
        return str(parent.info.run_id)

    return log(0), log(1)


def models_of_one_run(folds: int) -> Sources:
    """Two logged models, each with the fold scores that are linked to it."""

    def log(seed: int) -> str:
        model_id = mlflow.create_external_model(f"model_{seed}").model_id
        for fold, kappa in enumerate(data.scores(folds, seed)["kappa"]):
            mlflow.log_metric("fold_kappa", kappa, step=fold, model_id=model_id)
        return f"models:/{model_id}"

    with mlflow.start_run() as run:
        mlflow.log_params({"n_splits": 5, "n_repeats": folds // 5})
        sources = log(0), log(1)
        for source in sources:
            output = mlflow.entities.LoggedModelOutput(source.removeprefix("models:/"), 0)
            mlflow.MlflowClient().log_outputs(run.info.run_id, [output])
    return sources


def evaluated_models(rows: int) -> Sources:
    """Runs of `mlflow.models.evaluate`, with a metric for each row."""

    def errors(predictions: "pd.Series[Any]", targets: "pd.Series[Any]") -> Any:
        return mlflow.metrics.MetricValue(scores=list((predictions - targets).abs()))

    def log(seed: int) -> str:
        metric = mlflow.metrics.make_metric(eval_fn=errors, greater_is_better=False, name="error")
        table = data.amounts(rows, seed).drop(columns="fold").astype({"id": str})
        with mlflow.start_run() as run, redirect_stdout(io.StringIO()):
            mlflow.models.evaluate(data=table, targets="y_true", predictions="y_pred", extra_metrics=[metric])
        return str(run.info.run_id)

    return log(0), log(1)
