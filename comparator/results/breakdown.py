"""Where a change comes from: what a verdict keeps for its slices and plots."""

from dataclasses import dataclass
from typing import Literal

from comparator.arrays import Array
from comparator.stats.spread import Estimate, Outcome

Series = tuple[float, ...]
Matrix = tuple[Series, ...]
Cell = int | float | str
Predicted = Literal["label", "score", "probability of the truth"]


def as_series(values: Array) -> Series:
    """Seven digits are more than any plot or table shows."""
    return tuple(float(f"{value:.7g}") for value in values.tolist())


@dataclass(frozen=True)
class Slice:
    """One metric on the rows with one value of a column. The interval is adjusted for the number of slices."""

    column: str
    value: str
    metric: str
    rows: int
    outcome: Outcome
    baseline: float | None
    candidate: float | None
    difference: Estimate
    unseen: float | None


@dataclass(frozen=True)
class Range:
    """Both ends are included. An open end is null."""

    low: float | str | None  # text for a date or a duration
    high: float | str | None


@dataclass(frozen=True)
class WeakSlice:
    """Rows on which the deciding metric is worse. The interval is adjusted for all the segments that were searched."""

    conditions: dict[str, str | Range | None]  # by column; null for an empty cell
    metric: str  # a plain error stands in where the rows are nearly all of one class
    rows: int
    baseline: float | None
    candidate: float | None
    difference: Estimate


@dataclass(frozen=True)
class WorsenedRow:
    id: str
    truth: Cell | None  # null for a per-example score
    baseline: Cell
    candidate: Cell


@dataclass(frozen=True)
class ChangedRows:
    fixed: int
    broken: int
    right_or_wrong: bool  # otherwise those count the rows that came closer, and went further off
    predicted: Predicted  # what `worsened` shows of each model
    worsened: tuple[WorsenedRow, ...]  # the costliest first


@dataclass(frozen=True)
class DataSet:
    """The deciding metric on one of many data sets, in its own units."""

    name: str
    outcome: Outcome | None  # null where the set's own spread is unknown
    baseline: float
    candidate: float
    difference: Estimate


@dataclass(frozen=True)
class Matrices:
    """Rows, or their weight, by true class and predicted class, in one repeat on average."""

    labels: tuple[str, ...]
    baseline: Matrix
    candidate: Matrix
    kappa_power: int | None  # of the weights; null if no kappa is compared
    kappa_change: Matrix | None  # each cell's part in the change of kappa


@dataclass(frozen=True)
class Confusion:
    """The rows, or their weight, of one class that were called another."""

    true: str
    predicted: str
    baseline: float
    candidate: float


@dataclass(frozen=True)
class Curve:
    """Points along one model's thresholds, from the strictest."""

    recall: Series
    false_alarms: Series
    precision: Series


@dataclass(frozen=True)
class Curves:
    baseline: Curve
    candidate: Curve
    prevalence: float


@dataclass(frozen=True)
class OverTime:
    """The change in the deciding metric, period by period."""

    starts: tuple[str, ...]
    rows: tuple[int, ...]
    changes: Series


@dataclass(frozen=True)
class Band:
    """One model's residuals, truth minus prediction, in bins of its predictions that hold equal weight."""

    predicted: Series
    mean: Series
    low: Series  # the 10th percentile
    high: Series  # the 90th
    histogram: Series  # shares of all its residuals, in equal bins from -limit to +limit; the ends hold the rest


@dataclass(frozen=True)
class Residuals:
    baseline: Band
    candidate: Band
    limit: float
