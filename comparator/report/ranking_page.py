"""A ranking as a page."""

from dataclasses import replace
from typing import Any

from comparator.report.next_step import first_to_settle, settling
from comparator.report.page import Grid, Page, change_cells, decimals, figure, interval, percent, with_arrow
from comparator.report.reading import reading_line
from comparator.results.ranking import Entry, Ranking
from comparator.text import listing

BRIEF = 25  # rows that a terminal shows


def ranking_page(ranking: Ranking) -> Page:
    level, runs = percent(ranking.confidence), ranking.runs
    contenders = sum(run.contender for run in runs)
    whole, doubt = leaderboard(ranking), first_to_settle(ranking)
    more = f" The HTML report and the JSON list all {len(runs):,} runs." if len(runs) > BRIEF else ""
    note = f"The contenders include the best run with {level} confidence.{more}"
    skipped = [[each.name, each.reason] for each in ranking.skipped]
    parameters = [[key, _values(values)] for key, values in ranking.parameters.items()]
    marked = [row for row, run in enumerate(runs) if run.contender]
    first = replace(whole, rows=whole.rows[:BRIEF], note=note, marked=tuple(marked))
    rest = replace(whole, rows=whole.rows[BRIEF:], marked=tuple(row - BRIEF for row in marked))
    others = f"And {len(skipped) - BRIEF:,} more, in the report." if len(skipped) > BRIEF else ""
    grids = [
        _against(ranking),
        replace(first, level="summary" if ranking.against else "answer"),
        Grid("Left out", ["run", "reason"], skipped[:BRIEF], (0, 1), others),
        Grid(
            "Parameters that differ among the contenders",
            ["parameter", "values, best first"],
            parameters,
            (0, 1),
            level="detail",
        ),
        replace(rest, title="The rest of the leaderboard", level="detail"),
        Grid("Also left out", ["run", "reason"], skipped[BRIEF:], (0, 1), level="detail"),
    ]
    return Page(
        status="ONE BEST" if contenders == 1 else f"{contenders} CONTENDERS",
        tone="better" if contenders == 1 else "equivalent",
        summary=ranking.summary,
        alerts=_left_out(ranking),
        warnings=(f"{len(skipped):,} left out.",) if skipped else (),
        next_step=settling(doubt) if doubt else _next_step(ranking),
        told=(doubt,) if doubt else (),
        basis=f"Judged on {ranking.design}, at {level} for all runs together.",
        reading=reading_line(ranking.task, ranking.guesses),
        grids=[grid for grid in grids if grid.rows],
        findings=ranking.findings,
        command=ranking.command,
        title=f"ranking: {contenders} of {len(runs)} could be best",
    )


def _left_out(ranking: Ranking) -> tuple[str, ...]:
    if not ranking.skipped:
        return ()
    first, *others = ranking.skipped
    more = f" Also left out: {listing((each.name for each in others), 5)}. --verbose says why." if others else ""
    return (f"Left out: {first.name}. {first.reason}{more}",)


def _next_step(ranking: Ranking) -> str:
    better = [run for run in ranking.runs if run.outcome == "better"]
    if ranking.against and not better:
        return f"Keep {ranking.against.name}."
    choices = [run for run in better or ranking.runs if run.contender] or better
    if len(choices) == 1:
        return f"Use {choices[0].name}."
    return f"Take {choices[0].name} or, if another contender is cheaper or simpler, that one."


def leaderboard(ranking: Ranking) -> Grid:
    places = _places(ranking)
    rows = [
        [
            str(place),
            run.name,
            figure(run.score.value, places),
            interval(run.score, places - 1),
            *(change_cells(run.distance, places, ranking.relative) if run.distance else ["", ""]),
            "yes" if run.contender else "no",
        ]
        for place, run in enumerate(ranking.runs, 1)
    ]
    header = [
        "",
        "run",
        with_arrow(ranking.metric, ranking.higher_is_better),
        "interval",
        "from leader",
        "interval",
        "contender",
    ]
    return Grid("Leaderboard", header, rows, words=(1, 6))


def leaderboard_table(ranking: Ranking) -> dict[str, list[Any]]:
    """As `mlflow.log_table` would write it, which the UI shows as a table."""
    rows = []
    for run in ranking.runs:
        row = {"run": run.name, "contender": "yes" if run.contender else "no"}
        score = {"score": run.score.value, "low": run.score.low, "high": run.score.high}
        distance = {"from leader": run.distance.value if run.distance else 0.0}
        change = {"change": run.change and run.change.value, "outcome": run.outcome} if ranking.against else {}
        rows.append({**row, **score, **distance, **change, "run ID": run.run_id})
    return {"columns": list(rows[0]), "data": [list(row.values()) for row in rows]}


def _against(ranking: Ranking) -> Grid:
    places = _places(ranking)
    judged: list[Entry] = sorted(ranking.runs, key=lambda run: run.outcome != "better")
    rows = [[r.name, *change_cells(r.change, places, ranking.relative), r.outcome or ""] for r in judged if r.change]
    better = tuple(range(sum(run.outcome == "better" for run in judged)))
    title = f"Against {ranking.against.name}" if ranking.against else ""
    note = f"The other {len(rows) - BRIEF:,} runs are in --format json." if len(rows) > BRIEF else ""
    return Grid(title, ["run", "change", "interval", "outcome"], rows[:BRIEF], (0, 3), note, "answer", better)


def _places(ranking: Ranking) -> int:
    return decimals(*(run.score.value for run in ranking.runs))


def _values(by_run: dict[str, str | None]) -> str:
    return listing(dict.fromkeys("(unset)" if value is None else value[:80] for value in by_run.values()), 20)
