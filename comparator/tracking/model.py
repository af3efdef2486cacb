"""What is kept of the refitted model: its parameters, and a folder that MLflow can serve."""

import re
import sys
import warnings
from contextlib import suppress
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any

import mlflow.sklearn
import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import infer_signature

from comparator.secrecy import loggable_value

_ALWAYS = {
    "sklearn": "scikit-learn",
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "cloudpickle": "cloudpickle",
}
_EXAMPLE_ROWS = 20


def parameters_of(estimator: Any) -> dict[str, str]:
    """Plain settings by value, and nested estimators by class."""
    shown = {"estimator": type(estimator).__name__}
    for name, value in estimator.get_params().items():
        if not name.endswith(("random_state", "steps", "transformers", "n_jobs")):
            named = type(value).__name__ if hasattr(value, "get_params") else getattr(value, "__name__", value)
            key = "inner_estimator" if name == "estimator" else re.sub(r"[^\w.-]", "_", name)[-250:]
            shown[key] = loggable_value(name, str(named))[:500]
    return shown


def save_model(model: Any, X: Any, folder: Path) -> None:
    # Naming the requirements spares MLflow ten seconds of finding them, and saving the model as plain
    # artifacts works with servers of every version.
    mlflow.sklearn.save_model(
        model,
        folder,
        serialization_format="cloudpickle",
        pip_requirements=_requirements(model),
        signature=_signature(model, X),
        metadata=_columns(X),
    )


def _columns(X: Any) -> dict[str, list[str]] | None:
    """What scoring the model on a file needs to know, and a signature cannot always say."""
    if not (isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns)):
        return None
    return {"columns": list(X.columns), "categories": list(X.select_dtypes("category").columns)}


def _requirements(model: Any) -> list[str]:
    parts = [model, getattr(model, "best_estimator_", None), *model.get_params().values()]
    parts += [part for each in parts if hasattr(each, "get_params") and each is not model for part in _inner(each)]
    homes = (getattr(kind, "__module__", None) for part in parts for kind in (part, *type(part).__mro__))
    modules = {home.partition(".")[0] for home in homes if isinstance(home, str)}
    others = modules - {*_ALWAYS, *sys.stdlib_module_names, "__main__"}
    packages = {*_ALWAYS.values(), *(name for module in others for name in _installed().get(module, ()))}
    return [f"{name}=={version(name)}" for name in sorted(packages)]


def _inner(estimator: Any) -> list[Any]:
    return [] if isinstance(estimator, type) else list(estimator.get_params().values())


_installed = cache(packages_distributions)


def _signature(model: Any, X: Any) -> Any:
    """None where holding input to a signature would change it, as MLflow does to categories."""
    if isinstance(X, np.ndarray) and X.dtype.kind in "iufb":
        example: Any = X[:_EXAMPLE_ROWS]
    elif isinstance(X, pd.DataFrame) and not any(isinstance(kind, pd.CategoricalDtype) for kind in X.dtypes):
        # With an empty and a filled cell of each column that has them, so that it is known to be optional.
        empty = X.isna().to_numpy()
        example = X.iloc[np.unique([*range(min(len(X), _EXAMPLE_ROWS)), *empty.argmax(0), *empty.argmin(0)])]
    else:
        return None
    with suppress(MlflowException), warnings.catch_warnings(action="ignore"):
        return infer_signature(example, model.predict(example))
    return None
