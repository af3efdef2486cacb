"""The predictions that `track_cv` gathers, and the table that it logs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from comparator import names
from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.forms import Forms
from comparator.evidence.predictions import Predictions
from comparator.evidence.scale import Scale, class_of
from comparator.evidence.task import Task
from comparator.metrics.catalogue import KAPPA, METRICS
from comparator.sources.fold_names import squash
from comparator.sources.tables import columns
from comparator.sources.tables.dates import read_times
from comparator.sources.tables.ids import read_ids
from comparator.sources.tables.roles import STANDARD_NAMES
from comparator.text import items
from comparator.tracking.fitting import Predicted
from comparator.tracking.splits import Splits, design_of
from comparator.tracking.target import Target

_RESERVED = {squash(name) for name in (*STANDARD_NAMES.values(), "fold", "repeat", "time", "cutoff")}


def slice_columns(X: Any, slices: Sequence[str] | Mapping[str, Any]) -> dict[str, Any]:
    """By the names under which they are stored."""
    if not isinstance(slices, Mapping):
        if missing := [name for name in items(slices) if name not in getattr(X, "columns", ())]:
            raise InputError(
                f"X has no column '{missing[0]}'. Give slices=['column', ...] or slices={{'name': values}}."
            )
        slices = {name: X[name] for name in items(slices)}

    def stored(name: str) -> str:
        return names.SLICE_PREFIX + name if squash(name) in _RESERVED or name.lower().startswith("proba_") else name

    return {stored(str(name).strip()): values for name, values in slices.items()}


def columns_beside(rows: int, ids: Any, groups: Any, weight: Any, time: Any, slices: Mapping[str, Any]) -> pd.DataFrame:
    """What is logged beside each prediction. Mistakes in it are refused now, and not after the training."""
    named = {**slices, "id": ids, "group": groups, "sample_weight": weight, "time": time}
    given = {name: columns.as_series(values, name) for name, values in named.items() if values is not None}
    if wrong := [name for name, values in given.items() if len(values) != rows]:
        raise InputError(f"{wrong[0]} does not have {rows:,} values. Give one a row.")
    if groups is not None:
        read_ids(given["group"], "groups")
    if weight is not None:
        given["sample_weight"] = pd.Series(columns.weights(given["sample_weight"], "sample_weight"))
    if time is not None:
        given["time"] = pd.Series(read_times(given["time"], "time"))
    beside = pd.DataFrame(given, index=range(rows))
    if ids is not None and len(np.unique(read_ids(row_ids(beside), "ids").keys)) < rows:
        raise InputError("The ids repeat. Give each row its own, or each series with time=; patients go in groups=.")
    return beside


def row_ids(beside: pd.DataFrame) -> "pd.Series[Any]":
    """An ID that recurs in time names a series, and a row is one time of it."""
    ids = beside["id"]
    read_ids(ids, "ids")
    return ids if ids.is_unique or "time" not in beside else ids.astype(str) + " " + beside["time"].astype(str)


def in_time(read: Predictions, beside: pd.DataFrame, splits: Splits) -> Predictions:
    """With each row's time and series, where the rows have a time or the splits go forward."""
    if "time" not in beside and design_of(splits).kind != "time":
        return read
    time = beside["time"].to_numpy() if "time" in beside else np.arange(len(beside))
    owner = "id" if "id" in beside and not beside["id"].is_unique else "group"
    series = pd.factorize(beside[owner])[0] if owner in beside else np.zeros(len(beside), dtype=int)
    return replace(read, time=time[read.position], series=series[read.position])


def expected_of(estimator: Any, target: Target, task: Task) -> Predictions:
    """One row in each form that this estimator will give."""
    read = target.perfect().take(slice(1))
    if not target.for_classifier:
        return replace(read, score_kind="grade")
    ranks = task.kind == "binary" and any(hasattr(estimator, name) for name in ("decision_function", "predict_grade"))
    chances = np.ones((1, 1)) if hasattr(estimator, "predict_proba") else None
    return replace(read, probabilities=chances, score=np.zeros(1) if ranks else None, score_kind="margin")


