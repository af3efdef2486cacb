"""The record of every move of an alias, kept as write-once parameters of one run.

MLflow cannot compare and swap an alias, but only one writer can set a run's parameter. So a gate
moves an alias only after it has claimed the next numbered move here.
"""

import json
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Literal
from uuid import uuid4

from comparator import names
from comparator.errors import InputError
from comparator.store import Store, code_of

EXPERIMENT = "comparator-promotions"
_RUN_TAG = "comparator.ledger"


@dataclass(frozen=True)
class Move:
    kind: Literal["promotion", "rollback"]
    model: str
    alias: str
    before: str | None  # versions; None where the alias is unset
    after: str | None
    verdict: str | None  # the run that justified a promotion
    claim: str  # unique, since MLflow lets a second writer set an equal value
    format: int = 1

    @staticmethod
    def parse(text: str) -> "Move":
        record = json.loads(text)
        if record["format"] != 1:
            raise InputError("This alias was last moved by a newer comparator. Upgrade comparator.")
        return Move(**record)

    def __str__(self) -> str:
        return json.dumps(asdict(self))


@dataclass(frozen=True)
class History:
    moves: list[Move]
    ends: list[str | None]  # "done", "void", or None while a move is pending
    takeovers: int  # of the last move

    @property
    def pending(self) -> bool:
        return bool(self.ends) and self.ends[-1] is None

    @property
    def last(self) -> Move | None:
        """The last move that was not void."""
        return next((move for move, end in zip(self.moves[::-1], self.ends[::-1], strict=True) if end != "void"), None)


class Ledger:
    def __init__(self, model: str, alias: str, store: Store) -> None:
        self.store = store
        # A model that is deleted and registered again starts a new history.
        born = store.registry.get_registered_model(model).creation_timestamp
        self._prefix = sha256(f"{model}@{alias}@{born}".encode()).hexdigest()[:16]
        self._run_id: str | None = None

    def read(self) -> History:
        self._run_id = self._run_id or self._find()
        entries = self.store.client.get_run(self._run_id).data.params if self._run_id else {}
        moves: list[Move] = []
        while text := entries.get(f"{self._prefix}.{len(moves)}"):
            moves.append(Move.parse(text))
        ends = [entries.get(f"{self._prefix}.{number}.end") for number in range(len(moves))]
        return History(moves, ends, sum(key.startswith(f"{self._prefix}.{len(moves) - 1}.takeover") for key in entries))

    def claim(self, entry: str, value: str) -> bool:
        """Write an entry, unless another gate has. Returns whether it is ours."""
        self._run_id = self._run_id or self._find() or self._create()
        key = f"{self._prefix}.{entry}"
        try:
            self.store.client.log_param(self._run_id, key, value, synchronous=True)
        except Exception as error:
            found = self.store.client.get_run(self._run_id).data.params.get(key) if code_of(error) else None
            if found is None:
                raise
            return bool(found == value)
        return True

    def _find(self) -> str | None:
        experiment = self.store.client.get_experiment_by_name(EXPERIMENT)
        if experiment is None:
            return None
        run_id = experiment.tags.get(_RUN_TAG)
        if not run_id or self.store.client.get_run(run_id).info.lifecycle_stage != "active":
            raise InputError(
                f"The record of promotions, in the experiment {EXPERIMENT}, is deleted or was not made by "
                "comparator. Restore the experiment and its run, or rename it to start a new record."
            )
        return str(run_id)

    def _create(self) -> str:
        """Build it under a name of its own. Names are unique, so of racing gates only one can rename theirs."""
        client = self.store.client
        experiment = client.create_experiment(f"{EXPERIMENT}-{uuid4().hex}")
        note = "Each parameter records one move of a model's alias. Gates depend on this run: do not delete it."
        tags = {names.SOURCE_TAG: names.SOURCE, names.DESCRIPTION_TAG: note}
        run_id = client.create_run(experiment, run_name="promotions", tags=tags).info.run_id
        self.store.end_run(run_id, "FINISHED")
        client.set_experiment_tag(experiment, _RUN_TAG, run_id)
        try:
            client.rename_experiment(experiment, EXPERIMENT)
        except Exception:
            if (winner := self._find()) is None:
                raise
            if winner != run_id:
                client.delete_experiment(experiment)
            return winner
        return str(run_id)
