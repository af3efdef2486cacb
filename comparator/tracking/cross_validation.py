"""Cross-validate a scikit-learn estimator into an MLflow run."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from mlflow.entities import Run
from mlflow.utils.autologging_utils import disable_autologging
from sklearn.utils import indexable
from sklearn.utils.parallel import Parallel, delayed  # unlike joblib's own, they pass on scikit-learn's settings

from comparator import names
from comparator.errors import InputError
from comparator.evidence.forms import Forms
from comparator.evidence.scale import Scale
from comparator.evidence.scored import weighting_of
from comparator.metrics.catalogue import KAPPA
from comparator.metrics.metric import confusion_counts
from comparator.metrics.rows import Rows
from comparator.options import Options
from comparator.progress import progress
from comparator.sources.records import task_record, tracked_tag
from comparator.store import Store
from comparator.tracking import out_of_fold
from comparator.tracking.artifact import as_parquet, check_no_predictions, log_parquet
from comparator.tracking.fitting import fit, fit_and_predict, fit_parameters, is_routing, row_count
from comparator.tracking.folds import check_keys_are_new, log_folds
from comparator.tracking.model import parameters_of, save_model
from comparator.tracking.run import active_or_new_run
from comparator.tracking.scorers import Scorers
from comparator.tracking.splits import Splits, split_rows
from comparator.tracking.target import Target


@dataclass(frozen=True)
class TrackedRun:
    run_id: str
    scores: pd.DataFrame  # the fold, and a column a metric
    model: Any  # refitted on every row


def track_cv(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    task: str | None = None,
    metrics: Any = None,
    positive: object = None,
    labels: Sequence[object] | None = None,
    loss: str | None = None,
    groups: Any = None,
    ids: Any = None,
    sample_weight: Any = None,
    time: Any = None,
    params: Mapping[str, Any] | None = None,
    seed: int | None = None,
    predictions: bool = True,
    slices: Sequence[str] | Mapping[str, Any] = (),
    n_jobs: int | None = None,
    show_progress: bool = False,
) -> TrackedRun:
    """Cross-validate, and log all that a comparison needs to the active run, or else to a new one.

    `metrics` and `params` are `cross_validate`'s `scoring` and `params`. `sample_weight` weighs every
    score, and the fit too if the estimator takes it. Each fold trains with its own seed, derived from
    `seed`. The out-of-fold predictions are logged, with their labels, unless `predictions` is false;
    `slices` are columns of `X`, or values by name, to log beside them. `time` is each row's date, or the column
    of `X` that holds it; a number of folds then trains on the past and tests on what follows.
    """
    scorers = Scorers.of(metrics, loss)
    stated = Options.of({"task": task, "positive": positive})
    order = () if labels is None else Scale.stated(labels).labels
    target = Target.of(y, estimator, replace(stated, labels=order, metrics=scorers.named))
    if row_count(X) != len(target):
        raise InputError(f"X has {row_count(X) or 0:,} rows and y has {len(target):,}. Give one target a row.")
    if groups is None and params and is_routing():
        groups = params.get("groups")
    sliced = out_of_fold.slice_columns(X, slices)
    if isinstance(time, str):
        if time not in getattr(X, "columns", ()):
            raise InputError(f"X has no column '{time}'. Give time= a column of X, or one date a row.")
        time = X[time]
    beside = out_of_fold.columns_beside(len(target), ids, groups, sample_weight, time, sliced)
    weight = None if sample_weight is None else beside["sample_weight"].to_numpy()

    expected, _ = target.task_of(target.perfect())
    scorers.check(expected, weighted=weight is not None)
    (X,) = indexable(X)
    times = None if time is None else beside["time"].to_numpy()
    splitter, splits = split_rows(
        cv, X, target.to_split(expected), groups, times, stratify=expected.kind != "regression"
    )
    one_row = out_of_fold.in_time(out_of_fold.expected_of(estimator, target, expected), beside, splits)
    planned = scorers.from_predictions(Forms(one_row, "y", expected))
    y_fit, params = target.to_fit(expected), fit_parameters(estimator, params or {}, groups, weight)
    seed = _run_seed(estimator, seed)
    refit_seed, *fold_seeds = np.random.SeedSequence(seed).generate_state(len(splits) + 1).tolist()
    parameters = parameters_of(estimator) | {"cv": splitter, "seed": str(seed)}
    parameters |= {"fit_parameters": ",".join(params) or "none"} if params or weight is not None else {}

    store = Store()
    with active_or_new_run(store) as run, disable_autologging():  # or every fold would be logged as the model
        check_keys_are_new(run, [*(metric.name for metric in planned), *scorers.others])
        check_no_predictions(run)
        jobs = (
            delayed(fit_and_predict)(estimator, X, y_fit, split, fold_seed, params, scorers.others)
            for split, fold_seed in zip(splits, fold_seeds, strict=True)
        )
        done = Parallel(n_jobs=n_jobs, return_as="generator")(jobs)
        folds = list(progress(done, "Folds", len(splits), always=show_progress))

        read = out_of_fold.in_time(out_of_fold.gather(folds, splits, target), beside, splits)
        found, claim = target.task_of(read)
        read = out_of_fold.completed(read, folds, found, target.own_scale(found), scorers.judge_outputs_as_numbers)
        forms = Forms(read, "the estimator", found)
        computed = scorers.from_predictions(forms)
        rows = forms.rows(computed, None if weight is None else weight[read.position])
        scores = {metric.name: [metric.value(fold) for fold in _by_fold(rows, splits)] for metric in computed}
        scores |= scorers.by_fold([fold.scores for fold in folds])
        scores = {metric.name: scores[metric.name] for metric in scorers.chosen} | scores

        tags = {names.TASK_TAG: json.dumps(task_record(claim))}
        tags[names.TRACKED_TAG] = tracked_tag(scorers.chosen, scorers.definitions, weighting_of(weight))
        with store.session(patient=True):
            # `mlflow run` has logged its own parameters, and none may be logged twice.
            new = {name: value for name, value in parameters.items() if name not in run.data.params}
            store.log(run.info.run_id, parameters=new, tags=tags)
        # A metric that is undefined in one fold can still be judged from the pooled predictions.
        defined = {key: values for key, values in scores.items() if np.isfinite(values).all()}
        if defined or not predictions:
            row_ids = None if ids is None else out_of_fold.row_ids(beside)
            log_folds(defined or scores, splits=splits, y=target.given, ids=row_ids, loss=scorers.loss_of(forms))
        if predictions:
            table = dict(out_of_fold.as_table(read, splits, beside).items())
            log_parquet(as_parquet(table, list(sliced), read.scale, claim, read.score_kind), {}, run, store)
        model = fit(estimator, X, y_fit, refit_seed, params)
        _log_artifacts(model, X, rows, run, store)
    scores |= {key: np.negative(scores[key]).tolist() for key in scorers.negated & scores.keys()}
    return TrackedRun(run.info.run_id, pd.DataFrame({"fold": range(len(folds)), **scores}), model)


def _by_fold(rows: Rows, splits: Splits) -> list[Rows]:
    ends = accumulate((len(test) for _, test in splits), initial=0)
    return [rows.take(slice(start, end)) for start, end in pairwise(ends)]


def _run_seed(estimator: Any, seed: int | None) -> int:
    if not isinstance(seed, int | np.integer | None):
        raise InputError(f"The seed is {seed!r}. Give a whole number, as an int.")
    own = (value for name, value in estimator.get_params().items() if name.endswith("random_state"))
    return next((int(value) for value in (seed, *own) if isinstance(value, int | np.integer)), 0) % 2**32


def _log_artifacts(model: Any, X: Any, rows: Rows, run: Run, store: Store) -> None:
    with store.session(patient=True), TemporaryDirectory() as name:
        folder = Path(name)
        save_model(model, X, folder / names.MODEL_FOLDER)
        if rows.task in KAPPA.tasks and len(rows.label):
            from comparator.report.canvas import to_png  # imports Matplotlib, which other tasks do not need
            from comparator.report.matrices import kappa_matrices

            (folder / names.PLOTS_FOLDER).mkdir()
            figure = kappa_matrices(confusion_counts(rows), rows.classes)
            (folder / names.PLOTS_FOLDER / "kappa_matrices.png").write_bytes(to_png(figure))
        store.artifacts(run).log_artifacts(name)
