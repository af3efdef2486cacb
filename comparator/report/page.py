"""What every format shows, as text that is ready to lay out."""

from dataclasses import dataclass
from math import floor, log10
from typing import Literal

from comparator.evidence.findings import Finding
from comparator.names import PlotName
from comparator.results.comparison import Comparison
from comparator.stats.spread import Estimate

UNKNOWN = "n/a"
# A terminal shows the answer, Markdown the summary too, and the report or --verbose everything.
Level = Literal["answer", "summary", "detail"]


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[str]]
    words: tuple[int, ...] = (0,)  # the columns that hold words; the others hold figures
    note: str = ""
    level: Level = "summary"
    marked: tuple[int, ...] = ()  # the rows that stand out


@dataclass(frozen=True)
class Plot:
    name: PlotName
    caption: str
    png: bytes


@dataclass(frozen=True)
class Page:
    status: str
    tone: str  # the outcome whose colour it takes
    summary: str
    basis: str
    grids: list[Grid]
    findings: tuple[Finding, ...] = ()
    command: str | None = None
    title: str = ""
    reading: str = ""  # the task, the sides' layouts, and whatever was guessed
    size: str = ""  # of the change, for where no table stands beside the answer
    alerts: tuple[str, ...] = ()  # what else bears on the decision
    warnings: tuple[str, ...] = ()  # the same in a few words, for above a description's fold
    next_step: str = ""
    told: tuple[Finding, ...] = ()  # the findings that the alerts or the next step give

    @property
    def untold(self) -> list[Finding]:
        """The findings that the answer does not already give."""
        return [each for each in self.findings if each not in self.told]


def decimals(*values: float | None) -> int:
    """Four decimals, or more where that would show fewer than two digits of the largest value."""
    largest = max((abs(value) for value in values if value), default=1.0)
    return 1 if largest >= 100 else min(max(4, 1 - floor(log10(largest))), 12)


def places_of(metric: Comparison) -> int:
    if metric.is_relative:
        return decimals(metric.baseline.value, metric.candidate.value)
    return decimals(metric.difference.value, metric.difference.low, metric.difference.high)


def with_arrow(name: str, higher_is_better: bool) -> str:
    return f"{name} {'↑' if higher_is_better else '↓'}"


def figure(value: float | None, places: int = 4, sign: str = "") -> str:
    return UNKNOWN if value is None else f"{value + 0.0:{sign}.{places}f}"


def interval(estimate: Estimate, places: int = 4, sign: str = "") -> str:
    if estimate.low is None:
        return UNKNOWN
    return f"[{figure(estimate.low, places, sign)}, {figure(estimate.high, places, sign)}]"


def relative(change: Estimate) -> list[str]:
    """A change that is a share of the baseline, and its interval."""
    value, low, high = (UNKNOWN if x is None else f"{x + 0.0:+.2%}" for x in (change.value, change.low, change.high))
    return [value, UNKNOWN if change.low is None else f"[{low}, {high}]"]


def change_cells(change: Estimate, places: int, is_relative: bool) -> list[str]:
    return relative(change) if is_relative else [figure(change.value, places, "+"), interval(change, places, "+")]


def p_value(value: float | None, mark: str = "") -> str:
    return UNKNOWN if value is None else f"{value:.3g}{mark}"


def percent(confidence: float) -> str:
    return f"{confidence * 100:g}%"
