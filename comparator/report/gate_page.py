"""What a gate adds to a page."""

from dataclasses import replace

from comparator.report.page import Grid, Page, decimals, figure, interval
from comparator.results.gate import Admission, Check, Gate
from comparator.text import listing

_TONES = {"passed": "better", "failed": "worse", "undecided": "inconclusive"}


def figures(check: Check) -> list[str]:
    if check.estimate is None:
        return ["", ""]
    places = decimals(check.estimate.low, check.estimate.high)
    sign = "" if check.judges == "level" else "+"
    return [figure(check.estimate.value, places, sign), interval(check.estimate, places, sign)]


def with_gate(page: Page, gate: Gate) -> Page:
    rows = [[check.rule, *figures(check), check.status] for check in gate.rules]
    remedies = " ".join(check.remedy for check in gate.rules if check.remedy)
    rules = Grid("Rules", ["rule", "value", "interval", "result"], rows, words=(0, 3), note=remedies)
    blocking = [check.rule for check in gate.rules if check.status == gate.status != "passed"]
    why = f"Blocked by: {listing(blocking[:1] if remedies else blocking, 3)}. " if blocking else ""
    return replace(
        page,
        status=f"GATE {gate.status.upper()}",
        tone=_TONES[gate.status],
        summary=why + page.summary,
        title=page.title.replace(": ", f", gate {gate.status}: ", 1),
        grids=[rules, *page.grids] if rows else page.grids,
    )


def admission_page(admission: Admission) -> Page:
    title = f"uncontested: {admission.candidate.name}"
    return with_gate(Page("", "", admission.summary, "Nothing was compared.", [], title=title), admission.gate)
