"""Is the candidate really better than the baseline? Statistical verdicts for MLflow runs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from comparator.errors import InputError as InputError
from comparator.errors import StoreError as StoreError

if TYPE_CHECKING:
    from comparator.api.aliases import history as history
    from comparator.api.aliases import rollback as rollback
    from comparator.api.comparing import compare as compare
    from comparator.api.comparing import inspect as inspect
    from comparator.api.gating import gate as gate
    from comparator.api.ranking import rank as rank
    from comparator.api.stored import load_verdict as load_verdict
    from comparator.api.stored import log_verdict as log_verdict
    from comparator.metrics.own import OwnMetric as OwnMetric
    from comparator.results.verdict import Verdict as Verdict
    from comparator.tracking.cross_validation import track_cv as track_cv
    from comparator.tracking.folds import log_folds as log_folds
    from comparator.tracking.predictions import log_predictions as log_predictions
    from comparator.tracking.scores import log_scores as log_scores

_HOMES = {
    "compare": "api.comparing",
    "inspect": "api.comparing",
    "gate": "api.gating",
    "rank": "api.ranking",
    "history": "api.aliases",
    "rollback": "api.aliases",
    "load_verdict": "api.stored",
    "log_verdict": "api.stored",
    "log_folds": "tracking.folds",
    "log_predictions": "tracking.predictions",
    "log_scores": "tracking.scores",
    "track_cv": "tracking.cross_validation",
    "OwnMetric": "metrics.own",
    "Verdict": "results.verdict",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `comparator --help` loads nothing heavy."""
    if name not in _HOMES:
        raise AttributeError(f"module 'comparator' has no attribute '{name}'")
    return getattr(import_module(f"comparator.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return ["InputError", "StoreError", *_HOMES]
