"""The tags and artifact paths that writers and readers share. Stored runs depend on them."""

# On a training run
FORMAT_TAG = "comparator.format"
FORMAT_VERSION = 1
METRICS_TAG = "comparator.metrics"
DESIGN_TAG = "comparator.design"
LOSS_TAG = "comparator.loss"
FINGERPRINT_TAG = "comparator.fingerprint."
PREDICTIONS_TAG = "comparator.predictions"
PREDICTIONS_FILE = "predictions.parquet"
PARQUET_KEY = "comparator"
MODEL_FOLDER = "model"

# On a verdict run
OUTCOME_TAG = "comparator.outcome"
BASELINE_TAG = "comparator.baseline"
CANDIDATE_TAG = "comparator.candidate"
VERDICT_FILE = "verdict.json"
REPORT_FILE = "report.html"
SUMMARY_FILE = "summary.md"
PLOTS_FOLDER = "plots"

# MLflow's own
PARENT_TAG = "mlflow.parentRunId"
DESCRIPTION_TAG = "mlflow.note.content"
RUN_NAME_TAG = "mlflow.runName"
ENTRY_POINT_TAG = "mlflow.project.entryPoint"
