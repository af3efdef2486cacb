"""Whether a model has seen the holdout's rows, or its groups."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from comparator.errors import InputError
from comparator.evidence import timeline
from comparator.evidence.findings import Finding, finding
from comparator.options import Options
from comparator.sources.mlflow.artifacts import artifact_table
from comparator.sources.records import Recorded
from comparator.sources.tables.dates import read_times
from comparator.sources.tables.ids import as_text
from comparator.store.runs import Runs
from comparator.text import counted, listing

if TYPE_CHECKING:
    import pandas as pd
    from mlflow.entities import Run


def check_overlap(
    name: str, run: Run | None, recorded: Recorded, holdout: dict[str, pd.Series[Any]], file: str, runs: Runs
) -> Iterator[Finding]:
    """`holdout` has the ID, the group and the time, where there are any."""
    seen: dict[str, pd.Series[Any]] = {}
    if run and recorded.predictions:
        seen = artifact_table(run, recorded.predictions, runs, Options()).columns
    design = recorded.design and recorded.design.design
    # Only cross-validated rows were trained on, and only k-fold ones are all that were.
    cross_validated = "fold" in seen and seen["fold"].nunique() > 1 and not (design and design.has_one_test_set)
    in_time = cross_validated and bool(design and design.kind == "time") and _is_later(holdout, seen, name, file)
    shared = {role: _shared(holdout[role], seen[role]) for role in ("id", "group") if role in holdout and role in seen}
    if cross_validated and not in_time and shared.get("id"):
        raise InputError(
            f"{counted(len(shared['id']), 'row')} of {file} ({listing(shared['id'], 5)}) overlap those that {name} "
            "was built on, and would flatter it. Remove them from the holdout set."
        )
    if cross_validated and shared.get("group"):
        groups = f"{counted(len(shared['group']), 'group')} of {file} ({listing(shared['group'], 5)})"
        yield finding("groups-overlap", f"{name} was built on other rows of {groups}.")
    if in_time:
        return
    comparable = "id" in shared and not _shapes(holdout["id"]).isdisjoint(_shapes(seen["id"]))
    if not (cross_validated and comparable and (not design or design.is_grid)):
        yield finding("overlap-unchecked", f"It is not known whether {name} trained on rows of {file}.")
    elif ("group" in seen) != ("group" in holdout):
        remedy = "Give the groups to both, with groups= in training and --column group=NAME here."
        yield finding("overlap-unchecked", f"It is not known whether {name} trained on groups of {file}.", remedy)


def _is_later(holdout: dict[str, pd.Series[Any]], seen: dict[str, pd.Series[Any]], name: str, file: str) -> bool:
    """Forward splits end with the last row that the model was built on. False where the times cannot tell."""
    if "time" not in holdout or "time" not in seen:
        return False
    times, trained = read_times(holdout["time"], file), read_times(seen["time"], name)
    if times.dtype != trained.dtype:
        return False
    if early := int((times <= trained.max()).sum()):
        (last,) = timeline.as_text(trained.max(keepdims=True))
        raise InputError(
            f"{name} was built on rows up to {last}, and {counted(early, 'row')} of {file} are no later, which "
            "would flatter it. Remove them from the holdout set."
        )
    return True


def _shared(own: pd.Series[Any], others: pd.Series[Any]) -> list[str]:
    return list(dict.fromkeys(as_text(own)[_loosely(own).isin(_loosely(others))]))


def _loosely(ids: pd.Series[Any]) -> pd.Series[Any]:
    """Reading a file may have turned 001234 into 1234 or 1234.0, and a false alarm costs less than a miss."""
    text = as_text(ids).str.lower().str.replace(r"^0*([0-9]+?)(?:\.0)?$", r"\1", regex=True)
    text = text.str.replace(r"^(\d{4}-\d\d-\d\d)[ t]([\d:]+)(?:\.0+)?(?:z|\+00:?00)?$", r"\1 \2", regex=True)
    return text.str.removesuffix(" 00:00:00")


def _shapes(ids: pd.Series[Any]) -> set[str]:
    """P-17 and P-4 have one shape, and 17 another. IDs that share none may be the same rows, written otherwise."""
    return set(_loosely(ids[:1000]).str.replace(r"^[0-9]+$", "#", regex=True).str.replace(r"[^\W_]+", "a", regex=True))
