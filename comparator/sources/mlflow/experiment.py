"""The runs of an experiment that compete in a ranking."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from comparator import names
from comparator.errors import InputError
from comparator.metrics.names import is_metric
from comparator.options import Options
from comparator.sources.layout import keys_that_could_be, sought
from comparator.sources.mlflow.family import parts_among
from comparator.sources.mlflow.reader import is_search_run
from comparator.sources.mlflow.run_state import last_steps
from comparator.store import pages
from comparator.store.checks import check_runs_are_whole
from comparator.store.runs import Runs, awaits_our_result
from comparator.text import listing

if TYPE_CHECKING:
    from mlflow.entities import Run


def competitors_in(name: str, condition: str, runs: Runs) -> list[Run]:
    client = runs.store.client
    found = client.get_experiment_by_name(name)
    experiments = [found] if found else [e for e in pages(client.search_experiments) if e.experiment_id == name]
    if not experiments or experiments[0].lifecycle_stage != "active":
        known = listing(each.name for each in client.search_experiments())
        raise InputError(f"There is no experiment '{name}'. Use one of: {known}.")
    ids = [experiments[0].experiment_id]
    matching = runs.search(condition, ids)
    if not matching:
        check_runs_are_whole(runs.store.uri)
    family = runs.search(f"tags.`{names.PARENT_TAG}` LIKE '%'", ids) if condition else matching
    parts = _parts_of_runs(runs.learn_families(matching, family), {run.info.run_id: run for run in matching})
    return [run for run in matching if run.info.run_id not in parts and not _is_ours(run)]


def histories_needed(run: Run, options: Options) -> list[str]:
    """The keys that reading this run will most likely fetch."""
    if names.METRICS_TAG in run.data.tags and not options.metrics:
        return str(run.data.tags[names.METRICS_TAG]).split(",")
    stepped = [key for key, step in last_steps(run).items() if step]
    found = (keys_that_could_be(metric, stepped, {}) for metric in sought(options))
    return next(filter(None, found), [key for key in stepped if is_metric(key) and not options.metrics])


def _parts_of_runs(families: Mapping[str, list[Run]], by_id: Mapping[str, Run]) -> set[str]:
    """Children that are their parent's folds or seeds, or the trials of an autologged search."""
    parts: set[str] = set()
    for parent, children in families.items():
        is_search = parent in by_id and is_search_run(by_id[parent])
        parts |= {child.info.run_id for child in children} if is_search else parts_among(children)
    return parts


def _is_ours(run: Run) -> bool:
    tags = run.data.tags
    return tags.get(names.SOURCE_TAG) == names.SOURCE or names.RESULT_TAG in tags or awaits_our_result(run)
