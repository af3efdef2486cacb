"""Move an alias: only ever from the version that the new one was judged against.

A move is claimed, and then ends as done or void. Only its owner sets the alias. Whoever finds a move
abandoned ends it by what the alias shows, so that no command makes a version live on another's behalf.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from uuid import uuid4

from comparator.errors import InputError, LacksEvidence, StoreError
from comparator.publish.ledger import End, Entry, Ledger, Move, MoveKind, Record
from comparator.publish.move_tags import mark_run, mark_versions
from comparator.store import Store
from comparator.store.failures import was_refused
from comparator.store.registry import ModelRef, aliases, resolve

GRACE = 5.0  # seconds that a pending move's owner gets before it is taken for dead


class Alias:
    def __init__(self, model: str, alias: str, store: Store, tell: Callable[[str], None]) -> None:
        """`tell` hears of each move as it happens, so that no later failure can hide it."""
        if reason := store.registry_host.why_no_aliases:
            raise InputError(f"{reason}, so nothing can be promoted there. Gate two versions, without --promote.")
        self.model, self.alias, self.store, self.tell = model, alias, store, tell
        self.current()  # a mistyped model is an error here, and never "no champion"
        self.ledger = Ledger(model, alias, store)
        self.moved: bool | None = False  # by us; None while that is not known

    def __str__(self) -> str:
        return f"{self.model}@{self.alias}"

    def current(self) -> str | None:
        return aliases(self.model, self.store).get(self.alias)

    def settle(self) -> Record:
        """Wait for a pending move, and end it if its owner has died."""
        watched, since = None, 0.0
        while pending := (history := self.ledger.read()).pending:
            if watched != pending:
                watched, since = pending, time.monotonic()
            if time.monotonic() - since < GRACE:
                time.sleep(0.2)
            else:
                self._end_abandoned(pending)
        return history

    def promote(self, judged_against: str | None, version: str, verdict: str) -> None:
        while True:
            history = self.settle()
            if (current := self.current()) == version:
                self.tell(f"{self} became version {version} meanwhile; nothing changed.")
                return
            if current != judged_against:
                raise LacksEvidence(
                    f"Not promoted: {self} moved to version {current} while version {version} was being judged "
                    "against the one before. Run the gate again."
                )
            if self._make(self._move("promotion", current, version, verdict), history):
                return

    def roll_back(self) -> None:
        while True:
            history = self.settle()
            last, current = history.last_done, self.current()
            if self.ledger.read() != history:
                continue
            if last is None:
                raise InputError(f"No gate has promoted to {self}, so there is nothing to undo. Set it in MLflow.")
            if last.kind == "rollback":
                self.tell(f"The last promotion to {self} is already undone; nothing changed.")
                return
            if current != last.after:
                raise InputError(f"{self} was moved by hand after its last promotion. Move it back by hand.")
            if not self._exists(last.before):
                raise InputError(f"Version {last.before}, which {self} replaced, is deleted. Set the alias in MLflow.")
            if self._make(self._move("rollback", current, last.before, None), history):
                return

    def _move(self, kind: MoveKind, before: str | None, after: str | None, verdict: str | None) -> Move:
        return Move(kind, self.model, self.alias, before, after, verdict, uuid4().hex, int(time.time() * 1000))

    def _make(self, move: Move, history: Record) -> bool:
        """False if the move was overtaken, and must be thought through again."""
        if not (entry := self.ledger.claim(move, history)):
            return False
        try:
            mark_run(move, "pending", self.store)
            if self.current() == move.before and not self.ledger.end_of(entry):
                self._write(move)
        finally:
            if self.moved is False:
                with suppress(Exception):  # if it stays pending, the next command ends it
                    mark_run(move, "not promoted", self.store)
                    self.ledger.end(entry, "void")
            elif self.moved:
                self._end_own(entry)
        return bool(self.moved)

    def _write(self, move: Move) -> None:
        def has_landed() -> bool:
            with suppress(Exception):
                return self.store.until_seen(lambda: self.current() == move.after)
            return False

        self.moved = None
        try:
            self._point_at(move.after)
        except BaseException as error:
            if has_landed():  # only the reply was lost
                self.moved = True
            elif was_refused(error) or not self.store.registry_host.is_remote:
                self.moved = False
            else:
                self.tell(f"It is not known whether {self} moved. The next promotion or rollback will find out.")
            if not (self.moved and isinstance(error, Exception)):
                raise
        else:
            self.moved = True
            has_landed()  # so that whoever sees the move ended sees the alias too

    def _end_own(self, entry: Entry) -> None:
        move = entry.move
        self.tell(_told(move, str(self)))
        self._leave_traces(move)
        try:
            end = self.ledger.end(entry, "done")
        except Exception:
            self.tell("The move's record could not be closed. The next promotion or rollback will close it.")
            return
        if end == "void":
            self._take_back(move)

    def _take_back(self, move: Move) -> None:
        """We stalled and were taken for dead, so our write came too late, perhaps on top of a later move."""
        entries = self.settle().entries
        later = entries[[entry.move for entry in entries].index(move) :]
        rightful = next((entry.move for entry in reversed(later) if entry.end == "done"), None)
        version = rightful.after if rightful else move.before
        if self.current() == move.after != version:
            self._point_at(version)
        self.moved = False
        self.tell(f"That move came after it was given up, and is undone: {self} is {_named(version)}.")
        mark_versions(move, self.model, self.store, undone=True)
        mark_run(move, "not promoted", self.store)
        raise StoreError(f"MLflow took over {GRACE:g} seconds to move {self}. Check the server, and try again.")

    def _end_abandoned(self, entry: Entry) -> None:
        move, current = entry.move, self.current()
        seen: End = "done" if current == move.after else "void"
        self._revise(move, seen)  # before the end, so that this is done again if we too are cut off
        if (end := self.ledger.end(entry, seen)) != seen:
            self._revise(move, end)
        if end == "done":
            self.tell(f"An interrupted {move.kind} had already made {self} {_named(move.after)}.")
        else:
            self.tell(f"An interrupted {move.kind} to {_named(move.after)} is cancelled: {self} is {_named(current)}.")

    def _revise(self, move: Move, end: str) -> None:
        if end == "done":
            self._leave_traces(move, revise=True)
            return
        try:
            mark_run(move, "not promoted", self.store, revise=True)
        except Exception:
            self.tell(f"The verdict's run, {move.verdict}, could not be marked as not promoted.")

    def _leave_traces(self, move: Move, revise: bool = False) -> None:
        """Tags are a courtesy: the ledger and the alias are the truth."""
        try:
            mark_run(move, "promoted", self.store, revise=revise)
        except Exception:
            self.tell(f"The verdict's run, {move.verdict}, could not be marked as promoted.")
        try:
            mark_versions(move, self.model, self.store)
        except Exception:
            self.tell("The versions' tags could not be set, so they may be out of date.")

    def _point_at(self, version: str | None) -> None:
        if version is None:
            self.store.registry.delete_registered_model_alias(self.model, self.alias)
        else:
            self.store.registry.set_registered_model_alias(self.model, self.alias, version)

    def _exists(self, version: str | None) -> bool:
        try:
            return version is None or bool(resolve(ModelRef(self.model, version), self.store))
        except InputError:
            return False


def _told(move: Move, alias: str) -> str:
    if move.kind == "promotion":
        return f"Promoted: {alias} is now version {move.after}."
    return f"Rolled back version {move.before}: {alias} is {_named(move.after)} again."


def _named(version: str | None) -> str:
    return f"version {version}" if version else "unset"
