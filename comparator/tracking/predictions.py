"""Log predictions from one's own training loop."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from comparator import names
from comparator.errors import InputError
from comparator.evidence.forms import Forms
from comparator.evidence.scale import Scale
from comparator.evidence.side import Evidence, Side, TaskClaim
from comparator.evidence.task import possible_kinds, settle_task
from comparator.metrics.catalogue import BY_TASK, KAPPA
from comparator.metrics.names import stem
from comparator.options import Options
from comparator.sources.records import recorded_claim, task_record
from comparator.sources.tables.predictions import read_predictions
from comparator.sources.tables.roles import STANDARD_NAMES
from comparator.sources.tables.timing import Timing
from comparator.store import Store
from comparator.tracking.artifact import as_parquet, as_table, check_no_predictions, log_parquet
from comparator.tracking.run import training_run


def log_predictions(
    predictions: pd.DataFrame | Mapping[str, Any],
    *,
    task: str | None = None,
    positive: object = None,
    labels: Sequence[object] | None = None,
    slices: Sequence[str] = (),
    design: str | None = None,
    loss: str | None = None,
    run_id: str | None = None,
) -> None:
    """Log out-of-fold or holdout predictions to the active run.

    The columns are `y_true` with `y_pred`, `y_score` or `proba_<label>`; `id`; and optionally `fold`,
    `repeat`, `group`, `sample_weight`, `time` and `cutoff`. With a time, the columns that name each row's series are
    stored too. No other column is, unless `slices` names it.
    """
    store = Store()
    run = training_run(store, run_id)
    check_no_predictions(run)
    design = design or run.data.tags.get(names.DESIGN_TAG)
    options = Options.of({"task": task, "positive": positive, "slices": slices, "design": design})
    if labels is not None:
        options = replace(options, labels=Scale.stated(labels).labels)
    table = as_table(predictions, "the predictions", ["y_true", *options.slices])

    if table.spelt("group") and "group" not in options.slices:  # given to us under that name, so no guess
        options = replace(options, columns={"group": ("group",)})

    # Reading it now shows a mistake in training, and not at the comparison.
    evidence = read_predictions(table, Side("the predictions"), None, options)
    if left_out := [found.message for found in evidence.findings if found.code == "passed-over"]:
        raise InputError(f"In {left_out[0]} Remove that before logging.")
    claim, scale = _stated(evidence, options)
    timing, keys = Timing.of(table, options), evidence.side.keys
    kept = {STANDARD_NAMES.get(role, role): table.columns[name] for role, name in keys.items() if role != "time"}
    kept |= {name: table.columns[name] for name in timing.series}
    if timing.times is not None:
        kept["time"] = pd.Series(timing.times, index=kept["y_true"].index)
    kept |= {name: table.columns[table.spelt(name) or name] for name in options.slices}

    tags = {names.TASK_TAG: json.dumps(task_record(claim))} if claim.kinds else {}
    tags |= {names.LOSS_TAG: stem(loss)} if loss else {}
    tags |= {names.DESIGN_TAG: design} if design else {}
    log_parquet(as_parquet(kept, options.slices, scale, claim, None), tags, run, store)


def _stated(evidence: Evidence, options: Options) -> tuple[TaskClaim, Scale | None]:
    """Only what the caller said is recorded: a comparison can infer the rest from the same rows."""
    claim = possible_kinds([evidence], options)
    task, _ = settle_task([evidence], options) if claim.stated else (None, [])
    if not (task and evidence.predictions):
        return TaskClaim(), None
    forms = Forms.of(evidence.predictions, evidence.name, task)
    forms.rows(list(filter(forms.gives, BY_TASK[task.kind])), None)
    scale = evidence.predictions.scale if task.kind == "binary" and evidence.predictions.scale else task.scale
    return recorded_claim(claim, task, scale, options), scale if task.kind in KAPPA.tasks else None
