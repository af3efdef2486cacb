"""A verdict as a page."""

from comparator.evidence.side import Side
from comparator.report.data_sets import each_data_set, over_data_sets
from comparator.report.gate_page import with_gate
from comparator.report.page import UNKNOWN, Grid, Page, change_cells, decimals, figure, interval, p_value, percent
from comparator.report.reading import reading_line
from comparator.results.comparison import Comparison
from comparator.results.verdict import Verdict


def verdict_page(verdict: Verdict) -> Page:
    sides = {"baseline": verdict.baseline, "candidate": verdict.candidate}
    level = percent(verdict.confidence)
    margin = f", margin {verdict.margin:g}" if verdict.margin else ""
    grids = [
        _changes(verdict),
        _details(verdict),
        over_data_sets(verdict),
        each_data_set(verdict),
        _over_examples(verdict),
        _over_seeds(verdict),
        _over_time(verdict),
        _over_rows(verdict),
        *(_slices(verdict, name) for name in verdict.metrics),
        _parameters("Parameters that differ", verdict, one_sided=False),
        _parameters("Parameters that only one side has", verdict, one_sided=True),
        Grid(
            "How each side was read",
            ["side", "name", "source", "read as"],
            [[role, side.name, side.source or "a DataFrame", read_as(side)] for role, side in sides.items()],
            words=(0, 1, 2, 3),
            brief=False,
        ),
    ]
    page = Page(
        status=verdict.outcome.upper(),
        tone=verdict.outcome,
        summary=verdict.summary,
        basis=f"Judged on {verdict.design}, by the {verdict.rule} rule at {level}{margin}.",
        reading=reading_line(verdict.task, verdict.guesses, verdict.sides()),
        grids=[grid for grid in grids if grid.rows],
        findings=verdict.findings,
        command=verdict.command,
        title=f"{verdict.outcome}: {verdict.candidate.name} vs {verdict.baseline.name}",
        links={
            f"{role} {side.name}": f"#/experiments/{side.experiment_id}/runs/{side.run_id}"
            for role, side in sides.items()
            if side.run_id
        },
    )
    return with_gate(page, verdict.gate) if verdict.gate else page


def read_as(side: Side) -> str:
    renamed = [
        f"{metric} from {key}" for metric, key in side.keys.items() if metric != key and not metric.startswith("proba_")
    ]
    return "; ".join([side.layout, *renamed, *([f"loss is {side.loss}"] if side.loss else [])])


def with_arrow(name: str, higher_is_better: bool) -> str:
    return f"{name} {'↑' if higher_is_better else '↓'}"


def _parameters(title: str, verdict: Verdict, one_sided: bool) -> Grid:
    pairs = verdict.parameters.items()
    rows = [[key, *(value or "" for value in pair)] for key, pair in pairs if (None in pair) == one_sided]
    return Grid(title, ["parameter", "baseline", "candidate"], rows, words=(0, 1, 2), brief=False)


def _places(metric: Comparison) -> int:
    if metric.is_relative:
        return decimals(metric.baseline.value, metric.candidate.value)
    return decimals(metric.difference.value, metric.difference.low, metric.difference.high)


def _changes(verdict: Verdict) -> Grid:
    rows = [
        [
            with_arrow(name, metric.higher_is_better),
            figure(metric.baseline.value, _places(metric)),
            figure(metric.candidate.value, _places(metric)),
            *change_cells(metric.difference, _places(metric), metric.is_relative),
            f"{metric.wins}/{len(metric.over_folds.baseline_scores)}" if metric.over_folds else UNKNOWN,
            metric.outcome,
        ]
        for name, metric in verdict.metrics.items()
    ]
    header = ["", "baseline", "candidate", "change", f"{percent(verdict.confidence)} interval", "wins", "outcome"]
    is_relative = any(metric.is_relative for metric in verdict.metrics.values())
    note = "Where the change is in percent, each model's score is a geometric mean." if is_relative else ""
    if any(metric.over_folds for metric in verdict.metrics.values()):
        return Grid("The change", header, rows, words=(0, 6))
    without_wins = [
        [cell for title, cell in zip(header, row, strict=True) if title != "wins"] for row in (header, *rows)
    ]
    return Grid("The change", without_wins[0], without_wins[1:], words=(0, 5), note=note)


