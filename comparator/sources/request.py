"""What the user said about how to read the sources."""

from dataclasses import dataclass, field

from comparator.evidence.design import Design
from comparator.metrics.names import DEFAULT_METRICS, Wanted


@dataclass(frozen=True)
class Request:
    metrics: tuple[Wanted, ...] = DEFAULT_METRICS
    design: Design | None = None
    # A metric or role, and the keys or columns that hold it. Each side uses the first that it has.
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    steps_are_folds: bool = False
    labels: tuple[object, ...] = ()
    thresholds: tuple[float, ...] | None = None  # of the side being read
    slices: tuple[str, ...] = ()
