"""A page as Markdown, for pull requests and for a run's description."""

import re
from collections.abc import Sequence

from comparator.report.page import Grid, Page
from comparator.text import printable

# Entities work in every dialect, which backslashes do not. An underscore inside a word is harmless.
_ACTIVE = re.compile(r"[&<>|\\`*~$@#]|\](?=\s*[(\[:])|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")
_TAG_LIMIT = 8000  # MLflow cuts a longer description silently


def escape(text: str) -> str:
    return _ACTIVE.sub(lambda found: f"&#{ord(found[0])};", printable(text))


def link(text: str, to: str) -> str:
    return f"[{escape(text).replace('[', '&#91;').replace(']', '&#93;')}]({to})"


def to_markdown(page: Page) -> str:
    blocks = [
        f"### **{page.status}**: {escape(page.summary)}",
        escape(" ".join([page.size, *page.alerts]).strip()),
        _next_step(page),
        escape(f"{page.basis} {page.reading}".strip()),
        *(_table(grid) for grid in page.grids if grid.level != "detail"),
        "\n".join(f"- **{each.code}**: {escape(f'{each.message} {each.remedy}')}" for each in page.untold),
        f"To repeat it:\n\n    {printable(page.command)}" if page.command else "",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def to_description(page: Page, links: Sequence[tuple[str, str]], picture: str | None) -> str:
    """MLflow folds a description after three lines, and until it is opened only the first can be clicked."""
    headline = " ".join([*page.warnings, page.size or page.summary])
    blocks = [
        " · ".join(link(*each) for each in links) + f"  \n**{page.status}**: {escape(headline)}",
        escape(" ".join([page.summary if page.size else "", *page.alerts]).strip()),
        _next_step(page),
        f"![The decision plot]({picture})" if picture else "",
        *(_table(grid, padding="&emsp;") for grid in page.grids[:1]),  # the UI gives cells none
    ]
    blocks = list(filter(None, blocks))
    while len(blocks) > 1 and len("\n\n".join(blocks)) > _TAG_LIMIT:
        blocks.pop()
    return "\n\n".join(blocks)[:_TAG_LIMIT]


def _next_step(page: Page) -> str:
    return f"**Next:** {escape(page.next_step)}" if page.next_step else ""


def _table(grid: Grid, padding: str = "") -> str:
    rule = ["---" if column in grid.words else "---:" for column in range(len(grid.header))]
    header, *rows = ([escape(cell) + padding or " " for cell in row] for row in (grid.header, *grid.rows))
    lines = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return "\n\n".join(filter(None, [f"**{escape(grid.title)}**", lines, escape(grid.note)]))
