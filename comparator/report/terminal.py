"""A page as terminal text."""

from unicodedata import combining, east_asian_width

import click

from comparator.report.page import Grid, Page
from comparator.text import printable

_COLOURS = {"better": "green", "worse": "red", "equivalent": "blue", "inconclusive": "yellow"}


def to_text(page: Page) -> str:
    """Styled text. `click.echo` removes the styles where no terminal reads them."""
    status = click.style(page.status, fg=_COLOURS.get(page.tone), bold=True)
    lines = [f"{status}  {printable(page.summary)}", printable(page.basis), printable(page.reading)]
    blocks = ["\n".join(filter(None, lines))]
    blocks += [_table(grid) for grid in page.grids if grid.brief]
    if page.findings:
        blocks.append("\n".join(f"- {printable(f'{each.message} {each.remedy}')}" for each in page.findings))
    return "\n\n".join(blocks)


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
