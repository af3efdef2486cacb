"""The tags and artifact paths that writers and readers share. Stored runs depend on them."""

from typing import Literal

# On a training run
FORMAT_TAG = "comparator.format"
FORMAT_VERSION = 2
METRICS_TAG = "comparator.metrics"
TASK_TAG = "comparator.task"
TRACKED_TAG = "comparator.tracked"
DESIGN_TAG = "comparator.design"
SAME_SPLITS_TAG = "comparator.same_splits"
LOSS_TAG = "comparator.loss"
FINGERPRINT_TAG = "comparator.fingerprint."
PREDICTIONS_TAG = "comparator.predictions"
PREDICTIONS_FILE = "predictions.parquet"
SCORES_FILE = "scores.parquet"
PARQUET_KEY = "comparator"
SLICE_PREFIX = "slice:"  # for a slice whose name is also that of a standard column
MODEL_FOLDER = "model"

# On a verdict run
OUTCOME_TAG = "comparator.outcome"
BASELINE_TAG = "comparator.baseline"
CANDIDATE_TAG = "comparator.candidate"
MODELS_JUDGED_TAG = "comparator.models"  # both sides in one tag, since a search filter has no OR
GATE_TAG = "comparator.gate"
PROMOTION_TAG = "comparator.promotion"
RESULT_TAG = "comparator.result"  # the path of the run's JSON document
SOURCE = "comparator"  # the source name of every run that we make
ENTRY_POINTS = ("compare", "gate", "rank")
JUNIT_FILE = "gate.xml"
LEADERBOARD_FILE = "leaderboard.json"
WORSENED_FILE = "worsened_rows.json"
REPORT_FILE = "report.html"
SUMMARY_FILE = "summary.md"
PLOTS_FOLDER = "plots"
PlotName = Literal[
    "decision",
    "folds",
    "permutation",
    "matrices",
    "kappa_change",
    "confusions",
    "curves",
    "residuals",
    "ranking",
    "examples",
    "seeds",
    "time",
    "data_sets",
]

# MLflow's own
SOURCE_TAG = "mlflow.source.name"
PARENT_TAG = "mlflow.parentRunId"
DESCRIPTION_TAG = "mlflow.note.content"
TABLES_TAG = "mlflow.loggedArtifacts"
MODELS_TAG = "mlflow.log-model.history"
RUN_NAME_TAG = "mlflow.runName"
RUN_TYPE_TAG = "mlflow.runType"
SCORERS_TAG = "mlflow.genaiEvaluate.scorersDigest"
EVALUATED_TAG = "mlflow.datasets"
ENTRY_POINT_TAG = "mlflow.project.entryPoint"


def version_tag(fact: str, alias: str | None = None) -> str:
    return f"comparator.{alias}.{fact}" if alias else f"comparator.{fact}"
