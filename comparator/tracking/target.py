"""The target of a cross-validation, and the task that it and the predictions make."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.predictions import Predictions
from comparator.evidence.scale import Column, Scale
from comparator.evidence.side import Evidence, Side, TaskClaim
from comparator.evidence.task import Task, possible_kinds, settle_task
from comparator.options import Options
from comparator.sources.records import recorded_claim
from comparator.sources.tables import columns
from comparator.text import listing, numbers_first


@dataclass(frozen=True)
class Target:
    given: Array
    column: Column
    options: Options
    for_classifier: bool

    @staticmethod
    def of(y: Any, estimator: Any, options: Options) -> "Target":
        series = columns.as_series(y, "y")
        if not len(series):
            raise InputError("y is empty. Give one target a row.")
        if not options.labels and (order := columns.stated_order(series)):
            options = replace(options, labels=Scale.stated(order).labels)
        return Target(np.asarray(series), columns.labels(series, "y"), options, is_classifier(estimator))

    def __len__(self) -> int:
        return len(self.given)

    def perfect(self) -> Predictions:
        """What a faultless model would predict, on which all can be checked before any training."""
        read = Predictions(self.column, np.arange(len(self)))
        return replace(read, predicted=self.column) if self.for_classifier else replace(read, score=self.column.values)

    def task_of(self, read: Predictions) -> tuple[Task, TaskClaim]:
        """The task, and what to record of it."""
        side = Evidence(Side("y"), predictions=read)
        claim = possible_kinds([side], self.options)
        fitting = tuple(kind for kind in claim.kinds if kind != ("regression" if self.for_classifier else "classes"))
        if not fitting and self.for_classifier and (claim.stated or self.column.is_continuous):
            raise InputError("The task is a regression, and the estimator is a classifier. Give a regressor.")
        if not fitting and not self.for_classifier:
            raise InputError(
                f"A regressor needs an order, and {listing(self.column.classes or ())} have none. "
                "Give labels=[lowest, ..., highest], or use a classifier."
            )
        claim = replace(claim, kinds=fitting or ("classes",))
        task, _ = settle_task([side], replace(self.options, task=claim.kinds[0]))
        assert task
        return task, recorded_claim(claim, task, self.own_scale(task), self.options)

    def own_scale(self, task: Task) -> Scale:
        """The order along which the model's scores rise, whichever class is the positive one."""
        if task.kind != "binary":
            return task.scale
        return Scale(self.options.labels or tuple(sorted(task.scale.labels, key=numbers_first)))

    def to_split(self, task: Task) -> Array:
        return self.column.values if task.kind == "regression" else self.own_scale(task).encode(self.column, "y")

    def to_fit(self, task: Task) -> Array:
        if self.for_classifier:
            return self.given
        if task.kind == "regression":
            return columns.numbers(columns.as_series(self.given, "y"), "y")
        return np.asarray(self.own_scale(task).grades[self.to_split(task)])
