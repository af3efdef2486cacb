"""The record of every move of an alias, kept as write-once parameters of a run.

MLflow cannot compare and swap an alias, but only one writer can set a run's parameter. So a gate
moves an alias only after it has claimed the next numbered move here.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any, Literal
from uuid import uuid4

from comparator import names
from comparator.errors import InputError, StoreError
from comparator.store import Store
from comparator.store.failures import if_it_exists, is_the_stores

EXPERIMENT = "comparator-promotions"
FULL = 1000  # parameters in one run. Databricks allows 1,600, and the first run needs room for more aliases.
_RUN_TAG = "comparator.ledger"

End = Literal["done", "void"]
MoveKind = Literal["promotion", "rollback"]


@dataclass(frozen=True)
class Move:
    kind: MoveKind
    model: str
    alias: str
    before: str | None  # versions; None where the alias is unset
    after: str | None
    verdict: str | None  # the run that justified a promotion
    claim: str  # unique, since MLflow lets a second writer set an equal value
    time: int | None = None  # in milliseconds since 1970; format 1 had none
    format: int = 2

    def __str__(self) -> str:
        return json.dumps(asdict(self))


@dataclass(frozen=True)
class Entry:
    move: Move
    end: str | None  # None while the move is pending
    run_id: str
    key: str


@dataclass(frozen=True)
class Record:
    entries: list[Entry]
    run_id: str | None  # where the next move goes
    next_key: str
    is_full: bool = False

    @property
    def pending(self) -> Entry | None:
        return self.entries[-1] if self.entries and self.entries[-1].end is None else None

    @property
    def last_done(self) -> Move | None:
        return next((entry.move for entry in reversed(self.entries) if entry.end == "done"), None)


class Ledger:
    def __init__(self, model: str, alias: str, store: Store) -> None:
        registered = store.registry.get_registered_model(model)
        self.store, self._model, self._alias = store, str(registered.name), alias
        self._born = registered.creation_timestamp  # a model that is deleted and registered again starts afresh
        self._experiment = store.host.experiment_name(EXPERIMENT)
        self._first_run: str | None = None

    def read(self) -> Record:
        run_id = self._first_run = self._first_run or self._find()
        stored = self._parameters(run_id) if run_id else {}
        prefix, entries = self._prefix_in(stored), list[Entry]()
        while run_id and (text := stored.get(key := f"{prefix}.{len(entries)}")):
            record = _parsed(text)
            if "continued_in" in record:
                run_id = record["continued_in"]
                stored = self._parameters(run_id)
            else:
                entries.append(Entry(Move(**record), stored.get(f"{key}.end"), run_id, key))
        return Record(entries, run_id, f"{prefix}.{len(entries)}", len(stored) >= FULL)

    def claim(self, move: Move, history: Record) -> Entry | None:
        """Make this the move that follows `history`. None if another gate was first, so that it is out of date."""
        run_id, key = history.run_id or self._create(), history.next_key
        self._first_run = self._first_run or run_id
        if history.is_full:
            following = self._new_run(self.store.client.get_run(run_id).info.experiment_id)
            pointer = {"format": 2, "model": self._model, "alias": self._alias, "continued_in": following}
            if self._write_once(run_id, key, json.dumps(pointer)) != json.dumps(pointer):
                self.store.client.delete_run(following)
            return None
        return Entry(move, None, run_id, key) if self._write_once(run_id, key, str(move)) == str(move) else None

    def end(self, entry: Entry, end: End) -> str:
        """Returns the end that stands, which is another gate's if it was first."""
        return self._write_once(entry.run_id, f"{entry.key}.end", end)

    def end_of(self, entry: Entry) -> str | None:
        return self._parameters(entry.run_id).get(f"{entry.key}.end")

    def _write_once(self, run_id: str, key: str, value: str) -> str:
        failure: Exception = StoreError("MLflow does not show the record of the move. Check its replicas, and retry.")
        try:
            self.store.client.log_param(run_id, key, value, synchronous=True)
        except Exception as error:  # another's value is there, or the reply was lost
            if not is_the_stores(error):
                raise
            failure = error
        if found := self.store.until_seen(lambda: self._parameters(run_id).get(key)):
            return found
        raise failure

    def _parameters(self, run_id: str) -> dict[str, str]:
        run = self.store.client.get_run(run_id)
        if run.info.lifecycle_stage != "active":
            raise self._damaged()
        return dict(run.data.params)

    def _prefix_of(self, model: str) -> str:
        return sha256(f"{model}@{self._alias}@{self._born}".encode()).hexdigest()[:16]

    def _prefix_in(self, stored: dict[str, str]) -> str:
        """A history stays under the name that the model had at its first move."""
        firsts = {key.removesuffix(".0"): json.loads(text) for key, text in stored.items() if key.endswith(".0")}
        own = [record["model"] for prefix, record in firsts.items() if prefix == self._prefix_of(record["model"])]
        former = (name for name in own if self._model not in own and not self._is_another_model(name))
        return self._prefix_of(next(former, self._model))

    def _is_another_model(self, name: str) -> bool:
        other = if_it_exists(self.store.registry.get_registered_model, name)
        return bool(other and other.name != self._model and other.creation_timestamp == self._born)

    def _find(self) -> str | None:
        experiment = self.store.client.get_experiment_by_name(self._experiment)
        if experiment and not experiment.tags.get(_RUN_TAG):
            raise self._damaged()
        return str(experiment.tags[_RUN_TAG]) if experiment else None

    def _damaged(self) -> InputError:
        return InputError(
            f"The record of promotions, in the experiment {self._experiment}, is deleted or was not made by "
            "comparator. Restore the experiment and its runs, or rename it to start a new record."
        )

    def _new_run(self, experiment: str) -> str:
        note = "Each parameter records one move of a model's alias. Gates depend on this run: do not delete it."
        tags = {names.SOURCE_TAG: names.SOURCE, names.DESCRIPTION_TAG: note}
        run_id = str(self.store.create_run(experiment, "promotions", tags).info.run_id)
        self.store.end_run(run_id, "FINISHED")
        return run_id

    def _create(self) -> str:
        """Build it under a name of its own. Names are unique, so of racing gates only one can take the real one."""
        client = self.store.client
        draft = client.create_experiment(f"{self._experiment}-{uuid4().hex}")
        try:
            run_id = self._new_run(draft)
            client.set_experiment_tag(draft, _RUN_TAG, run_id)
        except Exception:
            with suppress(Exception):
                client.delete_experiment(draft)
            raise
        failure = self._take_name(draft, run_id)
        winner = self.store.until_seen(self._find)
        if winner is None:
            raise failure or StoreError(f"MLflow does not show the experiment {self._experiment}. Run the gate again.")
        if winner != run_id:
            client.delete_experiment(draft)
        return winner

    def _take_name(self, draft: str, run_id: str) -> Exception | None:
        with suppress(Exception):
            self.store.client.rename_experiment(draft, self._experiment)
            return None
        try:  # on a host that cannot rename, the name goes to an experiment that only points to the run
            self.store.client.create_experiment(self._experiment, tags={_RUN_TAG: run_id})
        except Exception as error:
            return error
        return None


def _parsed(text: str) -> dict[str, Any]:
    record = dict(json.loads(text))
    if record["format"] > 2:
        raise InputError("This alias was last moved by a newer comparator. Upgrade comparator.")
    return record
