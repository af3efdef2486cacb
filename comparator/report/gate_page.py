"""What a gate adds to a page."""

from dataclasses import replace

from comparator.report.next_step import where_to_look
from comparator.report.page import Grid, Page, decimals, figure, interval, relative
from comparator.report.rows_page import worse_slices
from comparator.results.gate import Admission, Check, Gate
from comparator.results.verdict import Verdict
from comparator.text import counted, listing

TONES = {"passed": "better", "failed": "worse", "undecided": "inconclusive"}
_WIDER = "The interval of a not_worse rule is wider than the change's own: it allows for errors too rare to have shown."


def figures(check: Check, is_relative: bool = False) -> list[str]:
    if check.estimate is None:
        return ["", ""]
    if is_relative and check.judges == "change":
        return relative(check.estimate)
    places = decimals(check.estimate.low, check.estimate.high)
    sign = "" if check.judges == "level" else "+"
    return [figure(check.estimate.value, places, sign), interval(check.estimate, places, sign)]


def with_gate(page: Page, result: Verdict | Admission) -> Page:
    assert result.gate
    gate, metrics = result.gate, result.metrics if isinstance(result, Verdict) else {}
    shares = {name for name, metric in metrics.items() if metric.is_relative}
    rows = [[check.rule, *figures(check, check.metric in shares), check.status] for check in gate.rules]
    allowed = {name: check for name in metrics if (check := gate.allowed_loss(name))}
    is_wider = any(check.estimate != metrics[name].difference for name, check in allowed.items())
    blocked = tuple(row for row, check in enumerate(gate.rules) if check.status != "passed")
    header = ["rule", "value", "interval", "result"]
    rules = Grid("Rules", header, rows, (0, 3), _WIDER if is_wider else "", "summary" if metrics else "answer", blocked)
    blocking = _blocking(gate)
    answer = _answer(gate, blocking)
    stopped_by = {check.finding for check in blocking}
    given = {each.code: each for each in reversed(page.findings) if each.code in stopped_by}.values()
    return replace(
        page,
        status=f"GATE {gate.status.upper()}",
        tone=TONES[gate.status],
        alerts=(*filter(None, [answer]), *page.alerts, *_skipped(gate)),
        warnings=(*([answer] if blocking else []), *page.warnings),
        next_step=_next_step(result, gate, blocking),
        told=tuple(each for each in page.findings if each.code in ("inconclusive", "drift") or each in given),
        grids=[rules, *page.grids] if rows else page.grids,
    )


def admission_page(admission: Admission) -> Page:
    title = f"uncontested, gate {admission.gate.status}: {admission.candidate.name}"
    return with_gate(Page("", "", admission.summary, "Nothing was compared.", [], title=title), admission)


def _blocking(gate: Gate) -> list[Check]:
    """While the evidence itself is in doubt, its rules wait on that alone."""
    blocking = [] if gate.passed else [check for check in gate.rules if check.status == gate.status]
    return [check for check in blocking if check.metric is None] or blocking


def _answer(gate: Gate, blocking: list[Check]) -> str:
    if not blocking:
        return f"It met each of its {len(gate.rules)} rules." if len(gate.rules) > 1 else ""
    if blocking[0].metric is None:
        return f"It cannot pass until {listing(dict.fromkeys(check.rule for check in blocking), 3)}."
    rules = listing(map(_with_its_value, blocking), 3)
    return f"It fails {rules}." if gate.status == "failed" else f"The evidence does not settle {rules}."


def _with_its_value(check: Check) -> str:
    """Where the table of changes does not show that value."""
    is_unseen = check.estimate and (check.judges == "level" or check.slice)
    return f"'{check.rule}' (it is {figures(check)[0]})" if is_unseen else f"'{check.rule}'"


def _skipped(gate: Gate) -> list[str]:
    slices = dict.fromkeys(f"{each.slice} ({counted(each.rows, 'row')})" for each in gate.skipped)
    return [f"Skipped under min_rows: {listing(slices, 20)}."] if slices else []


def _next_step(result: Verdict | Admission, gate: Gate, blocking: list[Check]) -> str:
    if gate.passed:
        is_unruled = isinstance(result, Verdict) and worse_slices(result) and not any(each.slice for each in gate.rules)
        return "To hold a candidate to its slices, give a rule in the --policy a slice." if is_unruled else ""
    if gate.status == "failed" and all(check.judges == "level" for check in blocking):
        return "Improve the candidate or, if that bound is out of reach for the baseline too, move it."
    if gate.status == "failed" and isinstance(result, Verdict):
        remedies = [check.remedy for check in blocking if check.remedy]
        advice = remedies[0] if len(remedies) == len(blocking) else where_to_look(result)
        return f"Keep {result.baseline.name}. {advice}".strip()
    findings = result.findings if isinstance(result, Verdict) and blocking[0].metric else ()
    needed = [each.message for each in findings if each.code == "inconclusive"]
    first_of_each = {check.rule: check.remedy for check in reversed(blocking) if check.remedy}
    return " ".join([*needed, *dict.fromkeys(reversed(first_of_each.values()))])
