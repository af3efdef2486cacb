"""Cross-validate a scikit-learn estimator into an MLflow run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import is_classifier
from sklearn.model_selection import StratifiedGroupKFold, check_cv

from comparator import names
from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.scale import Scale
from comparator.metrics import kappa
from comparator.metrics.catalogue import LOSSES, METRICS
from comparator.metrics.names import stem
from comparator.metrics.rows import Rows
from comparator.progress import progress
from comparator.report.canvas import to_png
from comparator.report.matrices import kappa_matrices
from comparator.sources.tables import columns
from comparator.store import Store
from comparator.text import items, listing, without_credentials
from comparator.tracking.fitting import fit, fit_and_predict
from comparator.tracking.helpers import log_folds, log_predictions
from comparator.tracking.out_of_fold import columns_beside, out_of_fold
from comparator.tracking.run import active_or_new_run
from comparator.tracking.splits import as_splits


@dataclass(frozen=True)
class TrackedRun:
    run_id: str
    scores: pd.DataFrame  # fold, kappa, loss
    model: Any  # refitted on every row


def track_cv(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    groups: Any = None,
    ids: Any = None,
    labels: Sequence[object] | None = None,
    loss: str = "mse",
    seed: int | None = None,
    predictions: bool = True,
    slices: Sequence[str] | Mapping[str, Any] = (),
    n_jobs: int | None = None,
    show_progress: bool = False,
) -> TrackedRun:
    """Cross-validate, and log all that a comparison needs to the active run, or else to a new one.

    Each fold trains with its own seed, derived from `seed` (by default the estimator's `random_state`).
    A regressor's predictions are cut at the midpoints between labels. The out-of-fold predictions are
    logged too, with their labels, unless `predictions` is false; `slices` are columns of `X`, or values
    by name, to log beside them.
    """
    loss = _check_loss(loss, estimator)
    target = columns.as_series(y, "y")
    column = columns.labels(target, "y")
    labels = tuple(labels) if labels is not None else columns.stated_order(target)
    scale = Scale.stated(labels) if labels else Scale.spanning(column.classes or ())
    truth = scale.encode(column, "y")
    if not scale.ordered and len(scale.labels) > 2:
        raise InputError(f"The order of {listing(scale.labels)} is unknown. Give labels=[lowest, ..., highest].")
    if (rows := X.shape[0] if hasattr(X, "shape") else len(X)) != len(truth):
        raise InputError(f"X has {rows:,} rows and y has {len(truth):,}. Give one target a row.")
    slices = slices if isinstance(slices, Mapping) else items(slices)
    beside = columns_beside(X, len(truth), ids, groups, slices)
    splitter, splits = _split(cv, X, truth, groups)
    seed = _run_seed(estimator, seed)
    last, *seeds = np.random.SeedSequence(seed).generate_state(len(splits) + 1).tolist()
    y_fit = np.asarray(target) if is_classifier(estimator) else scale.grades[truth]

    store = Store()
    with active_or_new_run(store) as run:
        jobs = (delayed(fit_and_predict)(estimator, X, y_fit, *job, scale) for job in zip(splits, seeds, strict=True))
        done = Parallel(n_jobs=n_jobs, return_as="generator")(jobs)
        folds = [
            Rows.of(scale, truth=truth[test], target=scale.grades[truth[test]], **forms)
            for forms, (_, test) in zip(progress(done, "Folds", len(splits), always=show_progress), splits, strict=True)
        ]
        scores = {
            key: [METRICS[name].value(fold) for fold in folds] for key, name in (("kappa", "kappa"), ("loss", loss))
        }
        # A metric that is undefined in one fold can still be judged from the pooled predictions.
        if defined := {key: values for key, values in scores.items() if np.isfinite(values).all() or not predictions}:
            log_folds(defined, splits=splits, y=target, ids=ids, loss=loss)
        if predictions:
            table = out_of_fold(folds, splits, beside)
            log_predictions(table, labels=scale.labels, slices=list(slices), loss=loss)
        model = fit(estimator, X, y_fit, last)
        parameters = _parameters(estimator) | {"cv": splitter, "seed": str(seed)}
        with store.session(patient=True), TemporaryDirectory() as folder:
            # `mlflow run` has logged its own parameters, and none may be logged twice.
            store.log(run.info.run_id, parameters={k: v for k, v in parameters.items() if k not in run.data.params})
            _save_artifacts(Path(folder), model, folds, scale)
            store.artifacts(run).log_artifacts(folder)
    return TrackedRun(run.info.run_id, pd.DataFrame({"fold": range(len(folds)), **scores}), model)


def _check_loss(loss: str, estimator: Any) -> str:
    name = stem(str(loss))
    if name not in LOSSES:
        raise InputError(f"There is no loss '{loss}'. Use one of: {listing(LOSSES)}.")
    if METRICS[name].needs == "probabilities" and not hasattr(estimator, "predict_proba"):
        raise InputError(f"{name} needs probabilities, and the estimator has no predict_proba. Use loss='mse'.")
    return name


def _split(cv: Any, X: Any, truth: Array, groups: Any) -> tuple[str, list[tuple[Array, Array]]]:
    cv = 5 if cv is None else int(cv) if isinstance(cv, np.integer) else cv
    try:
        # Stratified for regressors too, so that every kind of model gets the same folds.
        grouped = groups is not None and isinstance(cv, int)
        splitter = StratifiedGroupKFold(cv) if grouped else check_cv(cv, truth, classifier=True)
        splits = list(splitter.split(X, truth, *([] if groups is None else [groups])))
    except ValueError as error:
        raise InputError(f"The rows cannot be split: {error} Change cv.") from None
    if len(splits) < 2:
        raise InputError("cv gives fewer than two folds. Give two or more.")
    described = isinstance(cv, int) or hasattr(cv, "get_n_splits")
    return " ".join(repr(splitter).split())[:500] if described else "given splits", as_splits(splits, len(truth))


def _run_seed(estimator: Any, seed: int | None) -> int:
    own = (value for name, value in estimator.get_params().items() if name.endswith("random_state"))
    return next((int(value) for value in (seed, *own) if isinstance(value, int | np.integer)), 0) % 2**32


def _parameters(estimator: Any) -> dict[str, str]:
    """Plain settings by value, and nested estimators by class."""
    shown = {"estimator": type(estimator).__name__}
    for name, value in estimator.get_params().items():
        if not name.endswith(("random_state", "steps", "transformers", "n_jobs")):
            named = type(value).__name__ if hasattr(value, "get_params") else getattr(value, "__name__", value)
            shown[re.sub(r"[^\w.-]", "_", name)[-250:]] = without_credentials(str(named))[:500]
    return shown


def _save_artifacts(folder: Path, model: Any, folds: list[Rows], scale: Scale) -> None:
    # Naming the requirements spares MLflow ten seconds of finding them, and saving the model as plain
    # artifacts works with servers of every version.
    requirements = [f"{name}=={version(name)}" for name in ("scikit-learn", "numpy", "pandas", "cloudpickle")]
    mlflow.sklearn.save_model(
        model, folder / names.MODEL_FOLDER, serialization_format="cloudpickle", pip_requirements=requirements
    )
    table = np.sum([kappa.observed(fold.truth, fold.label, len(scale.labels)) for fold in folds], axis=0)
    (folder / names.PLOTS_FOLDER).mkdir()
    (folder / names.PLOTS_FOLDER / "kappa_matrices.png").write_bytes(to_png(kappa_matrices(table, scale.labels)))