def _over_examples(verdict: Verdict) -> Grid:
    rows = [
        [
            name,
            *(
                f"{count:,}"
                for count in (own.better, own.same, own.worse, own.baseline_unscored, own.candidate_unscored)
            ),
        ]
        for name, metric in verdict.metrics.items()
        if (own := metric.over_examples)
    ]
    header = ["", "better", "same", "worse", "baseline unscored", "candidate unscored"]
    return Grid(f"How many {verdict.design.unit}s changed", header, rows)


def _own_intervals(metric: Comparison) -> list[str]:
    return [interval(own, _places(metric) - 1) for own in (metric.baseline, metric.candidate)]


def _over_seeds(verdict: Verdict) -> Grid:
    rows = [
        [
            name,
            *_own_intervals(metric),
            p_value(metric.p_values.welch_t),
            p_value(metric.p_values.permutation),
        ]
        for name, metric in verdict.metrics.items()
        if metric.evidence == "seeds"
    ]
    header = ["", "baseline", "candidate", "Welch's t", "permutation"]
    return Grid("Over seeds: each model's interval, and two-sided p-values", header, rows)


def _over_time(verdict: Verdict) -> Grid:
    rows = [
        [name, *_own_intervals(metric), p_value(metric.p_values.diebold_mariano)]
        for name, metric in verdict.metrics.items()
        if metric.p_values.diebold_mariano is not None or (verdict.design.time and metric.evidence == "rows")
    ]
    header = ["", "baseline", "candidate", "Diebold-Mariano"]
    note = "That p-value is too small where errors persist for long. The interval of the change decides."
    return Grid("Over time: each model's interval, and the two-sided p-value", header, rows, note=note)


def _over_rows(verdict: Verdict) -> Grid:
    rows = [
        [
            name,
            *_own_intervals(metric),
            p_value(metric.p_values.row_permutation),
            metric.chance.method if metric.chance else "",
        ]
        for name, metric in verdict.metrics.items()
        if metric.evidence == "rows" and not verdict.design.time
    ]
    unit = verdict.design.unit
    header = ["", "baseline", "candidate", "row permutation" if unit == "row" else "permutation", "method"]
    return Grid(f"Over {unit}s: each model's interval, and the two-sided p-value", header, rows, words=(0, 4))


def _slices(verdict: Verdict, name: str) -> Grid:
    places = _places(verdict.metrics[name])
    rows = [
        [
            f"{part.column} = {part.value}",
            f"{part.rows:,}",
            figure(part.baseline, places),
            figure(part.difference.value, places, "+"),
            interval(part.difference, places, "+"),
            part.outcome,
        ]
        for part in verdict.slices
        if part.metric == name
    ]
    header = ["", f"{verdict.design.unit}s", "baseline", "change", "interval", "outcome"]
    note = f"The {len(rows)} intervals hold together at {percent(verdict.confidence)}."
    return Grid(f"Slices of {name}", header, rows, (0, 5), note, brief=name == verdict.primary_metric)


def _details(verdict: Verdict) -> Grid:
    mark = "*" if any(finding.code == "p-values-too-small" for finding in verdict.findings) else ""
    rows = [
        [
            name,
            interval(metric.over_folds.baseline, _places(metric) - 1),
            interval(metric.over_folds.candidate, _places(metric) - 1),
            "yes" if metric.intervals_overlap else "no",
            p_value(metric.p_values.wilcoxon, mark),
            p_value(metric.p_values.permutation, mark),
            p_value(metric.p_values.corrected_t),
        ]
        for name, metric in verdict.metrics.items()
        if metric.over_folds
    ]
    header = ["", "baseline", "candidate", "overlap", "Wilcoxon", "permutation", "corrected t"]
    note = "* Too small, because the splits reuse rows." if mark else ""
    return Grid("Over folds: each model's interval, and two-sided p-values", header, rows, note=note)