def gather(folds: Sequence[Predicted], splits: Splits, target: Target) -> Predictions:
    """Fold after fold, as the models gave them."""
    position = np.concatenate([test for _, test in splits])
    output = columns.as_series(np.concatenate([fold.output for fold in folds]), "The prediction")
    if len(output) != len(position):
        raise InputError("The estimator gives several values a row. Only one target at a time can be tracked.")
    read = Predictions(target.column.take(position), position)
    if not target.for_classifier:
        return replace(read, score=columns.numbers(output, "The prediction"), score_kind="grade")
    read = replace(read, predicted=columns.labels(output, "The prediction"))
    if all(fold.probabilities is not None for fold in folds):
        scale = Scale(target.column.classes or ())
        chances = np.vstack([_of_every_class(fold, scale) for fold in folds])
        read = replace(read, probabilities=chances, probability_classes=scale.labels)
    return read


def _of_every_class(fold: Predicted, scale: Scale) -> Array:
    chances = np.zeros((len(fold.output), len(scale)))
    classes = scale.labels if fold.classes is None else [*map(class_of, fold.classes)]
    chances[:, scale.positions(classes, "classes_")] = fold.probabilities
    return chances


def completed(read: Predictions, folds: Sequence[Predicted], task: Task, scale: Scale, as_output: bool) -> Predictions:
    """Where the classes have an order, with both a label and a continuous score for every row.

    With `as_output`, a classifier's score is the label that it predicts, which is what scikit-learn scores.
    """
    if task.kind not in KAPPA.tasks:
        return read
    read = replace(read, scale=scale, score_kind="grade")
    grades = [fold.grade for fold in folds if fold.grade is not None]
    margins = [_rising(fold, scale) for fold in folds if fold.margin is not None]
    if len(grades) == len(folds):
        read = replace(read, score=columns.numbers(pd.Series(np.concatenate(grades)), "predict_grade"))
    elif len(margins) == len(folds) and task.kind == "binary":
        return replace(read, score=np.concatenate(margins), score_kind="margin")
    elif read.predicted and as_output:
        return replace(read, score=scale.grades[scale.encode(read.predicted, "The prediction")])
    elif read.score is None and read.probabilities is None:
        return read
    rows = Forms(read, "the estimator", replace(task, scale=scale)).rows([KAPPA, METRICS["mse"]], None)
    return replace(
        read,
        predicted=columns.labels(pd.Series(np.array(scale.labels)[rows.label]), "The prediction"),
        score=rows.score,
    )


def _rising(fold: Predicted, scale: Scale) -> Array:
    """A decision function rises towards the estimator's own second class."""
    assert fold.margin is not None
    return fold.margin if fold.classes is None or class_of(fold.classes[-1]) == scale.labels[-1] else -fold.margin


def as_table(read: Predictions, splits: Splits, beside: pd.DataFrame) -> pd.DataFrame:
    design = design_of(splits)
    repeat, fold = np.divmod(np.repeat(range(len(splits)), [len(test) for _, test in splits]), design.folds or 1)
    predicted = {"y_pred": read.predicted.as_given() if read.predicted else None, "y_score": read.score}
    for place, label in enumerate(read.probability_classes):
        predicted[f"proba_{label}"] = None if read.probabilities is None else read.probabilities[:, place]
    given = {name: values for name, values in predicted.items() if values is not None}
    table = beside.iloc[read.position].assign(repeat=repeat, fold=fold, y_true=read.truth.as_given(), **given)
    # In the data's order within each repeat, so that rows without IDs still pair.
    table = table.iloc[np.lexsort((read.position, repeat))]
    return table if design.repeats > 1 else table.drop(columns="repeat")
