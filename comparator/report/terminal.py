"""A page as terminal text."""

from unicodedata import combining, east_asian_width

import click

from comparator.evidence.findings import Finding
from comparator.report.page import Grid, Page
from comparator.text import printable

_COLOURS = {"better": "green", "worse": "red", "equivalent": "blue", "inconclusive": "yellow"}


def to_text(page: Page, verbose: bool = False) -> str:
    """Styled text. `click.echo` removes the styles where no terminal reads them."""
    status = click.style(page.status, fg=_COLOURS.get(page.tone), bold=True)
    notes = [_note(each, verbose) for each in page.untold if verbose or not each.kind.quiet]
    blocks = [
        [f"{status}  {printable(page.summary)}", *map(printable, page.alerts)],
        [printable(page.basis), printable(page.reading), *notes],
        *([_table(grid)] for grid in page.grids if verbose or grid.level == "answer"),
        [f"{click.style('Next:', bold=True)} {printable(page.next_step)}" if page.next_step else ""],
    ]
    return "\n\n".join(filter(None, ("\n".join(filter(None, lines)) for lines in blocks)))


def _note(found: Finding, verbose: bool) -> str:
    is_urgent = found.kind.undermines != "never"
    return printable(f"- {found.message} {found.remedy}" if verbose or is_urgent else f"- {found.message}")


def _table(grid: Grid) -> str:
    rows = [[printable(cell) for cell in row] for row in (grid.header, *grid.rows) if any(row)]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [click.style(printable(grid.title), bold=True)]
    for row in rows:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [cell + gaps[n] if n in grid.words else gaps[n] + cell for n, cell in enumerate(row)]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(filter(None, [*lines, printable(grid.note)]))


def _width(text: str) -> int:
    return sum(0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1 for letter in text)
