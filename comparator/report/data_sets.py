"""What a verdict over many data sets adds to its page."""

from collections import Counter

from comparator.report.labels import model_names
from comparator.report.page import UNKNOWN, Grid, change_cells, decimals, figure, percent
from comparator.results.breakdown import DataSet
from comparator.results.verdict import Verdict
from comparator.stats.spread import Estimate


def over_data_sets(verdict: Verdict) -> Grid:
    rows = [
        [
            name,
            *(f"{count:,}" for count in (own.better, own.same, own.worse)),
        ]
        for name, metric in verdict.metrics.items()
        if (own := metric.over_data_sets)
    ]
    outcomes = Counter(each.outcome for each in verdict.data_sets if each.outcome)
    note = ", ".join(f"{outcome} on {count:,}" for outcome, count in outcomes.most_common())
    header = ["", "wins", "ties", "losses"]
    title = f"Over data sets: the record of {verdict.candidate.name}"
    return Grid(title, header, rows, note=note and f"Judged one at a time, {verdict.primary_metric} is {note}.")


def by_gain(verdict: Verdict) -> list[tuple[DataSet, Estimate]]:
    """Each set with its change as the verdict counts it, the candidate's worst first."""
    changes = [(each, _as_counted(each, verdict.primary.is_relative)) for each in verdict.data_sets]
    return sorted(changes, key=lambda each: (each[1].value or 0.0) * (1 if verdict.primary.higher_is_better else -1))


def _as_counted(each: DataSet, is_relative: bool) -> Estimate:
    own, size = each.difference, abs(each.baseline) if is_relative else 1.0
    value, low, high = (None if x is None or not size else x / size for x in (own.value, own.low, own.high))
    return Estimate(value, low, high, own.method)


def each_data_set(verdict: Verdict) -> Grid:
    rows = []
    for each, change in by_gain(verdict):
        places = decimals(each.baseline, each.candidate)
        own = change_cells(change, places, verdict.primary.is_relative)
        levels = [figure(each.baseline, places), figure(each.candidate, places)]
        rows.append([each.name, *levels, *own, each.outcome or UNKNOWN])
    header = [verdict.design.across or "", *model_names(verdict), "change", "interval", "outcome"]
    note = f"Each interval holds by itself, so about {percent(1 - verdict.confidence)} of them mislead by chance."
    if any(each.outcome is None for each in verdict.data_sets):
        note += " A set has none if it has one score, or many scores and no --design."
    return Grid(f"{verdict.primary_metric} on each data set, worst first", header, rows, (0, 5), note, level="detail")
