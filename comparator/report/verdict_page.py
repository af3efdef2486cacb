"""A verdict as a page."""

from collections.abc import Iterator

from comparator.report.data_sets import each_data_set, over_data_sets
from comparator.report.evidence_grids import over_examples, over_folds, over_rows, over_seeds, over_time
from comparator.report.gate_page import with_gate
from comparator.report.labels import model_names
from comparator.report.next_step import first_to_settle, next_step
from comparator.report.page import Grid, Page, change_cells, figure, p_value, percent, places_of, with_arrow
from comparator.report.reading import read_as, reading_line, sides_line
from comparator.report.rows_page import rows_note, slices_grid, weak_slices_grid, worse_slices, worsened_grid
from comparator.results.comparison import Comparison
from comparator.results.verdict import Verdict
from comparator.stats.exact import least_p
from comparator.text import counted, listing


def verdict_page(verdict: Verdict) -> Page:
    margin = f", margin {verdict.margin:g}" if verdict.margin else ""
    gate = f", gate {verdict.gate.status}" if verdict.gate else ""
    slices = worse_slices(verdict)
    drifts = [each for each in verdict.findings if each.code == "drift"]
    worse = [name for name, metric in verdict.metrics.items() if metric.outcome == "worse"]
    warnings = [f"Worse on {listing(worse, 2)}."] if worse and verdict.outcome != "worse" else []
    warnings += [f"Worse where {slices[0]}{' and elsewhere' if slices[1:] else ''}."] if slices else []
    warnings += ["Small losses have added up past the margin."] if drifts else []
    warnings += (
        ["The evidence is in doubt."] if any(each.kind.undermines != "never" for each in verdict.findings) else []
    )
    alerts = [f"{verdict.candidate.name} is worse where {'; and where '.join(slices[:3])}."] if slices else []
    page = Page(
        status=verdict.outcome.upper(),
        tone=verdict.outcome,
        summary=verdict.summary,
        size=_size(verdict),
        alerts=(*alerts, *(f"{each.message} {each.remedy}" for each in drifts)),
        warnings=tuple(warnings),
        next_step=next_step(verdict),
        told=(*drifts, *filter(None, [first_to_settle(verdict)])),
        basis=f"Judged on {verdict.design}, by the {verdict.rule} rule at {percent(verdict.confidence)}{margin}.",
        reading=f"{sides_line(verdict)} {reading_line(verdict.task, verdict.guesses, verdict.sides())}".strip(),
        grids=[grid for grid in _grids(verdict) if grid.rows],
        findings=verdict.findings,
        command=verdict.command,
        title=f"{verdict.outcome}{gate}: {verdict.candidate.name} vs {verdict.baseline.name}",
    )
    return with_gate(page, verdict) if verdict.gate else page


def _grids(verdict: Verdict) -> Iterator[Grid]:
    yield _changes(verdict)
    yield weak_slices_grid(verdict)
    yield slices_grid(verdict, verdict.primary_metric)
    for grid in (over_folds, over_data_sets, each_data_set, over_examples, over_seeds, over_time, over_rows):
        yield grid(verdict)
    yield from (slices_grid(verdict, name) for name in verdict.metrics if name != verdict.primary_metric)
    yield worsened_grid(verdict)
    yield _parameters("Parameters that differ", verdict, one_sided=False)
    yield _parameters("Parameters that only one side has", verdict, one_sided=True)
    sides = {"baseline": verdict.baseline, "candidate": verdict.candidate}
    rows = [[role, side.name, side.source or "a DataFrame", read_as(side)] for role, side in sides.items()]
    yield Grid("How each side was read", ["side", "name", "source", "read as"], rows, (0, 1, 2, 3), level="detail")


def _size(verdict: Verdict) -> str:
    metric, places = verdict.primary, places_of(verdict.primary)
    if metric.difference.value is None:
        return ""
    old, new = (figure(own.value, places) for own in (metric.baseline, metric.candidate))
    change, ends = change_cells(metric.difference, places, metric.is_relative)
    within = "" if metric.difference.low is None else f", {percent(verdict.confidence)} interval {ends}"
    return f"{verdict.primary_metric} changed by {change}, from {old} to {new}{within}."


def _parameters(title: str, verdict: Verdict, one_sided: bool) -> Grid:
    pairs = verdict.parameters.items()
    rows = [[key, *(value or "" for value in pair)] for key, pair in pairs if (None in pair) == one_sided]
    return Grid(title, ["parameter", *model_names(verdict)], rows, words=(0, 1, 2), level="detail")


def _p_values(metric: Comparison) -> dict[str, float | None]:
    """Those over folds or data sets where there are any, and otherwise the evidence's own."""
    p = metric.p_values
    if p.wilcoxon is not None:
        return {"Wilcoxon p": p.wilcoxon, "permutation p": p.permutation}
    if p.diebold_mariano is not None:
        return {"Diebold-Mariano p": p.diebold_mariano}
    permutation = p.row_permutation if p.permutation is None else p.permutation
    return {} if permutation is None else {"permutation p": permutation}


def _changes(verdict: Verdict) -> Grid:
    reused = any(finding.code == "p-values-too-small" for finding in verdict.findings)
    tests = list(dict.fromkeys(test for metric in verdict.metrics.values() for test in _p_values(metric)))
    rows = [
        [
            with_arrow(name, metric.higher_is_better),
            figure(metric.baseline.value, places_of(metric)),
            figure(metric.candidate.value, places_of(metric)),
            *change_cells(metric.difference, places_of(metric), metric.is_relative),
            *(p_value(_p_values(metric).get(test), "*" if reused else "") for test in tests),
            metric.outcome,
        ]
        for name, metric in verdict.metrics.items()
    ]
    header = ["", *model_names(verdict), "change", f"{percent(verdict.confidence)} interval", *tests, "outcome"]
    notes = ["* Too small, because the splits reuse rows."] if reused else []
    count = verdict.design.count
    over_scores = any(metric.p_values.wilcoxon is not None for metric in verdict.metrics.values())
    if over_scores and least_p(count) > 1 - verdict.confidence:
        scores = counted(count, "data set" if verdict.design.across else "fold")
        decides = "; the interval decides" if verdict.rule == "calibrated" else ""
        notes.append(f"With {scores}, neither p can go below {least_p(count):g}{decides}.")
    if any(metric.is_relative for metric in verdict.metrics.values()):
        notes.append("Where the change is in percent, each model's score is a geometric mean.")
    note = " ".join([*notes, rows_note(verdict)]).strip()
    return Grid("The change", header, rows, (0, len(header) - 1), note, "answer")
