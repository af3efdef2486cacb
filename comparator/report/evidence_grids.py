"""The figures that belong to each kind of evidence."""

from comparator.report.labels import model_names
from comparator.report.page import Grid, interval, p_value, places_of
from comparator.results.comparison import Comparison
from comparator.results.verdict import Verdict


def over_examples(verdict: Verdict) -> Grid:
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
    header = ["", "better", "same", "worse", *(f"{name} unscored" for name in model_names(verdict))]
    return Grid(f"How many {verdict.design.unit}s changed", header, rows)


def _own_intervals(metric: Comparison) -> list[str]:
    return [interval(own, places_of(metric) - 1) for own in (metric.baseline, metric.candidate)]


def over_seeds(verdict: Verdict) -> Grid:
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
    header = ["", *model_names(verdict), "Welch's t", "permutation"]
    return Grid("Over seeds: each model's interval, and two-sided p-values", header, rows)


def over_time(verdict: Verdict) -> Grid:
    rows = [
        [name, *_own_intervals(metric), p_value(metric.p_values.diebold_mariano)]
        for name, metric in verdict.metrics.items()
        if metric.p_values.diebold_mariano is not None or (verdict.design.time and metric.evidence == "rows")
    ]
    header = ["", *model_names(verdict), "Diebold-Mariano"]
    note = "That p-value is too small where errors persist for long. The interval of the change decides."
    return Grid("Over time: each model's interval, and the two-sided p-value", header, rows, note=note)


def over_rows(verdict: Verdict) -> Grid:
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
    header = ["", *model_names(verdict), "row permutation" if unit == "row" else "permutation", "method"]
    return Grid(f"Over {unit}s: each model's interval, and the two-sided p-value", header, rows, words=(0, 4))


def over_folds(verdict: Verdict) -> Grid:
    rows = [
        [
            name,
            interval(metric.over_folds.baseline, places_of(metric) - 1),
            interval(metric.over_folds.candidate, places_of(metric) - 1),
            "yes" if metric.intervals_overlap else "no",
            f"{metric.wins}/{len(metric.over_folds.baseline_scores)}",
            p_value(metric.p_values.corrected_t),
        ]
        for name, metric in verdict.metrics.items()
        if metric.over_folds
    ]
    header = ["", *model_names(verdict), "overlap", "wins", "corrected t"]
    return Grid("Over folds: each model's interval, and the two-sided p-value", header, rows)
