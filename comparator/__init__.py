"""Is the candidate really better than the baseline? Statistical verdicts for MLflow runs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from comparator.errors import InputError, StoreError

if TYPE_CHECKING:
    from comparator.api import compare, inspect, load_verdict, log_verdict
    from comparator.core.own_metric import OwnMetric
    from comparator.results import Verdict
    from comparator.tracking.cross_validation import track_cv
    from comparator.tracking.helpers import log_folds, log_predictions

__all__ = [
    "InputError",
    "OwnMetric",
    "StoreError",
    "Verdict",
    "compare",
    "inspect",
    "load_verdict",
    "log_folds",
    "log_predictions",
    "log_verdict",
    "track_cv",
]
_HOMES = {
    "OwnMetric": "core.own_metric",
    "Verdict": "results",
    "log_predictions": "tracking.helpers",
    "log_folds": "tracking.helpers",
    "track_cv": "tracking.cross_validation",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `comparator --help` loads nothing heavy."""
    if name not in __all__:
        raise AttributeError(f"module 'comparator' has no attribute '{name}'")
    return getattr(import_module(f"comparator.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
