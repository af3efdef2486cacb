"""What was found in one source, as a page."""

from dataclasses import asdict

from comparator.report.page import Grid, Page
from comparator.report.reading import read_as, reading_line
from comparator.results.inspection import Inspection
from comparator.text import listing

_MOST = 40


def inspection_page(found: Inspection) -> Page:
    design = f"{found.design} ({found.design_basis})" if found.design else "not known; state it with --design"
    passed = [[reason] for reason in found.passed_over[:_MOST]]
    if len(found.passed_over) > _MOST:
        passed.append([f"and {len(found.passed_over) - _MOST} more, which --format json lists"])
    facts = asdict(found.predictions) if found.predictions else {}
    rows = [[key, listing(fact, 30) if isinstance(fact, tuple) else str(fact)] for key, fact in facts.items() if fact]
    grids = (
        _scores(found),
        _examples(found),
        Grid("Predictions", ["", ""], rows, words=(0, 1)),
        Grid("Passed over", [""], passed),
    )
    return Page(
        status="FOUND",
        tone="equivalent",
        summary=f"{found.source.name}: {read_as(found.source)}.",
        basis=f"Design: {design}. Fingerprints: {', '.join(found.fingerprints) or 'none'}.",
        reading=reading_line(found.task, found.guesses),
        grids=[grid for grid in grids if grid.rows],
        findings=tuple(finding for finding in found.findings if finding.code != "passed-over"),
    )


def _examples(found: Inspection) -> Grid:
    each = found.examples
    rows = [[name, f"{mean:.6g}", f"{each.unscored[name]:,}"] for name, mean in each.means.items()] if each else []
    note = (
        f"Groups: {each.groups or 'none'}. Seeds: {each.seeds}. Answers to each: up to {each.answers}." if each else ""
    )
    return Grid("Per-example scores", ["", "mean", "unscored"], rows, note=note)


def _scores(found: Inspection) -> Grid:
    rows: dict[str, dict[str, str]] = {}
    for name, values in found.scores.items():
        for fold, value in zip(found.folds[name], values, strict=True):
            rows.setdefault(fold, {})[name] = f"{value:.6g}"
    cells = [[fold, *(row.get(name, "") for name in found.scores)] for fold, row in rows.items()]
    return Grid("Scores", ["fold", *found.scores], cells)
