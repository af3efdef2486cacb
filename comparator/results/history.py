"""The moves of an alias, with what each changed. It is shown, and never stored."""

from dataclasses import dataclass
from typing import Any, Literal

from comparator.results.document import as_json_data, renderer
from comparator.stats.spread import Estimate, Outcome
from comparator.text import counted


@dataclass(frozen=True)
class Change:
    """One metric of a promotion's verdict."""

    outcome: Outcome
    higher_is_better: bool
    relative: bool
    difference: Estimate
    margin: float | None  # the loss that a `not_worse` rule allowed


@dataclass(frozen=True)
class Step:
    kind: Literal["promotion", "rollback"]
    time: str | None  # in UTC, as ISO 8601
    before: str | None  # versions; null where the alias was unset
    after: str | None
    verdict: str | None  # the run's ID
    changes: dict[str, Change]  # the deciding metric first; empty where nothing was compared, or the verdict is gone


@dataclass(frozen=True)
class Drift:
    """The sum of one metric's changes since the last version that was shown to be better on it."""

    metric: str
    since: str  # that version, or else the one with which the promotions began
    promotions: int
    unknown: int  # of those, how many have no change on record
    total: float
    relative: bool
    margin: float | None  # as the last promotion had it
    past_margin: bool

    def in_words(self) -> str:
        total, margin = (f"{x:+.2%}" if self.relative else f"{x:+.3g}" for x in (self.total, self.margin or 0.0))
        past = f", which is past the margin of {margin.removeprefix('+')}" if self.past_margin else ""
        unknown = f" That leaves out {self.unknown:,} whose change is not on record." if self.unknown else ""
        over = counted(self.promotions, "promotion")
        return f"Since version {self.since}, the changes in {self.metric} sum to {total} over {over}{past}.{unknown}"


@dataclass(frozen=True)
class History:
    model: str
    alias: str
    current: str | None
    steps: tuple[Step, ...]  # the oldest first
    drifts: tuple[Drift, ...]

    def to_dict(self) -> dict[str, Any]:
        return dict(as_json_data(self))

    def __str__(self) -> str:
        return str(renderer().as_plain_text(self))
