"""Runs that scored a model on one test set, with MLflow's own evaluators."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from comparator import names
from comparator.errors import InputError
from comparator.metrics.directions import is_cost, usual_direction
from comparator.metrics.names import is_metric
from comparator.options import Options
from comparator.sources.mlflow.artifacts import artifact_table
from comparator.sources.mlflow.run_state import logged_tables
from comparator.sources.tables.declared import Declared
from comparator.sources.tables.table import Table
from comparator.store.runs import Runs, name_of

if TYPE_CHECKING:
    from mlflow.entities import Run

_TABLE = "eval_results_table.json"
_SCORE, _COSTS = "/score", ("latency", "token_count")
_TASK_BY_METRIC = {"accuracy_score": "y_pred", "mean_squared_error": "y_score"}


def is_genai_evaluation(run: Run) -> bool:
    return run.data.tags.get(names.RUN_TYPE_TAG) == "genai_evaluate" or names.SCORERS_TAG in run.data.tags


def has_evaluation_table(run: Run) -> bool:
    return is_genai_evaluation(run) or bool(_table_paths(run))


def evaluation_table(run: Run, runs: Runs, options: Options) -> Table:
    if is_genai_evaluation(run):
        from comparator.sources.mlflow.traces import traces_table  # imports pandas

        return traces_table(run, runs)
    paths = _table_paths(run)
    any_key = next((key for key in run.data.metrics if key.endswith(("example_count", "/mean"))), None)
    if len(paths) > 1 or len(_models(run)) > 1 or (any_key and len(runs.history(run, any_key)) > 1):
        raise InputError(
            f"{name_of(run)} evaluated more than once, and MLflow appends each to one table. Give each evaluation "
            f"a run of its own, or score the models directly: {_data_command(run)}"
        )
    return _with_roles(artifact_table(run, paths[0], runs, options), run, options)


def refuse_aggregates(run: Run) -> None:
    if names.EVALUATED_TAG in run.data.tags:
        raise InputError(
            f"{name_of(run)} is an evaluation that kept only totals, and a comparison needs each row. "
            f"Score both models on the same file: {_data_command(run)}"
        )


def _table_paths(run: Run) -> list[str]:
    return [path for path in logged_tables(run) if path.endswith(_TABLE)]


def _models(run: Run) -> list[str]:
    return list(dict.fromkeys(each.model_id for each in getattr(run.inputs, "model_inputs", None) or ()))


def model_source(run: Run) -> str:
    """The model that the run evaluated."""
    return f"models:/{_models(run)[-1]}" if _models(run) else f"runs:/{run.info.run_id}/{names.MODEL_FOLDER}"


def _data_command(run: Run) -> str:
    return f"comparator compare {model_source(run)} OTHER_MODEL --data holdout.parquet --target COLUMN"


def _with_roles(table: Table, run: Run, options: Options) -> Table:
    """The features come first, then any target, the outputs, and each metric's columns."""
    import pandas as pd

    scores = {name.removesuffix(_SCORE).removesuffix("/v1"): name for name in table.columns if name.endswith(_SCORE)}
    scores |= {name: name for name in table.columns if name in _COSTS}
    *given, outputs = (n for n in table.columns if n not in scores.values() and not n.endswith("/justification"))
    rows = pd.util.hash_pandas_object(pd.DataFrame({n: table.columns[n].astype(str) for n in given}), index=False)
    ids = rows.astype(str) + "-" + rows.groupby(rows).cumcount().astype(str)  # equal rows are told apart in order
    wanted = (*options.all_slices, *(name for held in options.columns.values() for name in held), "id", "group")
    kept = {"id": ids} | {own: table.columns[own] for name in wanted if (own := table.spelt(name))}
    role = next((role for key, role in _TASK_BY_METRIC.items() if any(k.endswith(key) for k in run.data.metrics)), None)
    if role and not any(metric.name in scores and not is_metric(metric.name) for metric in options.metrics):
        predicted = {"y_true": table.columns[given[-1]], role: table.columns[outputs]}
        return replace(table, columns=kept | predicted, features={name: table.columns[name] for name in given[:-1]})
    quality = {name: usual_direction(name) for name in scores if not is_cost(name)}
    declared = Declared(quality, {name: False for name in scores if name not in quality})
    columns = kept | {name: table.columns[own] for name, own in scores.items()}
    return replace(
        table, columns=columns, metadata=declared.as_metadata(), features={name: table.columns[name] for name in given}
    )
