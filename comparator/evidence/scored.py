"""One side's scores for each metric: those that it logged, and those that its predictions give."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256

import numpy as np

from comparator.arrays import Array, Floats
from comparator.evidence.findings import Finding, finding
from comparator.evidence.fold_scores import FoldScores
from comparator.evidence.forms import Forms
from comparator.evidence.side import Evidence
from comparator.evidence.signs import Signed, with_sign
from comparator.evidence.structure import Structure
from comparator.metrics.catalogue import LOSS
from comparator.metrics.metric import Metric
from comparator.metrics.names import built_in
from comparator.metrics.rows import Rows


@dataclass
class Scored:
    evidence: Evidence
    loss: str | None  # which loss `loss` is
    forms: Forms | None = None
    rows: Rows | None = None
    metrics: dict[str, Metric] = field(default_factory=dict)  # as this side defines them
    by_fold: dict[str, Signed] = field(default_factory=dict)
    by_rows: set[str] = field(default_factory=set)
    findings: list[Finding] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.evidence.name

    def as_logged(self, name: str) -> bool:
        """Whether nothing but the run's own word stands behind these scores."""
        return name in self.by_fold and name not in self.by_rows


def score(
    side: Evidence,
    wanted: Sequence[Metric],
    loss: str | None,
    forms: Forms | None,
    structure: Structure | None,
    weight: Array | None,
) -> Scored:
    scored = Scored(side, loss, forms)
    for metric in wanted:
        defined = as_defined(metric, loss)
        scored.metrics[metric.name] = defined.for_task(forms.task.kind) if forms else defined
        superseded = side.tracked and forms and defined.formula  # its rows give the same, under any reading
        if (logged := side.logged_as(metric)) and not superseded:
            scored.by_fold[metric.name] = with_sign(logged, defined, side.name)
    given = [metric for metric in scored.metrics.values() if forms and forms.gives(metric)]
    given = [metric for metric in given if not (metric.of_series and metric.name in scored.by_fold)]  # as it was logged
    if forms and structure and given:
        structure = structure.of_side(len(forms.read))
        own_weight = weight if weight is None or len(weight) == len(forms.read) else np.resize(weight, len(forms.read))
        scored.rows = forms.rows(given, own_weight)
        for name, made in fold_values(scored.rows, given, structure).items():
            _take_from_rows(scored, name, made, structure)
    return scored


def fold_values(rows: Rows, metrics: Sequence[Metric], structure: Structure) -> dict[str, Floats]:
    folds = structure.each_fold() if structure.count > 1 else []
    values = [[metric.value(fold) for metric in metrics] for fold in map(rows.take, folds)]
    return {metric.name: np.array([row[place] for row in values]) for place, metric in enumerate(metrics)}


def weighting_of(weight: Array | None) -> str | None:
    """Equal for the same weights in any order and at any scale. The method is part of the stored format."""
    if weight is None:
        return None
    return sha256(np.sort(weight / weight.mean()).round(5).astype("<f8").tobytes()).hexdigest()[:32]


def as_defined(metric: Metric, loss: str | None) -> Metric:
    """`loss` stands for whichever loss a side names."""
    if metric.standard_name == LOSS.name and (known := built_in(loss or "")):
        signed = known if metric.sign > 0 else known.negated()
        return replace(signed, name=metric.name, direction_stated=metric.direction_stated)
    return metric


def _take_from_rows(scored: Scored, name: str, made: Floats, structure: Structure) -> None:
    logged = scored.by_fold.get(name)
    if logged and made.any() and _agree(logged.scores.values, 100 * made):  # in percent, so the rows' own serve
        logged = None
        del scored.by_fold[name]
    if logged and not _agree(logged.scores.values, made):
        message = f"{scored.name}'s logged {name} scores disagree with its predictions, and are what is judged."
        scored.findings.append(finding("predictions-disagree", message))
        return
    scored.by_rows.add(name)
    if logged:
        scored.by_fold[name] = Signed(logged.scores)  # the predictions bear out its sign
    elif not np.isfinite(made).all():
        message = f"{scored.name}'s {name} is undefined in some folds, so it has no figures over folds."
        scored.findings.append(finding("undefined", message))
    elif len(made):
        repeats = tuple(range(structure.repeats)) if structure.repeats > 1 and structure.folds > 1 else ()
        folds = tuple(range(len(made) // max(len(repeats), 1)))
        scored.by_fold[name] = Signed(FoldScores(made, folds, repeats, made_here=True))


def _agree(logged: Array, made: Array) -> bool:
    """Allows for single precision, and for scores that were rounded when logged."""
    return len(logged) == len(made) and any(
        np.allclose(logged, values, rtol=1e-5, atol=1e-9) for values in (made, *(made.round(d) for d in range(2, 7)))
    )
