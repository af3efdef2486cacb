"""Which kind of model suits a table. It depends on the table alone, so that all models get the same folds."""

import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, cross_val_predict

from comparator.evidence.predictions import Predictions
from comparator.evidence.side import Evidence, Side
from comparator.evidence.task import possible_kinds
from comparator.metrics.rows import TaskKind
from comparator.options import Options
from comparator.sources.tables import columns
from experiments import models
from experiments.dataset import Dataset

_PROBED_ROWS = 5000


def likeliest_task(data: Dataset, options: Options) -> TaskKind:
    """Whole numbers could be anything, so a quick model is fitted, whose errors show whether they have an order."""
    if columns.stated_order(data.y) and not options.task:
        return "ordinal"
    truth = columns.labels(data.y, "The target")
    read = Predictions(truth, np.arange(len(data.y)), predicted=truth)
    if truth.words is None and not truth.is_continuous and data.y.nunique() > 2 and not options.task:
        rows = np.random.default_rng(0).permutation(len(data.y))[:_PROBED_ROWS]
        with warnings.catch_warnings(action="ignore"):  # that the target may be a regression's
            called = cross_val_predict(models.PROBE, data.X.iloc[rows], truth.values[rows], cv=KFold(3))
        read = Predictions(truth.take(rows), rows, predicted=columns.labels(pd.Series(called), "The probe"))
    return possible_kinds([Evidence(Side("The target"), predictions=read)], options).kinds[0]
