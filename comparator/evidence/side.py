"""All that is known about one side of a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from comparator.evidence.design import Claim, SameSplits
from comparator.evidence.examples import Examples
from comparator.evidence.findings import Finding
from comparator.evidence.fold_scores import FoldScores
from comparator.evidence.guesses import Guess
from comparator.evidence.predictions import Predictions
from comparator.metrics.metric import Metric
from comparator.metrics.names import measure_alike
from comparator.metrics.rows import Class, TaskKind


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
    where: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the values of the rows or runs that were kept

    @property
    def identifier(self) -> str:
        return self.run_id or self.source or self.name


@dataclass(frozen=True)
class Logged:
    """One metric's fold scores, with the sign that they were logged with."""

    metric: Metric
    scores: FoldScores
    says_negated: bool = False  # in the name of its key or scorer
    by_scikit_learn: bool = False  # which negates losses unannounced
    vague_key: str | None = None  # a key that could hold either kind of kappa


@dataclass(frozen=True)
class TaskClaim:
    """What a helper was told of the task, or inferred."""

    kinds: tuple[TaskKind, ...] = ()  # the likeliest first
    stated: bool = False
    positive: Class | None = None
    positive_stated: bool = False
    order: tuple[Class, ...] = ()  # of two classes or of words: the model's scores rise along it


@dataclass(frozen=True)
class DataSets:
    """One side's evidence on each of many data sets."""

    column: str
    read: Mapping[str, "Evidence"]
    unread: Mapping[str, str]  # each with the reason


@dataclass(frozen=True)
class Evidence:
    side: Side
    logged: tuple[Logged, ...] = ()
    predictions: Predictions | None = None
    examples: Examples | None = None
    data_sets: DataSets | None = None
    numbers: Mapping[str, float] = field(default_factory=dict)  # single values, for floors and ceilings
    available: tuple[str, ...] = ()  # every metric in the source, wanted or not
    chosen: tuple[Metric, ...] = ()  # those that the user gave a helper, in their order
    tracked: bool = False  # track_cv made the logged scores, from the predictions
    scorers: Mapping[str, str] = field(default_factory=dict)  # the scikit-learn scorer behind a key of track_cv
    weighting: str | None = None  # a digest of the weights behind the logged scores
    origin: tuple[str | None, ...] = ()  # which table, candidate or model it is, where a run holds several
    columns: tuple[str, ...] = ()  # of the table that it was read from
    task: TaskClaim = field(default_factory=TaskClaim)
    design: Claim | None = None
    same_splits: SameSplits | None = None
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    split_parameters: Mapping[str, str] = field(default_factory=dict)  # these must match
    seed: str | None = None  # may or may not draw the splits
    dataset: str | None = None  # MLflow's digest, which also changes with the features
    parameters: Mapping[str, str] = field(default_factory=dict)  # as logged, secrets and all
    tried: int = 1  # how many models it was chosen from, on these same rows
    passed_over: tuple[str, ...] = ()
    guesses: tuple[Guess, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def name(self) -> str:
        return self.side.name

    def rows_digest(self) -> int | None:
        """Equal for sides that were scored on the same rows in the same folds."""
        if self.examples:
            return hash(self.examples.keys.tobytes())
        return self.predictions.digest() if self.predictions else None

    def renamed(self, name: str) -> "Evidence":
        return replace(self, side=replace(self.side, name=name))

    def logged_as(self, metric: Metric) -> Logged | None:
        namesake = next((each for each in self.logged if each.metric.name == metric.name), None)
        return namesake or next((each for each in self.logged if measure_alike(each.metric, metric)), None)
