"""An alias's history as a page."""

import shlex
from datetime import datetime

from comparator.report.page import Grid, Page, change_cells, decimals
from comparator.results.history import History, Step
from comparator.text import counted


def history_page(history: History) -> Page:
    alias, steps = f"{history.model}@{history.alias}", history.steps
    past = [drift for drift in history.drifts if drift.past_margin]
    by_hand = steps and steps[-1].after != history.current
    moves = " and ".join(counted(sum(s.kind == kind for s in steps), kind) for kind in ("promotion", "rollback"))
    header = ["date (UTC)", "move", "version", "metric", "change", "interval", "outcome", "verdict"]
    grid = Grid("Moves, the oldest first", header, list(map(_row, steps)), (0, 1, 2, 3, 6, 7), level="answer")
    sides = [f"models:/{history.model}/{past[0].since}", f"models:/{alias}"] if past else []
    return Page(
        status="DRIFTED" if past else "HISTORY",
        tone="worse" if past else "equivalent",
        summary=f"{alias} is {f'version {history.current}' if history.current else 'unset'}, after {moves} by gates.",
        alerts=(
            *(["It has been moved by hand since the last of those."] if by_hand else []),
            *(drift.in_words() for drift in history.drifts),
        ),
        basis="",
        grids=[grid] if steps else [],
        next_step=f"Judge those two directly, with comparator compare {shlex.join(sides)}" if past else "",
    )


def _row(step: Step) -> list[str]:
    figures = ["", "", "", ""]
    if step.changes:
        name, change = next(iter(step.changes.items()))
        places = decimals(change.difference.value, change.difference.low, change.difference.high)
        allowed = change.margin is not None and change.outcome != "better"
        cells = change_cells(change.difference, places, change.relative)
        figures = [name, *cells, "not worse" if allowed else change.outcome]
    date = f"{datetime.fromisoformat(step.time):%Y-%m-%d %H:%M}" if step.time else ""
    return [date, step.kind, f"{step.before or 'none'} → {step.after or 'none'}", *figures, step.verdict or ""]
