"""The choices that a comparison is made under."""

from dataclasses import dataclass
from math import isfinite
from typing import Literal

from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.metrics.names import DEFAULT_METRICS, Wanted
from comparator.stats.resampling import Progress

Rule = Literal["calibrated", "classic"]
MAX_RESAMPLES = 1_000_000


@dataclass(frozen=True)
class Settings:
    metrics: tuple[Wanted, ...] = DEFAULT_METRICS
    margin: float = 0.0
    confidence: float = 0.95
    design: Design | None = None
    rule: Rule = "calibrated"
    seed: int = 0
    resamples: int = 9999
    progress: Progress = lambda steps, _description: steps

    def __post_init__(self) -> None:
        if len({metric.name for metric in self.metrics}) < len(self.metrics):
            raise InputError("A metric is named twice. Give each --metric once.")
        if not (isfinite(self.margin) and self.margin >= 0):
            raise InputError(f"The margin is {self.margin}. Give a --margin of zero or more.")
        if not 0.5 <= self.confidence < 1:
            raise InputError(f"The confidence is {self.confidence}. Give one from 0.5 to below 1, as 0.95.")
        if self.rule not in ("calibrated", "classic"):
            raise InputError(f"There is no rule '{self.rule}'. Use calibrated or classic.")
        if self.seed < 0:
            raise InputError(f"The seed is {self.seed}. Give a whole number, zero or more.")
        if not 99 <= self.resamples <= MAX_RESAMPLES:
            raise InputError(f"--resamples is {self.resamples}. Give from 99 to {MAX_RESAMPLES:,}.")

    @property
    def alpha(self) -> float:
        return round(1 - self.confidence, 15)  # so that 0.9 gives 0.1, and not a hair less
