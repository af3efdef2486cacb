"""Move an alias: only ever from the version that the new one was judged against."""

import time
from uuid import uuid4

from comparator import names
from comparator.errors import InputError, LacksEvidence
from comparator.publish.ledger import History, Ledger, Move
from comparator.sources.mlflow.registry import ModelRef, aliases, resolve
from comparator.store import Store

GRACE = 5.0  # seconds that a pending move's owner gets before it is taken for dead


class Alias:
    def __init__(self, model: str, alias: str, store: Store) -> None:
        self.model, self.alias, self.store = model, alias, store
        self.notes: list[str] = []  # what was done to the alias
        self.current()  # a mistyped model is an error here, and never "no champion"
        self.ledger = Ledger(model, alias, store)

    def __str__(self) -> str:
        return f"{self.model}@{self.alias}"

    def current(self) -> str | None:
        return aliases(self.model, self.store).get(self.alias)

    def settle(self) -> History:
        """Wait for a pending move, or finish it where its owner has died."""
        watched, since = None, 0.0
        while (history := self.ledger.read()).pending:
            number = len(history.moves) - 1
            if watched != (number, history.takeovers):
                watched, since = (number, history.takeovers), time.monotonic()
            if time.monotonic() - since < GRACE:
                time.sleep(0.2)
            elif self.ledger.claim(f"{number}.takeover{history.takeovers}", uuid4().hex):
                move = history.moves[number]
                if self._finish(number, move):
                    self.notes.append(f"Finished an interrupted {move.kind}: {self} is version {move.after}.")
        return history

    def promote(self, judged_against: str | None, version: str, verdict: str) -> None:
        while True:
            number = len(self.settle().moves)
            if (current := self.current()) == version:
                return
            if current != judged_against:
                raise LacksEvidence(
                    f"Not promoted: {self} moved to version {current} while version {version} was being judged "
                    "against the one before. Run the gate again."
                )
            move = Move("promotion", self.model, self.alias, current, version, verdict, uuid4().hex)
            if self.ledger.claim(str(number), str(move)) and self._finish(number, move):
                self.notes.append(f"Promoted: {self} is now version {version}.")
                return

    def roll_back(self) -> str:
        while True:
            history = self.settle()
            last, current = history.last, self.current()
            if len(self.ledger.read().moves) != len(history.moves):
                continue
            if last is None:
                raise InputError(f"No gate has promoted to {self}, so there is nothing to undo. Set it in MLflow.")
            if last.kind == "rollback":
                return f"The last promotion to {self} is already undone; nothing changed."
            if current != last.after:
                raise InputError(f"{self} was moved by hand after its last promotion. Move it back by hand.")
            if not self._exists(last.before):
                raise InputError(f"Version {last.before}, which {self} replaced, is deleted. Set the alias in MLflow.")
            move = Move("rollback", self.model, self.alias, current, last.before, None, uuid4().hex)
            if self.ledger.claim(str(len(history.moves)), str(move)) and self._finish(len(history.moves), move):
                back = f"is version {last.before} again" if last.before else "is unset again"
                return f"Rolled back version {current}: {self} {back}."

    def _finish(self, number: int, move: Move) -> bool:
        """Every step can be repeated. Returns false where a person's own change has made the move void."""
        current = self.current()
        possible = current == move.after or (current == move.before and self._exists(move.after))
        if (history := self.ledger.read()).ends[number]:  # we were taken for dead, and another gate ended it
            return history.ends[number] == "done"
        if possible:
            if current != move.after:
                self._point_at(move.after)
                self._undo_if_late(number)
            self._tag(move)
        self.ledger.claim(f"{number}.end", "done" if possible else "void")
        return possible

    def _undo_if_late(self, number: int) -> None:
        """A write that was stalled past the grace may have landed on a later move; put that one back."""
        history = self.ledger.read()
        if len(history.moves) > number + 1 and history.last and self.current() != history.last.after:
            self._point_at(history.last.after)

    def _point_at(self, version: str | None) -> None:
        if version is None:
            self.store.registry.delete_registered_model_alias(self.model, self.alias)
        else:
            self.store.registry.set_registered_model_alias(self.model, self.alias, version)

    def _tag(self, move: Move) -> None:
        if move.kind == "promotion":
            version, tags = move.after, {names.VERDICT_TAG: move.verdict, names.REPLACED_TAG: move.before or "none"}
        else:
            version, tags = move.before, {names.ROLLED_BACK_TAG: move.after or "none"}
        for key, value in tags.items() if self._exists(version) else ():
            self.store.registry.set_model_version_tag(self.model, version, key, value)

    def _exists(self, version: str | None) -> bool:
        try:
            return version is None or bool(resolve(ModelRef(self.model, version), self.store))
        except InputError:
            return False
