"""Put the rows of the sides in one order, before anything is read into them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.evidence.examples import Joined, join_examples
from comparator.evidence.findings import Finding, finding
from comparator.evidence.joining import join
from comparator.evidence.predictions import MOST_NAMED, Ids, Predictions
from comparator.evidence.shared_time import in_given_order
from comparator.evidence.side import Evidence
from comparator.evidence.splits import check_training, same_fingerprints
from comparator.evidence.structure import Structure


@dataclass(frozen=True)
class LinedUp:
    """The sides with their rows in one order. This much holds under any reading."""

    sides: tuple[Evidence, ...]  # the baseline first and the candidate last
    structure: Structure | None
    same_fingerprints: bool
    findings: tuple[Finding, ...]
    examples: Joined | None = None


def line_up(sides: Sequence[Evidence], stated: Design | None) -> LinedUp:
    findings = [found for side in sides for found in side.findings]
    if any(side.data_sets for side in sides):
        return LinedUp(tuple(sides), None, False, tuple(findings))
    if any(side.examples for side in sides):
        return LinedUp(tuple(sides), None, False, tuple(findings), _joined_examples(sides))
    proven = same_fingerprints(sides[0], sides[-1])
    findings += check_training(sides[0], sides[-1])
    read = [side.predictions for side in sides if side.predictions]
    if read and any(side.logged for side in sides) and all(each.folds * each.repeats == 1 for each in read):
        message = "The predictions have no folds to match the logged scores, so the logged scores are judged."
        findings.append(finding("predictions-disagree", message))
        sides, read = [replace(side, predictions=None) for side in sides], []
    elif len(read) == 2:
        joined = join(read[0], read[1], (sides[0].name, sides[1].name))
        if read[0].time is not None and joined[0].time is None:
            message = "The sides share none of their times, so those say when each was scored, and are left out."
            findings.append(finding("passed-over", message))
        read = list(map(_without_large_texts, joined))
        sides = [replace(side, predictions=own) for side, own in zip(sides, read, strict=True)]
    elif read and len(sides) == 2:
        lacking = next(side.name for side in sides if side.predictions is None)
        findings.append(finding("predictions-one-side", f"{lacking} has no predictions, so the fold scores decide."))
    recorded = (side.design.design for side in sides if side.design and read and read[0].folds > 1)
    in_time = any(design and design.kind == "time" for design in (stated, *recorded))
    if in_time and len(read) == len(sides) and read[0].time is None:
        read = in_given_order(read, [side.name for side in sides])
        sides = [replace(side, predictions=own) for side, own in zip(sides, read, strict=True)]
    structure = Structure.of(*read) if read else None
    # A backtest rightly tests each series in every window.
    if structure and structure.groups_span_folds and not (in_time or structure.design.kind == "time"):
        findings.append(
            finding("groups-span-folds", "Some groups have rows in several folds, so they were trained on.")
        )
    return LinedUp(tuple(sides), structure, proven, tuple(findings))


def _without_large_texts(read: Predictions) -> Predictions:
    """From here on, the text of the IDs serves only to name a few rows."""
    if read.ids is None or read.ids.texts is None or len(read) <= MOST_NAMED:
        return read
    return replace(read, ids=Ids(read.ids.keys, forgotten=True))


def _joined_examples(sides: Sequence[Evidence]) -> Joined:
    if lacking := next((side for side in sides if side.examples is None), None):
        raise InputError(
            f"{lacking.name} has {'predictions' if lacking.predictions else 'a score for each fold or seed'}, and the "
            "other side a score for each example. Give both in one form; comparator inspect shows how each is read."
        )
    return join_examples([side.examples for side in sides if side.examples], [side.name for side in sides])
