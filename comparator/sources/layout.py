"""A way in which a source holds fold scores, and the choice of the wanted metrics from it."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from comparator.errors import InputError
from comparator.evidence.findings import Finding, finding
from comparator.evidence.fold_scores import Fold, arrange
from comparator.evidence.side import Evidence, Side
from comparator.metrics.catalogue import LOSSES
from comparator.metrics.names import TRAINING, VALIDATION, Wanted, stem, words
from comparator.sources.fold_names import squash
from comparator.sources.request import Request
from comparator.text import listing

Scores = list[tuple[Fold, float]]


@dataclass
class Layout:
    description: str
    keys: list[str]
    load: Callable[[list[str]], dict[str, Scores]]  # fetches only the keys that are chosen
    scorers: dict[str, str] = field(default_factory=dict)  # the scikit-learn scorer behind a key
    exact: bool = False  # our own helpers wrote it, so a key means what it says
    parameters: dict[str, str] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def drop(self, message: str) -> None:
        """Leave out something that looks like a score. The verdict says so."""
        self.passed_over.append(message)
        self.findings.append(finding("passed-over", message))

    def candidates(self, metric: Wanted, request: Request) -> list[str]:
        for column in request.columns.get(metric.name, ()):
            if named := [key for key in self.keys if squash(key) == squash(column)]:
                return [column] if column in named else named
        target = stem(metric.name)
        if metric.name in self.keys and (self.exact or target != metric.name):
            return [metric.name]
        qualifiers = VALIDATION.intersection(words(metric.name))
        keys = [key for key in self.keys if qualifiers.issubset(words(key))]
        found = [key for key in keys if target in (stem(key), stem(self.scorers.get(key, key)))]
        if target == "loss" and not found:
            found = [key for key in keys if _is_loss(self.scorers.get(key, key))]
        # As Keras names them, a bare `loss` beside `val_loss` is the training loss.
        if target == "loss" and any(VALIDATION.intersection(words(key)) for key in found):
            found = [key for key in found if words(key) != ("loss",)]
        return found


def read_layout(layout: Layout, side: Side, request: Request) -> Evidence:
    chosen = _choose(layout, side.name, request)
    loaded = layout.load(list(dict.fromkeys(chosen.values())))
    scores = {}
    loss = side.loss
    for metric, key in chosen.items():
        meaning = layout.scorers.get(key, key)
        negated = _sign_differs(metric, key, layout, loaded[key], side.loss)
        values = [(fold, -value if negated else value) for fold, value in loaded[key]]
        scores[metric.name] = arrange(f"{side.name}'s {key}", values, request.design)
        if stem(metric.name) == "loss" and stem(meaning) in LOSSES:
            loss = stem(meaning)
    unused = [key for key in layout.keys if key not in chosen.values()]
    keys = {metric.name: key for metric, key in chosen.items()}
    return Evidence(
        side=replace(side, layout=layout.description, keys=keys, loss=loss),
        scores=scores,
        available=tuple(layout.keys),
        parameters=layout.parameters,
        passed_over=(*layout.passed_over, *_reasons(unused)),
        findings=tuple(replace(f, message=f"{side.name}: {f.message}") for f in layout.findings),
    )


def _choose(layout: Layout, name: str, request: Request) -> dict[Wanted, str]:
    chosen = {}
    for metric in request.metrics:
        keys = layout.candidates(metric, request)
        if len(keys) > 1:
            flags = " or ".join(f"--column {shlex.quote(f'{metric.name}={key}')}" for key in keys[:12])
            raise InputError(f"In {name}, {metric.name} could be any of {listing(keys)}. Choose with {flags}.")
        if keys:
            chosen[metric] = keys[0]
    return chosen


def _sign_differs(metric: Wanted, key: str, layout: Layout, scores: Scores, loss: str | None) -> bool:
    """scikit-learn negates losses, so that higher is always better; a search's own scorers do so unannounced."""
    negated = "neg" in words(layout.scorers.get(key, key))
    if metric.higher_is_better:
        return "neg" in words(metric.name) and not negated
    never_negative = key in layout.scorers or stem(key) in LOSSES or loss in LOSSES
    return negated or (never_negative and not any(value > 0 for _, value in scores))


def _is_loss(name: str) -> bool:
    return stem(name) == "log_loss" or (stem(name) in LOSSES and bool({"neg", "loss"} & set(words(name))))


def _reasons(keys: Iterable[str]) -> list[str]:
    return [f"{key}: {'a training score' if TRAINING.intersection(words(key)) else 'not asked for'}." for key in keys]
