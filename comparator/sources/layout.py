"""A way in which a source holds fold scores, and which of its keys could hold a metric."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from comparator.evidence.findings import Finding, finding
from comparator.evidence.fold_scores import Fold
from comparator.evidence.wanted import USUAL
from comparator.metrics.catalogue import KAPPA, LOSS
from comparator.metrics.metric import Metric
from comparator.metrics.names import VALIDATION, built_in, is_vague_kappa, stem, words
from comparator.options import Options
from comparator.sources.fold_names import squash
from comparator.sources.records import Recorded

Scores = list[tuple[Fold, float]]


@dataclass
class Layout:
    description: str
    keys: list[str]
    load: Callable[[list[str]], dict[str, Scores]]  # fetches only the keys that are chosen
    scorers: dict[str, str] = field(default_factory=dict)  # what a key really holds, such as a scikit-learn scorer
    by_scikit_learn: bool = False  # which negates losses, and calls a lone metric `score`
    usual: tuple[Metric, ...] = ()  # what the library that wrote it compares
    recorded: Recorded | None = None  # where our own helpers wrote it, so that a key means what it says
    origin: tuple[str, ...] = ()  # the candidate or model whose scores they are, where there are several
    parameters: dict[str, str] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def drop(self, message: str) -> None:
        """Leave out something that looks like a score. The verdict says so."""
        self.passed_over.append(message)
        self.findings.append(finding("passed-over", message))

    def candidates(self, metric: Metric, options: Options) -> list[str]:
        if named := named_keys(self.keys, metric, options):
            return named
        if metric.name in self.keys and (self.recorded or stem(metric.name) != metric.name):
            return [metric.name]
        if self.recorded and self.recorded.tracked:  # whose keys may be the user's own words
            return [key for key in self.keys if key == metric.standard_name or squash(key) == squash(metric.name)]
        return keys_that_could_be(metric, self.keys, self.scorers)


def sought(options: Options) -> tuple[Metric, ...]:
    """The metrics by which a layout is recognised."""
    return options.metrics or (*USUAL, *(each for each in options.implied_metrics if each not in USUAL))


def named_keys(keys: Sequence[str], metric: Metric, options: Options) -> list[str]:
    found = []
    for column in options.columns.get(metric.name, ()):
        found += [column] if column in keys else [key for key in keys if squash(key) == squash(column)]
    return list(dict.fromkeys(found))


def keys_that_could_be(metric: Metric, keys: Sequence[str], scorers: dict[str, str]) -> list[str]:
    target, qualifiers = stem(metric.name), VALIDATION.intersection(words(metric.name))
    keys = [key for key in keys if qualifiers.issubset(words(key))]
    found = [key for key in keys if target in (stem(key), stem(scorers.get(key, key)))]
    if target == KAPPA.name:
        return found or [key for key in keys if is_vague_kappa(scorers.get(key, key))]
    if target != LOSS.name:
        return found
    found = found or [key for key in keys if _is_loss(scorers.get(key, key))]
    # As Keras names them, a bare `loss` beside `val_loss` is the training loss.
    validated = any(VALIDATION.intersection(words(key)) for key in found)
    return [key for key in found if not (validated and words(key) == ("loss",))]


def names_a_loss(name: str) -> bool:
    metric = built_in(name)
    return metric is not None and metric.is_loss and metric != LOSS


def _is_loss(name: str) -> bool:
    return names_a_loss(name) and (stem(name) == "log_loss" or bool({"neg", "loss"} & set(words(name))))
