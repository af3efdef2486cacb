"""Where a verdict's change lies: its slices, and single rows."""

from typing import Any

from comparator import names
from comparator.report.labels import model_names
from comparator.report.page import Grid, figure, interval, percent, places_of
from comparator.results.breakdown import Range, WeakSlice
from comparator.results.verdict import Verdict
from comparator.text import counted, listing

_SHOWN = 10


def slices_grid(verdict: Verdict, name: str) -> Grid:
    places = places_of(verdict.metrics[name])
    parts = [part for part in verdict.slices if part.metric == name]
    rows = [
        [
            f"{part.column} = {part.value}",
            f"{part.rows:,}",
            figure(part.baseline, places),
            figure(part.candidate, places),
            figure(part.difference.value, places, "+"),
            interval(part.difference, places, "+"),
            part.outcome,
        ]
        for part in parts
    ]
    header = ["", f"{verdict.design.unit}s", *model_names(verdict), "change", "interval", "outcome"]
    note = f"The {len(rows)} intervals hold together at {percent(verdict.confidence)}."
    worse = tuple(row for row, part in enumerate(parts) if part.outcome == "worse")
    if name != verdict.primary_metric:
        return Grid(f"Slices of {name}", header, rows, (0, 6), note, "detail", worse)
    return Grid(f"Slices of {name}", header, rows, (0, 6), note, "summary" if verdict.gate else "answer", worse)


def weak_slices_grid(verdict: Verdict) -> Grid:
    places = places_of(verdict.primary)
    rows = [
        [
            in_words(part) if part.metric == verdict.primary_metric else f"{in_words(part)}, by {part.metric}",
            f"{part.rows:,}",
            figure(part.baseline, places),
            figure(part.candidate, places),
            figure(part.difference.value, places, "+"),
            interval(part.difference, places, "+"),
        ]
        for part in verdict.weak_slices
    ]
    header = ["", f"{verdict.design.unit}s", *model_names(verdict), "change", "interval"]
    note = f"The intervals allow for the whole search, of {listing(verdict.searched_columns, 8)}."
    if any(part.metric != verdict.primary_metric for part in verdict.weak_slices):
        note += (
            f" Rows of one class have no {verdict.primary_metric}, so their error is shown, which is worse if higher."
        )
    return Grid(f"Where {verdict.primary_metric} is worse, worst first", header, rows, note=note, level="answer")


def in_words(part: WeakSlice) -> str:
    return " and ".join(_condition(column, held) for column, held in part.conditions.items())


def _condition(column: str, held: str | Range | None) -> str:
    if not isinstance(held, Range):
        return f"{column} is empty" if held is None else f"{column} = {held}"
    low, high = _end(held.low), _end(held.high)
    if low is None or high is None:
        return f"{column} ≤ {high}" if low is None else f"{column} ≥ {low}"
    return f"{column} = {low}" if low == high else f"{low} ≤ {column} ≤ {high}"


def _end(end: float | str | None) -> str | None:
    if end is None or isinstance(end, str):
        return end
    return f"{end:.10g}" if end % 1 == 0 or abs(end) > 1e4 else f"{end:.5g}"


def worse_slices(verdict: Verdict) -> list[str]:
    """Those that were searched for, and those that were named."""
    named: dict[str, list[str]] = {}
    for part in verdict.slices:
        if part.outcome == "worse":
            named.setdefault(f"{part.column} = {part.value}", []).append(part.metric)
    texts = [rows if verdict.primary_metric in own else f"{rows} (on {listing(own)})" for rows, own in named.items()]
    return list(dict.fromkeys([*map(in_words, verdict.weak_slices), *texts]))


def rows_note(verdict: Verdict) -> str:
    notes, unit, new = [], verdict.design.unit, model_names(verdict)[1]
    if (changed := verdict.changed_rows) and changed.right_or_wrong:
        notes.append(f"{new} fixed {counted(changed.fixed, unit)} and broke {changed.broken:,}.")
    elif changed:
        notes.append(f"{new} did better on {counted(changed.fixed, unit)} and worse on {changed.broken:,}.")
    if verdict.searched_columns and not verdict.weak_slices:
        notes.append(f"No worse slice was found in {listing(verdict.searched_columns, 8)}.")
    return " ".join(notes)


def worsened_table(verdict: Verdict) -> dict[str, list[Any]] | None:
    """As `mlflow.log_table` would write it, which the UI shows as a table."""
    if not (verdict.changed_rows and (worsened := verdict.changed_rows.worsened)):
        return None
    has_truth = worsened[0].truth is not None
    models = [f"{name}: {verdict.changed_rows.predicted}" for name in model_names(verdict, 30)]
    return {
        "columns": ["id", "truth", *models] if has_truth else ["id", *models],
        "data": [[row.id, *([row.truth] if has_truth else []), row.baseline, row.candidate] for row in worsened],
    }


def worsened_grid(verdict: Verdict) -> Grid:
    table = worsened_table(verdict) or {"columns": [], "data": []}
    rows = [[f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in row] for row in table["data"][:_SHOWN]]
    note = f"{names.WORSENED_FILE} has the first {len(table['data'])}." if len(table["data"]) > _SHOWN else ""
    words = tuple(range(len(table["columns"])))
    return Grid(f"The most worsened {verdict.design.unit}s", table["columns"], rows, words, note, "detail")
