"""A team's settings and the rules of its gate: the shape of a policy file."""

from dataclasses import dataclass
from math import isfinite
from typing import Literal

from comparator.errors import InputError
from comparator.metrics.rows import TaskKind

VERSION = 2
Value = bool | int | float | str
EnvManager = Literal["local", "uv", "virtualenv", "conda"]


@dataclass(frozen=True)
class PolicyRule:
    """One requirement on one metric: `require`, `at_least` or `at_most`."""

    metric: str
    require: Literal["better", "not_worse"] | None = None
    margin: float | None = None
    slice: str | None = None  # the rule must then hold for every value of this column
    at_least: float | None = None
    at_most: float | None = None
    min_rows: int | None = None  # smaller slices are skipped, and named

    def __post_init__(self) -> None:
        which = f"The rule on {self.metric}"
        if [self.require, self.at_least, self.at_most].count(None) != 2:
            raise InputError(f"{which} must have exactly one of require, at_least and at_most")
        if not all(isfinite(x) for x in (self.margin, self.at_least, self.at_most) if x is not None):
            raise InputError(f"{which} must have finite numbers")
        if self.require is None and self.margin is not None:
            raise InputError(f"{which} sets a floor or ceiling, which takes no margin")
        if self.min_rows is not None and not (self.slice and self.min_rows > 0):
            raise InputError(f"{which} has min_rows, which needs a slice and a number above zero")
        if self.require == "not_worse" and not (self.margin or 0) > 0:
            raise InputError(f"{which} is not_worse, which needs its own margin above zero")
        if self.slice == "":
            raise InputError(f"{which} has an empty slice; name a column")
        if (self.margin or 0) < 0:
            raise InputError(f"{which} needs a margin of zero or more")


@dataclass(frozen=True)
class Policy:
    """The settings are the flags of the same names, and flags override them."""

    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012

    version: Literal[1, 2] = 2
    rules: tuple[PolicyRule, ...] = ()
    allow_first: bool = False
    metrics: tuple[str, ...] | None = None
    margin: float | None = None
    confidence: float | None = None
    design: str | None = None
    rule: Literal["calibrated", "classic"] | None = None
    seed: int | None = None
    resamples: int | None = None
    columns: dict[str, str | tuple[str, ...]] | None = None
    where: dict[str, Value | tuple[Value, ...]] | None = None
    across: str | None = None
    steps_are_folds: bool | None = None
    labels: tuple[Value, ...] | None = None
    thresholds: tuple[float, ...] | dict[str, tuple[float, ...]] | None = None
    slices: tuple[str, ...] | None = None
    search_slices: bool | None = None
    task: TaskKind | None = None
    positive: Value | None = None
    at_least: dict[str, float] | None = None
    at_most: dict[str, float] | None = None
    unscored: dict[str, float] | None = None
    accept: tuple[str, ...] | None = None
    env_manager: EnvManager | None = None
    timeout: float | None = None
