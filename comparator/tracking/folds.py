"""Log fold scores from one's own training loop."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from mlflow.entities import Run

from comparator import names
from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.evidence.fold_scores import Fold, FoldScores, arrange
from comparator.metrics.metric import Metric
from comparator.metrics.names import stem
from comparator.options import Options
from comparator.sources.fold_names import label_of
from comparator.sources.records import same_splits_tag
from comparator.sources.tables.key_columns import find_column, fold_column
from comparator.sources.tables.scores import score_layout
from comparator.sources.tables.table import Table, number
from comparator.store import Store
from comparator.tracking.run import training_run
from comparator.tracking.splits import as_splits, design_of, fingerprints, same_splits


def log_folds(
    scores: Mapping[str, Iterable[float]] | pd.DataFrame,
    *,
    design: str | None = None,
    splits: Iterable[Any] | None = None,
    y: Any = None,
    ids: Any = None,
    loss: str | None = None,
    run_id: str | None = None,
) -> None:
    """Log each metric's per-fold scores to the active run, with what shows that two runs are comparable.

    `splits` is `list(cv.split(X, y))`, and reveals the design. With `y` and the optional row `ids`, it
    is logged only as fingerprints. The first metric decides a comparison. `loss` names the loss, so that different ones
    are never compared.
    """
    stated = Design.parse(design) if design else None
    arranged = _arrange(scores, stated)
    rows = [len(column) for column in (y, ids) if column is not None]
    listed = None if splits is None else as_splits(splits, min(rows, default=None))
    claims = [stated, listed and design_of(listed), *(each.design for each in arranged.values())]
    known = [claim for claim in claims if claim]
    counts = {len(each.values) for each in arranged.values()} | {claim.count for claim in known if claim.count}
    if len(counts) != 1 or not all(known[0].agrees_with(claim) for claim in known):
        raise InputError(
            f"The scores, splits and design disagree (counts {sorted(counts)}, "
            f"designs {[*map(str, known)]}). "
            "Give every metric one score for each split."
        )
    tags = {names.FINGERPRINT_TAG + kind: value for kind, value in fingerprints(listed, y, ids).items()}
    if known:
        tags[names.DESIGN_TAG] = str(replace(known[0], folds=counts.pop() // known[0].repeats))
    if listed and (same := same_splits(listed)):
        tags[names.SAME_SPLITS_TAG] = same_splits_tag(same)
    if loss:
        tags[names.LOSS_TAG] = stem(loss)

    store = Store()
    run = training_run(store, run_id)
    means = {f"{key}_mean": float(each.values.mean()) for key, each in arranged.items()}
    if taken := means.keys() & {*arranged, *run.data.tags.get(names.METRICS_TAG, "").split(",")}:
        raise InputError(f"{min(taken)} is the key under which another metric's mean is logged. Rename it.")
    check_keys_are_new(run, arranged)
    _check_same_splits(run, tags)
    earlier = run.data.tags.get(names.METRICS_TAG, "").split(",")
    tags[names.METRICS_TAG] = ",".join(filter(None, [*earlier, *arranged]))
    metrics = [(key, value, fold) for key, each in arranged.items() for fold, value in enumerate(each.values)]
    metrics += [(key, mean, 0) for key, mean in means.items()]
    with store.session(patient=True):
        store.log(run.info.run_id, metrics=metrics, tags=tags | {names.FORMAT_TAG: str(names.FORMAT_VERSION)})


def _check_same_splits(run: Run, tags: Mapping[str, str]) -> None:
    """What is recorded speaks for all of a run's scores, so a second call must not change it."""
    earlier = run.data.tags if names.METRICS_TAG in run.data.tags else {}
    if changed := [key for key, value in tags.items() if earlier.get(key, value) != value]:
        raise InputError(
            f"This run already has fold scores whose {changed[0]} differs. Log these in a run of their own."
        )


def check_keys_are_new(run: Run, keys: Iterable[str]) -> None:
    if again := [key for key in keys if key in run.data.metrics]:
        raise InputError(f"This run already has {again[0]}. Log its folds once, and epochs under another key.")


def _is_a_list(values: object) -> bool:
    return np.iterable(values) and not isinstance(values, str)


def _arrange(scores: Mapping[str, Iterable[float]] | pd.DataFrame, design: Design | None) -> dict[str, FoldScores]:
    if isinstance(scores, pd.DataFrame):
        table = Table.of(scores, "scores")
        if not (fold_column(table, Options()) or find_column(table, "seed", Options())):
            table = Table.of(scores.assign(fold=range(len(scores))), "scores")
        layout = score_layout(table, None, Options(metrics=(Metric("score", True),)))
        listed = layout.load(layout.keys)
    elif isinstance(scores, Mapping) and scores and all(map(_is_a_list, scores.values())):
        by_fold = {str(key): v.items() if isinstance(v, Mapping) else enumerate(v) for key, v in scores.items()}
        listed = {key: [(Fold(label_of(fold)), number(v, key)) for fold, v in each] for key, each in by_fold.items()}
    else:
        raise InputError('The scores are not lists by metric. Give them as {"kappa": [0.71, 0.74, ...]}.')
    for key, values in listed.items():
        if not (values and re.fullmatch(r"[\w][\w/. -]{0,200}", key)):
            raise InputError(f"'{key}' has no scores, or is no key for MLflow. Use letters, digits and _ / . -")
    return {key: arrange(key, values, design) for key, values in listed.items()}
