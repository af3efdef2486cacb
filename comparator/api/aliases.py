"""What can be asked of an alias without judging anything: its history, and a rollback."""

import logging
from collections.abc import Callable

from comparator.errors import InputError
from comparator.publish.history import history_of
from comparator.publish.promotion import Alias
from comparator.results.history import History
from comparator.store import Store
from comparator.store.registry import ModelRef

_LOG = logging.getLogger("comparator")


def history(alias: str, *, tracking_uri: str | None = None) -> History:
    """The promotions and rollbacks of `models:/NAME@ALIAS`, with what they have changed in all. Writes nothing."""
    with Store(tracking_uri).session() as store:
        return history_of(*_model_and_alias(alias, "A history"), store)


def rollback(alias: str, *, tracking_uri: str | None = None) -> str:
    """Undo the last promotion to `models:/NAME@ALIAS`, and say what was done. A second call changes nothing."""
    told: list[str] = []
    try:
        roll_back(alias, tracking_uri, told.append)
    except BaseException:
        for line in told:
            _LOG.warning(line)
        raise
    return " ".join(told)


def roll_back(alias: str, tracking_uri: str | None, tell: Callable[[str], None]) -> None:
    with Store(tracking_uri).session() as store:
        Alias(*_model_and_alias(alias, "A rollback"), store, tell).roll_back()


def _model_and_alias(text: str, subject: str) -> tuple[str, str]:
    ref = ModelRef.parse(text) if "@" in text else None
    if ref is None or ref.alias is None:
        raise InputError(f"{subject} needs an alias. Write models:/NAME@ALIAS.")
    return ref.name, ref.alias
