"""Whether two sides were scored on the same rows and folds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from comparator.errors import InputError
from comparator.evidence.findings import Finding, finding
from comparator.evidence.fold_scores import FoldScores, from_zero
from comparator.evidence.joining import NEW_DATA
from comparator.evidence.side import Evidence
from comparator.text import counted, listing

_RETRAIN = f"so their folds are not pairs. Retrain one on the other's rows and splits. {NEW_DATA}"
_PRINTS = {"target": "rows or targets", "splits": "splits"}
_PRINTS_BY_ID = {"rows": "rows", "target_by_id": "rows or targets", "splits_by_id": "splits"}


class ScoresOf(NamedTuple):
    side: str
    metric: str
    scores: FoldScores

    def __str__(self) -> str:
        scores = self.scores
        repeats = f" in repeats {listing(scores.repeats)}" if scores.repeats else ""
        count = counted(len(scores.values), "score")
        return f"{self.side} has {count} (folds {listing(scores.folds)}{repeats}) of {self.metric}"


def same_fingerprints(first: Evidence, second: Evidence) -> bool:
    """False where there are too few to tell. Any that differ are refused."""
    shared = first.fingerprints.keys() & second.fingerprints.keys()
    kinds = _PRINTS_BY_ID if "rows" in shared else _PRINTS  # with IDs, the order of the rows does not matter
    for kind, what in kinds.items():
        if kind in shared and first.fingerprints[kind] != second.fingerprints[kind]:
            raise InputError(f"The fingerprints of {first.name} and {second.name} show different {what}, {_RETRAIN}")
    return shared.issuperset(kinds)


def check_training(first: Evidence, second: Evidence) -> Iterator[Finding]:
    shared = first.fingerprints.keys() & second.fingerprints.keys()
    kind = "training_by_id" if "rows" in shared else "training"
    if kind in shared and first.fingerprints[kind] != second.fingerprints[kind]:
        message = f"{first.name} and {second.name} were tested on the same rows, but trained on different ones"
        if any(side.design and side.design.design.kind == "time" for side in (first, second)):
            raise InputError(f"{message}, such as by another gap, {_RETRAIN}")
        yield finding("training-differs", f"{message}.")


def check_parameters(first: Evidence, second: Evidence) -> Iterator[Finding]:
    both = f"{first.name} and {second.name}"
    for name, value in first.split_parameters.items():
        if (other := second.split_parameters.get(name, value)) != value:
            raise InputError(f"{both} differ in their {name} ({value} and {other}), {_RETRAIN}")
    if first.seed and second.seed and first.seed != second.seed:
        yield finding("seed-differs", f"The seeds differ: {first.seed} and {second.seed}.")
    if first.dataset and second.dataset and first.dataset != second.dataset:
        yield finding("dataset-differs", f"MLflow's dataset digests of {both} differ.")


def check_same_folds(listed: Sequence[ScoresOf]) -> Iterator[Finding]:
    for each in listed:
        first, scores = listed[0].scores, each.scores
        same_shape = len(scores.folds) == len(first.folds)
        if (
            len(scores.values) != len(first.values)
            or (same_shape and from_zero(scores.folds) != from_zero(first.folds))
            or (scores.repeats and first.repeats and from_zero(scores.repeats) != from_zero(first.repeats))
        ):
            raise InputError(f"The folds are unequal: {listed[0]}, and {each}. Score both on the same folds.")
        if same_shape and scores.folds != first.folds and not (scores.made_here or first.made_here):
            message = "One side counts its folds from 0 and the other from 1; they are paired in order."
            yield finding("numbering-differs", message)
        if scores.seeds > 1:
            yield finding("seeds-averaged", f"{each.side} has {scores.seeds} seeds in each fold, which are averaged.")
