"""What to do about a verdict."""

from itertools import chain

from comparator import names
from comparator.evidence.findings import Finding
from comparator.results.ranking import Ranking
from comparator.results.verdict import Verdict


def first_to_settle(result: Verdict | Ranking) -> Finding | None:
    """What leaves the answer open, or else what casts doubt on it."""
    is_open = isinstance(result, Verdict) and result.outcome == "inconclusive"
    opening = (each for each in result.findings if is_open and each.code in ("inconclusive", "undefined"))
    return next(chain(opening, (each for each in result.findings if each.kind.undermines != "never")), None)


def settling(found: Finding) -> str:
    caution = "" if found.kind.undermines == "never" else "Do not rely on this answer yet. "
    return f"{caution}{found.message} {found.remedy}"


def next_step(verdict: Verdict) -> str:
    old, new = verdict.baseline.name, verdict.candidate.name
    if found := first_to_settle(verdict):
        return settling(found)
    if verdict.outcome == "inconclusive":
        return f"Keep {old} for now."
    if verdict.outcome == "worse":
        return f"Keep {old}. {where_to_look(verdict)}".strip()
    if verdict.weak_slices or any(part.outcome == "worse" for part in verdict.slices):
        return f"Decide whether you can accept those slices, before you use {new}."
    if worse := [name for name, metric in verdict.metrics.items() if metric.outcome == "worse"]:
        return f"Use {new} only if you can accept its {worse[0]}."
    if verdict.outcome == "equivalent":
        return "Use whichever is cheaper or simpler."
    if verdict.baseline.model_name and verdict.baseline.model_name == verdict.candidate.model_name:
        return f"Use {new}. comparator gate with --promote checks it against your policy, and moves the alias."
    return f"Use {new}."


def where_to_look(verdict: Verdict) -> str:
    if not (verdict.changed_rows and verdict.changed_rows.worsened):
        return ""
    unit = verdict.design.unit
    search = "" if verdict.searched_columns else ". If you saved columns that describe them, try --search-slices"
    return f"The report and {names.WORSENED_FILE} list the most worsened {unit}s{search}."
