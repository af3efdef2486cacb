"""What two sides' predictions add to a comparison: paired rows, and fold scores made from them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from comparator.arrays import Array
from comparator.errors import InputError
from comparator.evidence.findings import Finding, finding
from comparator.evidence.fold_scores import FoldScores
from comparator.evidence.forms import offers, prepare, shared_scale
from comparator.evidence.joining import Structure, join
from comparator.evidence.predictions import Predictions
from comparator.evidence.scale import Column
from comparator.evidence.side import Evidence
from comparator.metrics.catalogue import LOSSES, METRICS, Metric
from comparator.metrics.names import Wanted, stem
from comparator.metrics.own import as_metric
from comparator.metrics.rows import Rows
from comparator.options import Settings
from comparator.text import listing


@dataclass(frozen=True)
class RowPairs:
    baseline: Rows
    candidate: Rows
    structure: Structure
    metrics: Mapping[str, Metric]  # those that the rows decide
    slices: Mapping[str, Column]
    by_id: bool


def use_predictions(
    baseline: Evidence, candidate: Evidence, settings: Settings, findings: list[Finding]
) -> tuple[Evidence, Evidence, RowPairs | None]:
    """Both sides with every fold score that their predictions give, and the paired rows if both have them."""
    sides = [baseline, candidate]
    read = {n: side.predictions for n, side in enumerate(sides) if side.predictions}
    if read and (baseline.scores or candidate.scores) and all(own.folds * own.repeats == 1 for own in read.values()):
        message = "The predictions have no folds to match the logged scores, so the logged scores are judged."
        findings.append(finding("predictions-disagree", message))
        read = {}
    if not read:
        return baseline, candidate, None
    if len(read) == 2:
        read = dict(enumerate(join(read[0], read[1], (baseline.name, candidate.name))))
    else:
        lacking = sides[1 - min(read)].name
        findings.append(finding("predictions-one-side", f"{lacking} has no predictions, so the fold scores decide."))
    structure = Structure.of(*read.values())
    scale = shared_scale(read.values())

    rows, decided = {}, []
    for n, own in read.items():
        loss = sides[n].side.loss or _usual_loss(own, (baseline, candidate)[1 - n])
        defined = {wanted.name: _definition(wanted, loss) for wanted in settings.metrics}
        metrics = {name: metric for name, metric in defined.items() if metric and offers(own, metric, scale)}
        rows[n] = prepare(own, sides[n].name, scale, metrics.values())
        if not sides[n].side.loss and any(stem(name) == "loss" for name in metrics):
            sides[n] = replace(sides[n], side=replace(sides[n].side, loss=loss))
        sides[n], agreeing = _with_fold_scores(sides[n], rows[n], metrics, structure, findings)
        decided.append({name: metrics[name] for name in agreeing})
    if any(len(each.label) for each in rows.values()):
        _note_cuts({sides[n].name: own for n, own in read.items()}, findings)

    designs = [design for design in (settings.design, baseline.design, candidate.design) if design]
    if len(read) < 2 or any(design.kind in ("shuffle", "independent") for design in designs):
        return sides[0], sides[1], None
    shared = {name: metric for name, metric in decided[0].items() if name in decided[1]}
    by_id = all(own.ids for own in read.values()) and read[0].folds == read[1].folds
    if read[0].folds != read[1].folds:
        message = "Only one side has a fold column; it is used for both."
        findings.append(finding("pairing-assumed", message, "Add one to the other."))
    slices = {**read[1].slices, **read[0].slices}
    return sides[0], sides[1], RowPairs(rows[0], rows[1], structure, shared, slices, by_id)


def _usual_loss(own: Predictions, other: Evidence) -> str | None:
    """Where no loss is recorded: the other side's, or the one that both sides' columns suggest."""
    if other.side.loss or other.predictions is None:
        return other.side.loss
    sides = (own, other.predictions)
    if all(side.probabilities is not None for side in sides):
        return "log_loss"
    continuous = all(side.score is not None or side.probabilities is not None for side in sides)
    return "mse" if (continuous or own.truth.is_continuous) and (own.truth.words is None or own.scale) else None


def _definition(wanted: Wanted, loss: str | None) -> Metric | None:
    if wanted.own:
        return as_metric(wanted.own)
    metric = METRICS.get(loss or "" if stem(wanted.name) == "loss" else stem(wanted.name))
    is_loss = stem(wanted.name) in (*LOSSES, "loss")
    return metric.negated() if metric and is_loss and wanted.higher_is_better else metric


def _with_fold_scores(
    side: Evidence, rows: Rows, metrics: Mapping[str, Metric], structure: Structure, findings: list[Finding]
) -> tuple[Evidence, list[str]]:
    """Also returns the metrics whose predictions agree with what was logged."""
    folds = structure.each_fold() if structure.folds * structure.repeats > 1 else []
    values = np.array([[metric.value(fold) for metric in metrics.values()] for fold in map(rows.take, folds)])
    scores, agreeing = dict(side.scores), []
    for column, name in enumerate(metrics):
        made = values[:, column] if folds else np.empty(0)
        if name in side.scores and not _agree(side.scores[name].values, made):
            message = f"{side.name}'s logged {name} scores disagree with its predictions, and are what is judged."
            findings.append(finding("predictions-disagree", message))
            continue
        agreeing.append(name)
        if not np.isfinite(made).all():
            message = f"{side.name}'s {name} is undefined in some folds, so it has no figures over folds."
            findings.append(finding("undefined", message))
        elif folds and name not in scores:
            repeats = tuple(range(structure.repeats)) if structure.repeats > 1 and structure.folds > 1 else ()
            scores[name] = FoldScores(made, tuple(range(len(made) // max(len(repeats), 1))), repeats, made_here=True)
    return replace(side, scores=scores, available=tuple(dict.fromkeys([*side.available, *metrics]))), agreeing


def _agree(logged: Array, made: Array) -> bool:
    """Allows for single precision, and for scores that were rounded when logged."""
    return len(logged) == len(made) and any(
        np.allclose(logged, values, rtol=1e-5, atol=1e-9) for values in (made, *(made.round(d) for d in range(2, 7)))
    )


def _note_cuts(sides: Mapping[str, Predictions], findings: list[Finding]) -> None:
    midpoints = [name for name, own in sides.items() if own.needs_cutting and own.thresholds is None]
    if midpoints and len(sides) == 2 and not all(own.needs_cutting for own in sides.values()):
        raise InputError(
            f"{midpoints[0]} has only continuous scores, and the other side has labels: cutting at the midpoints "
            "could be unfair to it. Give its cut points, as --thresholds 0.5,1.5,2.5."
        )
    if midpoints:
        findings.append(
            finding("cut-at-midpoints", f"The scores of {' and '.join(midpoints)} are cut midway between grades.")
        )
    for name, own in sides.items():
        if own.thresholds is not None and own.needs_cutting:
            findings.append(finding("thresholds-given", f"The scores of {name} are cut at {listing(own.thresholds)}."))
    if not any(own.needs_cutting for own in sides.values()) and any(own.thresholds for own in sides.values()):
        findings.append(finding("passed-over", "The thresholds are not used: both sides have labels already."))
