"""Cross-validate an example model into an MLflow run."""

from pathlib import Path
from typing import Any

import click
import cloudpickle
import mlflow
import pandas as pd
from mlflow.exceptions import MlflowException
from sklearn.base import clone
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

import comparator
from comparator.cli import main
from comparator.options import Options
from comparator.store import Store
from comparator.text import items
from comparator.tracking.run import active_or_new_run
from experiments import dataset, models
from experiments.task import likeliest_task

cloudpickle.register_pickle_by_value(models)
FILE = click.Path(path_type=Path)


@click.command()
@click.option("--model", type=click.Choice(models.NAMES), default="forest", show_default=True)
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True)
@click.option("--repeats", type=click.IntRange(1), default=1, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the training.")
@click.option("--split-seed", "--split_seed", type=click.IntRange(0), default=0, help="Seeds the splits.")
@click.option("--data", type=FILE, default=dataset.EXAMPLE, help="A table. [default: the NHANES example]")
@click.option("--target", default=dataset.EXAMPLE_TARGET, show_default=True)
@click.option("--task", help="ordinal, binary, classes or regression. [default: as the target suggests]")
@click.option("--positive", help="The positive one of two classes.")
@click.option("--labels", help="The grades from lowest to highest, with commas between.")
@click.option("--metric", help="Metrics to log, with commas between. [default: the task's]")
@click.option("--weight", help="The column of row weights. [default: sample_weight, if there is one]")
@click.option("--features", default="", help="Columns, with commas between. [default: all but id and target]")
@click.option("--test", type=FILE, help="A table to predict, for submission.csv.")
@click.option("--predictions", type=bool, default=True, help="Log predictions, with labels. [default: true]")
@click.option("--slices", default="", help="Features to log beside the predictions, with commas between.")
@click.option("--register", metavar="NAME", help="Register the model as a new version of this name.")
@click.option("--name", help="The run's name. [default: the model's]")
def train(model: str, folds: int, repeats: int, seed: int, split_seed: int, **given: Any) -> None:
    """Cross-validate an example model into an MLflow run."""
    features = [name for name in items(given["features"]) if name]
    data = dataset.load(given["data"], given["target"], features, given["test"], given["weight"])
    click.echo(
        f"{len(data.y):,} rows, {data.X.shape[1]} features; {data.dropped:,} rows with no target dropped", err=True
    )
    stated = {name: given[name] for name in ("task", "positive", "labels")}
    if given["target"] == dataset.EXAMPLE_TARGET and not any(stated.values()) and set(data.y) <= {0, 1, 2, 3}:
        stated["task"] = "ordinal"  # the example's own grades
    options = Options.of(stated | {"metrics": given["metric"]})
    task = likeliest_task(data, options)
    estimator = clone(models.MODELS[task][model])
    if isinstance(estimator, models.CutPoints) and data.y.dtype.kind not in "iuf":
        estimator.set_params(order=options.labels or tuple(data.y.cat.categories))
    splitter = RepeatedKFold if task == "regression" else RepeatedStratifiedKFold
    store = Store()
    with active_or_new_run(store) as run:
        run_id = run.info.run_id
        tracked = comparator.track_cv(
            estimator,
            data.X,
            data.y,
            cv=splitter(n_splits=folds, n_repeats=repeats, random_state=split_seed),
            task=options.task,
            positive=options.positive,
            labels=options.labels or None,
            metrics=given["metric"],
            sample_weight=data.weights,
            ids=data.ids,
            seed=seed,
            predictions=given["predictions"],
            slices=[name for name in items(given["slices"]) if name],
            show_progress=True,
        )
        store.log(
            run_id,
            parameters={
                "rows": str(len(data.y)),
                "rows_dropped": str(data.dropped),
                "columns": ",".join(data.X.columns)[:6000],
            },
            tags={"mlflow.runName": given["name"] or model},
        )
        if data.test is not None:
            submission = pd.DataFrame({"id": data.test_ids, given["target"]: tracked.model.predict(data.test)})
            mlflow.log_text(submission.map(_inert).rename(columns=_inert).to_csv(index=False), "submission.csv")
        if given["register"]:
            _register(given["register"], run_id, store)
    means = ", ".join(f"{name} {mean:.4f}" for name, mean in tracked.scores.drop(columns="fold").mean().items())
    click.echo(f"{model} ({task}): {means}, run {run_id}")


def _register(name: str, run_id: str, store: Store) -> None:
    with store.session(patient=True):
        try:
            store.registry.create_registered_model(name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        version = store.registry.create_model_version(name, f"runs:/{run_id}/model", run_id).version
    click.echo(f"Registered as models:/{name}/{version}")


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from running text as a formula."""
    formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) and not cell[1:].isalnum()
    return f"'{cell}" if formula or str(cell).startswith("=") else cell


if __name__ == "__main__":
    main(train)
