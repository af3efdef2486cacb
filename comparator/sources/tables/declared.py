"""A table's own word on which of its columns are scores."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from comparator.sources.tables.table import Table

DECLARED = "examples"  # the key of a table's metadata under which its source says what it holds


@dataclass(frozen=True)
class Declared:
    """What a source that knows its own scores says of them. It is stored by `log_scores`."""

    scores: Mapping[str, bool | None]  # whether higher is better; the first decides
    extras: Mapping[str, bool | None] = field(default_factory=dict)  # compared only when they are named
    scorers: str | None = None

    @staticmethod
    def of(table: Table) -> Declared | None:
        return Declared(**table.metadata[DECLARED]) if DECLARED in table.metadata else None

    def as_metadata(self) -> dict[str, Any]:
        return {DECLARED: vars(self)}
