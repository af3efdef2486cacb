"""Whether cutting scores into labels is fair to both sides."""

from collections.abc import Iterator, Sequence

from comparator.errors import InputError
from comparator.evidence.findings import Finding, finding
from comparator.evidence.scored import Scored
from comparator.text import listing


def check_cuts(sides: Sequence[Scored]) -> Iterator[Finding]:
    labelled = [side.forms for side in sides if side.forms and side.rows and len(side.rows.label)]
    cut = [forms for forms in labelled if forms.is_cut]
    midway = [forms for forms in cut if forms.read.thresholds is None]
    # A probability has a natural cut, and a grade's score has one only if track_cv chose it.
    if midway and len(cut) < len(labelled) and not (midway[0].has("probabilities") or midway[0].read.score_kind):
        raise InputError(
            f"{midway[0].name} has only continuous scores, and the other side has labels: cutting at the midpoints "
            "could be unfair to it. Give its cut points, as --thresholds 0.5,1.5,2.5."
        )
    if midway:
        between = "the two classes" if midway[0].task.kind == "binary" else "grades"
        owners = " and ".join(forms.name for forms in midway)
        yield finding("cut-at-midpoints", f"The scores of {owners} are cut midway between {between}.")
    for forms in cut:
        if forms.read.thresholds is not None:
            yield finding(
                "thresholds-given", f"The scores of {forms.name} are cut at {listing(forms.read.thresholds)}."
            )
    if not cut and any(forms.read.thresholds for forms in labelled):
        yield finding("passed-over", "The thresholds are not used: both sides have labels already.")
