"""Settle the design from all that the user, the runs and the data say about it."""

from dataclasses import replace

from comparator.errors import InputError, LacksEvidence
from comparator.evidence.design import CHOICES, Design
from comparator.evidence.fold_scores import FoldScores
from comparator.evidence.joining import Structure
from comparator.evidence.side import Basis, Evidence

MOST_GUESSED = 10
_STRONGEST_FIRST: tuple[Basis, ...] = ("recorded", "rows", "stated", "parameters", "layout")


def settle_design(
    sides: tuple[Evidence, Evidence], scores: list[FoldScores], rows: Structure | None, stated: Design | None
) -> tuple[Design, Basis]:
    """The one design that every claim agrees on, and the strongest ground for it."""
    claims: list[tuple[Design, Basis, str]] = [(rows.design, "rows", "the predictions say")] if rows else []
    claims += [(stated, "stated", "--design says")] if stated else []
    if not (rows and rows.folds == 1):  # how a run cross-validated says nothing of its holdout set
        claims += [(s.design, s.design_basis, f"{s.name} says") for s in sides if s.design]
        claims += [(s.design, "layout", "the fold labels say") for s in scores if s.design]
    count = rows.folds * rows.repeats if rows else len(scores[0].values)
    if not claims:
        if count > MOST_GUESSED:
            raise LacksEvidence(f"It is not known how these {count} scores were made. State --design: {CHOICES}.")
        return Design("kfold", count), "assumed"

    design, _, voice = claims[0]
    if design.kind == "holdout" and not rows:
        raise InputError("A holdout set is judged from predictions. For scores on one, state --design independent.")
    for other, _, other_voice in claims:
        if not design.agrees_with(other):
            raise InputError(
                f"The design is in doubt: {voice} {design}, but {other_voice} {other}. Compare sources of one "
                "design, give predictions their fold column, and correct or leave out --design."
            )
        if other.folds and other.folds * other.repeats != count:
            raise InputError(
                f"There are {count} scores, but {other_voice} {other.folds * other.repeats} ({other}). "
                "Log the missing folds, or correct the design."
            )
    basis = min((ground for _, ground, _ in claims), key=_STRONGEST_FIRST.index)
    return replace(design, folds=count // design.repeats), basis
