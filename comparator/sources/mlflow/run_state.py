"""What a run says of itself at no further request: what it logged, and whether it can be judged."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, NamedTuple

from comparator import names
from comparator.errors import InputError
from comparator.store.runs import name_of

if TYPE_CHECKING:
    from mlflow.entities import Run


def last_steps(run: Run) -> dict[str, int]:
    """Each metric's highest step, which comes with the run at no further request."""
    return {metric.key: metric.step for metric in run.data.to_proto().metrics}


def has_steps(run: Run) -> bool:
    return any(last_steps(run).values())


def logged_tables(run: Run) -> list[str]:
    """The paths that `mlflow.log_table` wrote."""
    return [item["path"] for item in json.loads(run.data.tags.get(names.TABLES_TAG, "[]"))]


class Unusable(NamedTuple):
    problem: str
    remedy: str


def is_pruned(run: Run) -> bool:
    """Optuna's callback leaves a pruned trial FINISHED, with a tag."""
    return any(run.data.tags.get(tag, "").upper().endswith("PRUNED") for tag in ("state", "trial_state", "status"))


def why_unusable(run: Run) -> Unusable | None:
    if run.info.lifecycle_stage != "active":
        return Unusable("is deleted", "Restore it, or choose another run.")
    if run.info.status in ("RUNNING", "SCHEDULED"):
        return Unusable(f"is unfinished ({run.info.status})", "Wait for it to end, or choose another.")
    if run.info.status != "FINISHED":
        return Unusable(f"has status {run.info.status}", "Train it again, or choose another run.")
    if is_pruned(run):
        return Unusable("was pruned, so its scores are incomplete", "Choose a trial that ran to its end.")
    if names.RESULT_TAG in run.data.tags:
        return Unusable("is a verdict, not a training run", "Draw it with comparator show.")
    return None


def check_usable(run: Run) -> None:
    if reason := why_unusable(run):
        raise InputError(f"Run {name_of(run)} ({run.info.run_id}) {reason.problem}. {reason.remedy}")
