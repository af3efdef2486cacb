"""Check that two sides can be compared, and line them up."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Literal

from comparator.arrays import Floats
from comparator.errors import InputError
from comparator.evidence.claims import settle_design
from comparator.evidence.design import Design
from comparator.evidence.findings import Finding, finding
from comparator.evidence.fold_scores import FoldScores, from_zero
from comparator.evidence.joining import NEW_DATA
from comparator.evidence.row_pairs import RowPairs, use_predictions
from comparator.evidence.side import Basis, Evidence
from comparator.metrics.names import Wanted, stem
from comparator.options import Settings
from comparator.text import counted, listing

Pairing = Literal["fingerprints", "rows", "stated", "assumed"]
_RETRAIN = f"so their folds are not pairs. Retrain one on the other's rows and splits. {NEW_DATA}"


@dataclass(frozen=True)
class Pairs:
    baseline: Evidence
    candidate: Evidence
    metrics: tuple[Wanted, ...]
    scores: Mapping[str, tuple[Floats, Floats]]
    design: Design
    basis: Basis
    pairing: Pairing
    rows: RowPairs | None
    findings: tuple[Finding, ...]


def pair(baseline: Evidence, candidate: Evidence, settings: Settings) -> Pairs:
    findings = [*baseline.findings, *candidate.findings]
    proven = _same_fingerprints(baseline, candidate)
    baseline, candidate, rows = use_predictions(baseline, candidate, settings, findings)
    sides = (baseline, candidate)
    pairing: Pairing = (
        "rows" if rows and rows.by_id else "fingerprints" if proven else "stated" if settings.design else "assumed"
    )
    if pairing in ("stated", "assumed"):
        _check_parameters(baseline, candidate, findings)
    if rows and not proven and not all(side.predictions and side.predictions.ids for side in sides):
        findings.append(finding("paired-by-position", "With no IDs, rows are paired in order; their truth agrees."))
    elif pairing == "assumed" and not rows:
        findings.append(finding("pairing-assumed", "Nothing shows that both sides used the same splits."))

    metrics = _shared_metrics(sides, rows.metrics if rows else {}, settings, findings)
    scored = [metric.name for metric in metrics if all(metric.name in side.scores for side in sides)]
    listed = [(side, name, side.scores[name]) for name in scored for side in sides]
    _check_same_folds(listed, findings)
    structure = rows.structure if rows and any(metric.name in rows.metrics for metric in metrics) else None
    design, basis = settle_design(sides, [scores for _, _, scores in listed], structure, settings.design)
    scores = {name: (baseline.scores[name].values, candidate.scores[name].values) for name in scored}
    return Pairs(baseline, candidate, metrics, scores, design, basis, pairing, rows, tuple(dict.fromkeys(findings)))


def _same_fingerprints(first: Evidence, second: Evidence) -> bool:
    shared = first.fingerprints.keys() & second.fingerprints.keys()
    # With IDs on both sides, the order of the rows does not matter.
    kinds = ("rows", "target_by_id", "splits_by_id") if "rows" in shared else ("target", "splits")
    for kind in kinds:
        if kind in shared and first.fingerprints[kind] != second.fingerprints[kind]:
            what = {"rows": "rows", "target": "rows or targets", "splits": "splits"}[kind.split("_")[0]]
            raise InputError(f"The fingerprints of {first.name} and {second.name} show different {what}, {_RETRAIN}")
    return shared.issuperset(kinds)


def _check_parameters(first: Evidence, second: Evidence, findings: list[Finding]) -> None:
    both = f"{first.name} and {second.name}"
    for name, value in first.split_parameters.items():
        if (other := second.split_parameters.get(name, value)) != value:
            raise InputError(f"{both} differ in their {name} ({value} and {other}), {_RETRAIN}")
    if first.seed and second.seed and first.seed != second.seed:
        findings.append(finding("seed-differs", f"The seeds differ: {first.seed} and {second.seed}."))
    if first.dataset and second.dataset and first.dataset != second.dataset:
        findings.append(finding("dataset-differs", f"MLflow's dataset digests of {both} differ."))


def _shared_metrics(
    sides: tuple[Evidence, Evidence], by_rows: Container[str], settings: Settings, findings: list[Finding]
) -> tuple[Wanted, ...]:
    first, second = sides
    metrics: list[Wanted] = []
    for metric in settings.metrics:
        lacking = [side for side in sides if metric.name not in side.scores and metric.name not in by_rows]
        if len(lacking) == 2 and not metric.required:
            continue
        if lacking:
            raise _missing(lacking[0], metric.name)
        losses = (first.side.loss, second.side.loss)
        if stem(metric.name) == "loss" and all(losses) and losses[0] != losses[1]:
            message = f"{first.name}'s loss is {losses[0]} and {second.name}'s is {losses[1]}"
            if metric.required or not metrics:
                raise InputError(f"{message}: they cannot be compared. Log the same loss in both runs.")
            findings.append(finding("losses-differ", f"{message}, so loss is not compared."))
        else:
            metrics.append(metric)
    if not metrics:
        raise _missing(first, " or ".join(metric.name for metric in settings.metrics))
    return tuple(metrics)


def _missing(side: Evidence, name: str) -> InputError:
    if side.predictions:
        return InputError(
            f"The predictions of {side.name} give no {name} to compare with the other side. Log loss, Brier and "
            "AUC need probabilities, and a side with only fold scores needs a fold column in the other. "
            "Add those columns, or choose another --metric."
        )
    return InputError(
        f"{side.name} has no per-fold {name}. It has: {listing(side.available, 30)}. "
        "Choose with --metric NAME a metric that both sides have."
    )


def _check_same_folds(listed: list[tuple[Evidence, str, FoldScores]], findings: list[Finding]) -> None:
    for side, metric, scores in listed:
        first_side, first_metric, first = listed[0]
        same_shape = len(scores.folds) == len(first.folds)
        if (
            len(scores.values) != len(first.values)
            or (same_shape and from_zero(scores.folds) != from_zero(first.folds))
            or (scores.repeats and first.repeats and from_zero(scores.repeats) != from_zero(first.repeats))
        ):
            raise InputError(
                f"The folds are unequal: {first_side.name} has {_describe(first)} of {first_metric}, and "
                f"{side.name} has {_describe(scores)} of {metric}. Score both on the same folds."
            )
        if same_shape and scores.folds != first.folds and not (scores.made_here or first.made_here):
            message = "One side counts its folds from 0 and the other from 1; they are paired in order."
            findings.append(finding("numbering-differs", message))
        if scores.seeds > 1:
            message = f"{side.name} has {scores.seeds} seeds in each fold, which are averaged."
            findings.append(finding("seeds-averaged", message))


def _describe(scores: FoldScores) -> str:
    repeats = f" in repeats {listing(scores.repeats)}" if scores.repeats else ""
    return f"{counted(len(scores.values), 'score')} (folds {listing(scores.folds)}{repeats})"
