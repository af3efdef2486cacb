"""Settle the design from all that the user, the runs and the data say about it."""

from collections.abc import Sequence
from dataclasses import replace

from comparator.errors import InputError, LacksEvidence
from comparator.evidence.design import CHOICES, Basis, Claim, Design, grids
from comparator.evidence.fold_scores import FoldScores
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.side import Evidence
from comparator.evidence.structure import Structure

MOST_GUESSED = 10
ALWAYS_KFOLD = 5
_STRONGEST_FIRST: tuple[Basis, ...] = ("recorded", "rows", "stated", "parameters", "layout")


def own_claim(side: Evidence) -> Claim | None:
    """The best that one side alone says."""
    from_rows = side.predictions and Claim(Structure.of(side.predictions).design, "rows")
    from_labels = (Claim(each.scores.design, "layout") for each in side.logged if each.scores.design)
    if side.examples:
        return Claim(Design("holdout", 1, side.examples.seeds), "rows")
    return side.design or from_rows or next(from_labels, None)


def settle_design(
    sides: Sequence[Evidence], scores: Sequence[FoldScores], rows: Structure | None, stated: Design | None
) -> Claim:
    """The one design that every claim agrees on, and the strongest ground for it."""
    witnesses: list[tuple[str, Claim]] = []
    if rows:
        witnesses.append(("the predictions say", Claim(rows.design, "rows")))
    if stated and not (rows and rows.folds == 1 and stated.has_one_test_set):
        witnesses.append(("--design says", Claim(stated, "stated")))
    if not (rows and rows.folds == 1):  # how a run cross-validated says nothing of its holdout set
        witnesses += [(f"{side.name} says", side.design) for side in sides if side.design]
        witnesses += [("the fold labels say", Claim(each.design, "layout")) for each in scores if each.design]
    count = rows.count if rows else len(scores[0].values)
    if not witnesses:
        return Claim(Design("kfold", count), "assumed")

    if rows and rows.timeline and rows.repeats > 1:  # the rows are judged in time, and their repeats stay what they are
        witnesses = [(voice, claim) for voice, claim in witnesses if claim.design.kind != "time"]
    if any(claim.design.kind == "time" for _, claim in witnesses):  # others see the same folds, but not their order
        witnesses = [(voice, Claim(Design("time", claim.design.count), claim.basis)) for voice, claim in witnesses]
    voice, first = witnesses[0]
    if first.design.kind == "holdout" and not rows:
        raise InputError("A holdout set is judged from predictions. For scores on one, state --design independent.")
    for other_voice, other in witnesses:
        if not first.design.agrees_with(other.design):
            raise InputError(
                f"The design is in doubt: {voice} {first.design}, but {other_voice} {other.design}. Compare sources "
                "of one design, give predictions their fold column, and correct or leave out --design."
            )
        if other.design.count not in (None, count):
            raise InputError(
                f"There are {count} scores, but {other_voice} {other.design.count} ({other.design}). "
                "Log the missing folds, or correct the design."
            )
    basis = min((claim.basis for _, claim in witnesses), key=_STRONGEST_FIRST.index)
    return Claim(replace(first.design, folds=count // first.design.repeats), basis)


def check_design_is_known(settled: Claim) -> None:
    count = settled.design.count or 0
    if settled.basis == "assumed" and count > MOST_GUESSED:
        likeliest = sorted(grids(count), key=lambda design: design.folds not in (5, 10))[:2]
        choices = " or ".join(str(Reading("design", str(design))) for design in (*likeliest, "kfold"))
        raise LacksEvidence(
            f"It is not known how these {count} scores were made. The designs are {CHOICES}. State one, as {choices}."
        )


def design_guess(settled: Claim) -> Guess | None:
    count = settled.design.count or 0
    if settled.basis != "assumed" or count <= ALWAYS_KFOLD or not grids(count):
        return None
    others = tuple(Reading("design", str(design)) for design in grids(count))
    reason = f"These {count} scores could be one {count}-fold or repeated folds."
    return Guess("design", reason, Reading("design", "kfold"), others)
