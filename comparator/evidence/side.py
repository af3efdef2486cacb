"""All that is known about one side of a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from comparator.evidence.design import Design
from comparator.evidence.findings import Finding
from comparator.evidence.fold_scores import FoldScores
from comparator.evidence.predictions import Predictions

Basis = Literal["recorded", "stated", "rows", "parameters", "layout", "assumed"]


@dataclass(frozen=True)
class Side:
    """Which model this is, and how it was read."""

    name: str
    source: str | None = None  # reads the same evidence again; null for a DataFrame
    layout: str = ""
    keys: dict[str, str] = field(default_factory=dict)  # the key or column behind each metric
    loss: str | None = None
    run_id: str | None = None
    experiment_id: str | None = None
    model_name: str | None = None
    model_version: str | None = None


@dataclass(frozen=True)
class Evidence:
    side: Side
    scores: Mapping[str, FoldScores] = field(default_factory=dict)
    predictions: Predictions | None = None
    available: tuple[str, ...] = ()  # every metric in the source, wanted or not
    columns: tuple[str, ...] = ()  # of the table that it was read from
    design: Design | None = None
    design_basis: Basis = "assumed"
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    split_parameters: Mapping[str, str] = field(default_factory=dict)  # these must match
    seed: str | None = None  # may or may not draw the splits
    dataset: str | None = None  # MLflow's digest, which also changes with the features
    parameters: Mapping[str, str] = field(default_factory=dict)
    passed_over: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def name(self) -> str:
        return self.side.name
