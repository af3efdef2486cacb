"""Check that two sides can be compared, and line them up."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from comparator.core.arrays import Floats
from comparator.core.design import CHOICES, Design
from comparator.core.evidence import Basis, Evidence
from comparator.core.findings import Finding, finding
from comparator.core.folds import FoldScores, from_zero
from comparator.core.metric_names import Wanted, stem
from comparator.core.settings import Settings
from comparator.errors import InputError
from comparator.text import counted, listing

Pairing = Literal["fingerprints", "rows", "stated", "assumed"]
MOST_GUESSED = 10
_RETRAIN = "so their folds are not pairs. Retrain one on the other's rows and splits."


@dataclass(frozen=True)
class Pairs:
    baseline: Evidence
    candidate: Evidence
    metrics: tuple[Wanted, ...]
    scores: Mapping[str, tuple[Floats, Floats]]
    design: Design
    basis: Basis
    pairing: Pairing
    findings: tuple[Finding, ...]


def pair(baseline: Evidence, candidate: Evidence, settings: Settings) -> Pairs:
    sides = (baseline, candidate)
    findings = [*baseline.findings, *candidate.findings]
    pairing = _check_splits(baseline, candidate, settings, findings)
    metrics = _shared_metrics(baseline, candidate, settings, findings)
    listed = [(side, metric.name, side.scores[metric.name]) for metric in metrics for side in sides]
    _check_same_folds(listed, findings)
    design, basis = _design(sides, [scores for _, _, scores in listed], settings.design)
    scores = {m.name: (baseline.scores[m.name].values, candidate.scores[m.name].values) for m in metrics}
    return Pairs(baseline, candidate, metrics, scores, design, basis, pairing, tuple(dict.fromkeys(findings)))


def _check_splits(first: Evidence, second: Evidence, settings: Settings, findings: list[Finding]) -> Pairing:
    both = f"{first.name} and {second.name}"
    shared = first.fingerprints.keys() & second.fingerprints.keys()
    # With IDs on both sides, the order of the rows does not matter.
    kinds = ("rows", "target_by_id", "splits_by_id") if "rows" in shared else ("target", "splits")
    for kind in kinds:
        if kind in shared and first.fingerprints[kind] != second.fingerprints[kind]:
            what = {"rows": "rows", "target": "rows or targets", "splits": "splits"}[kind.split("_")[0]]
            raise InputError(f"The fingerprints of {both} show different {what}, {_RETRAIN}")
    if shared.issuperset(kinds):
        return "fingerprints"

    for name, value in first.split_parameters.items():
        if (other := second.split_parameters.get(name, value)) != value:
            raise InputError(f"{both} differ in their {name} ({value} and {other}), {_RETRAIN}")
    if first.seed and second.seed and first.seed != second.seed:
        findings.append(finding("seed-differs", f"The seeds differ: {first.seed} and {second.seed}."))
    if first.dataset and second.dataset and first.dataset != second.dataset:
        findings.append(finding("dataset-differs", f"MLflow's dataset digests of {both} differ."))
    if settings.design:
        return "stated"
    findings.append(finding("pairing-assumed", "Nothing shows that both sides used the same splits."))
    return "assumed"


def _shared_metrics(
    first: Evidence, second: Evidence, settings: Settings, findings: list[Finding]
) -> tuple[Wanted, ...]:
    metrics: list[Wanted] = []
    for metric in settings.metrics:
        lacking = [side for side in (first, second) if metric.name not in side.scores]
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
    return InputError(
        f"{side.name} has no per-fold {name}. It has: {listing(side.available, 30)}. "
        "Choose with --metric NAME a metric that both sides have."
    )


def _check_same_folds(listed: list[tuple[Evidence, str, FoldScores]], findings: list[Finding]) -> None:
    first_side, first_metric, first = listed[0]
    for side, metric, scores in listed:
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
        if same_shape and scores.folds != first.folds:
            message = "One side counts its folds from 0 and the other from 1; they are paired in order."
            findings.append(finding("numbering-differs", message))
        if scores.seeds > 1:
            message = f"{side.name} has {scores.seeds} seeds in each fold, which are averaged."
            findings.append(finding("seeds-averaged", message))


def _describe(scores: FoldScores) -> str:
    repeats = f" in repeats {listing(scores.repeats)}" if scores.repeats else ""
    return f"{counted(len(scores.values), 'score')} (folds {listing(scores.folds)}{repeats})"


def _design(
    sides: tuple[Evidence, Evidence], scores: list[FoldScores], stated: Design | None
) -> tuple[Design, Basis]:
    """The one design that every claim agrees on, and the weakest ground that it needs."""
    count = len(scores[0].values)
    claims: list[tuple[Design, Basis, str]] = [(stated, "stated", "--design says")] if stated else []
    claims += [(s.design, s.design_basis, f"{s.name} says") for s in sides if s.design]
    claims += [(s.design, "layout", "the fold labels say") for s in scores if s.design]
    if not claims:
        if count > MOST_GUESSED:
            raise InputError(
                f"It is not known how these {count} scores were made. State --design: {CHOICES}."
            )
        return Design("kfold", count), "assumed"

    design, basis, voice = claims[0]
    for other, _, other_voice in claims:
        if not design.agrees_with(other):
            raise InputError(
                f"The design is in doubt: {voice} {design}, but {other_voice} {other}. "
                "Compare runs of one design, and correct or leave out --design."
            )
        if other.folds and other.folds * other.repeats != count:
            raise InputError(
                f"There are {count} scores, but {other_voice} {other.folds * other.repeats} ({other}). "
                "Log the missing folds, or correct the design."
            )
    if any(ground == "recorded" for _, ground, _ in claims):
        basis = "recorded"
    return replace(design, folds=count // design.repeats), basis
