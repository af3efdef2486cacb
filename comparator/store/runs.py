"""Fetch runs, with their metric histories and artifacts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from comparator import names
from comparator.errors import InputError
from comparator.progress import progress
from comparator.store import Store, pages
from comparator.store.failures import code_of
from comparator.text import listing, without_credentials

if TYPE_CHECKING:
    from mlflow.entities import Run


MAX_FOUND = 100_000
_BULK_RUNS = 80  # more IDs would overrun some servers' limit on an address
_BULK_POINTS = 25_000
_EXPERIMENTS = 100  # the most that Databricks searches at once
_MATCHES_NOTHING = "tags.`comparator.never` = 'set'"


class Point(NamedTuple):
    step: int
    value: float
    timestamp: int


def name_of(run: Run) -> str:
    return without_credentials(run.info.run_name or run.info.run_id[:8])


def like(text: str) -> str:
    """A filter's test for this text. Filters cannot escape quotes, so it also finds lookalikes: check them."""
    return f"LIKE '{re.sub(r'[^A-Za-z0-9 .-]', '_', text)}'"


def awaits_our_result(run: Run) -> bool:
    """Whether `mlflow run` made it for one of our entry points."""
    return run.data.tags.get(names.ENTRY_POINT_TAG) in names.ENTRY_POINTS and not run.data.metrics


class Runs:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._children: dict[str, list[Run]] = {}
        self._listings: dict[tuple[str, str | None], dict[str, bool]] = {}
        self._histories: dict[tuple[str, str], list[Point]] = {}

    def find(self, text: str) -> Run | None:
        """The run with this ID, name or ID prefix."""
        if re.fullmatch(r"[0-9a-fA-F]{32}", text) and (run := self.store.get_run(text.lower())):
            return run
        found = [r for r in self.search(f"attributes.run_name {like(text)}") if r.info.run_name == text]
        if re.fullmatch(r"[0-9a-fA-F]{4,31}", text):
            found += self.search(f"attributes.run_id LIKE '{text.lower()}%'")
        matches = {run.info.run_id: run for run in found}
        if len(matches) > 1:
            each = (f"{run_id} ({name_of(run)}, {run.info.status})" for run_id, run in matches.items())
            raise InputError(f"'{text}' matches {len(matches)} runs: {listing(each)}. Give one of those IDs.")
        return next(iter(matches.values()), None)

    def search(self, condition: str, experiment_ids: list[str] | None = None) -> list[Run]:
        client = self.store.client
        ids = experiment_ids or [each.experiment_id for each in pages(client.search_experiments)]
        try:
            batches = (ids[start : start + _EXPERIMENTS] for start in range(0, len(ids), _EXPERIMENTS))
            return [run for batch in batches for run in self._matching(condition, batch)]
        except Exception as error:
            if code_of(error) != "INVALID_PARAMETER_VALUE":
                raise
            raise InputError(
                f'MLflow cannot use the filter "{condition}": {error} Write it as in the UI\'s search box, '
                "such as: tags.run_group = 'a'"
            ) from None

    def _matching(self, condition: str, experiment_ids: list[str]) -> list[Run]:
        """Some hosts ignore filters. Where one seems to, it is asked for the impossible, to be sure."""
        from mlflow.utils.search_utils import SearchUtils

        client = self.store.client
        found = list(islice(pages(client.search_runs, experiment_ids, condition), MAX_FOUND + 1))
        if len(found) > MAX_FOUND:
            raise InputError(f"Over {MAX_FOUND:,} runs match, which is the limit. Choose fewer with a filter.")
        if not (found and condition and self.store.host.is_remote):
            return found
        with suppress(Exception):  # a host may take filters that MLflow's own code does not
            if len(SearchUtils.filter(found, condition)) == len(found):
                return found
        ignored = client.search_runs(experiment_ids, _MATCHES_NOTHING, max_results=1)
        return list(SearchUtils.filter(found, condition)) if ignored else found

    def learn_families(self, parents: list[Run], everyone: list[Run]) -> dict[str, list[Run]]:
        """Take the children from one listing, so that no parent needs a search of its own."""
        self._children |= {run.info.run_id: [] for run in parents}
        for run in everyone:
            if parent := run.data.tags.get(names.PARENT_TAG):
                self._children.setdefault(parent, []).append(run)
        return self._children

    def prefetch(self, wanted: list[tuple[Run, str]]) -> None:
        """Fetch many short histories in few requests, where the store allows it."""
        by_key = defaultdict(list)
        for run, key in wanted:
            by_key[key].append(run.info.run_id)
        batches = [
            (key, ids[n : n + _BULK_RUNS]) for key, ids in by_key.items() for n in range(0, len(ids), _BULK_RUNS)
        ]
        for key, ids in progress(batches, "Fetching", len(batches)):
            points = self.store.histories(key, ids, _BULK_POINTS)
            if points is None:
                return
            if len(points) < _BULK_POINTS:  # at the limit, some are cut off
                for each in points:
                    point = Point(int(each["step"]), float(each["value"]), int(each["timestamp"]))
                    self._histories.setdefault((each["run_id"], key), []).append(point)

    def children(self, run: Run) -> list[Run]:
        run_id = run.info.run_id
        if run_id not in self._children:
            self._children[run_id] = self.search(f"tags.`{names.PARENT_TAG}` = '{run_id}'", [run.info.experiment_id])
        return self._children[run_id]

    def history(self, run: Run, key: str) -> list[Point]:
        if known := self._histories.get((run.info.run_id, key)):
            return known
        found = self.store.client.get_metric_history(run.info.run_id, key)
        return [Point(metric.step, metric.value, metric.timestamp) for metric in found]

    def artifact_paths(self, run: Run, folder: str | None = None) -> dict[str, bool]:
        """The paths in a folder of artifacts, and whether each is itself a folder."""
        key = run.info.run_id, folder
        if key not in self._listings:  # finding a run's table and fetching it both ask
            self._listings[key] = {item.path: item.is_dir for item in self.store.artifacts(run).list_artifacts(folder)}
        return self._listings[key]

    def artifact_files(self, run: Run, within: str | None = None) -> list[str]:
        """The files at the top of a run's artifacts, or within one folder, and those one folder further down."""
        top = self.artifact_paths(run, within)
        inner = {
            path: nested for folder in top if top[folder] for path, nested in self.artifact_paths(run, folder).items()
        }
        return [path for path, is_folder in (top | inner).items() if not is_folder]

    def has_artifact(self, run: Run, path: str) -> bool:
        return ".." not in path.split("/") and path in self.artifact_paths(run, path.rpartition("/")[0] or None)

    @contextmanager
    def download(self, run: Run, path: str) -> Iterator[Path]:
        """An artifact, or a folder of those that match a path with `*` in it."""
        above = path.partition("*")[0].rpartition("/")[0] or None
        files = self.artifact_files(run, above) if "*" in path and ".." not in path.split("/") else []
        matching = [file for file in files if fnmatchcase(file, path)]
        if not (matching or self.has_artifact(run, path)):
            raise InputError(
                f"Run {name_of(run)} has no artifact {path}. It has: {listing(self.artifact_paths(run))}. "
                "Check the path, and that this machine can reach the run's artifacts."
            )
        with TemporaryDirectory() as folder:
            location = run.info.artifact_uri
            for file in matching:
                self.store.download(location, file, folder).rename(Path(folder, file.replace("/", "_")))
            yield Path(folder) if matching else self.store.download(location, path, folder)
