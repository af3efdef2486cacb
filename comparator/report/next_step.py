"""What to do about a verdict."""

from comparator import names
from comparator.results.verdict import Verdict


def next_step(verdict: Verdict) -> str:
    old, new = verdict.baseline.name, verdict.candidate.name
    if open_question := next((each for each in verdict.findings if each.code == "inconclusive"), None):
        return f"{open_question.message} {open_question.remedy}"
    if verdict.outcome == "inconclusive":
        return f"Keep {old} until the findings are settled."
    if verdict.outcome == "worse":
        return f"Keep {old}. {where_to_look(verdict)}".strip()
    if any(each.kind.undermines != "never" for each in verdict.findings):
        return "Settle the findings before you rely on this answer."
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
