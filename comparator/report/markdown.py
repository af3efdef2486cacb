"""A page as Markdown, for pull requests and for a run's description."""

import re

from comparator.report.page import Grid, Page
from comparator.text import printable

# Entities work in every dialect, which backslashes do not. An underscore inside a word is harmless.
_ACTIVE = re.compile(r"[&<>|\\`*~$@#]|\](?=\s*[(\[:])|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")
_TAG_LIMIT = 8000  # MLflow cuts a longer description silently


def escape(text: str) -> str:
    return _ACTIVE.sub(lambda found: f"&#{ord(found[0])};", printable(text))


def to_markdown(page: Page) -> str:
    blocks = [
        f"### {_answer(page)}",
        escape(f"{page.basis} {page.reading}".strip()),
        *(_table(grid) for grid in page.grids if grid.brief),
    ]
    if page.findings:
        blocks.append(
            "\n".join(f"- **{each.code}**: {escape(f'{each.message} {each.remedy}')}" for each in page.findings)
        )
    if page.command:
        blocks.append(f"To repeat it:\n\n    {printable(page.command)}")
    return "\n\n".join(blocks) + "\n"


def to_description(page: Page, links: dict[str, str], picture: str | None) -> str:
    """MLflow folds a description after three lines, so the answer and the links come first."""
    blocks = [
        _answer(page),
        " · ".join(f"[{escape(text).replace('[', '&#91;').replace(']', '&#93;')}]({to})" for text, to in links.items()),
        *([f"![The decision plot]({picture})"] if picture else []),
        *(_table(grid, padding="&emsp;") for grid in page.grids[:1]),  # the UI gives cells none
    ]
    while len(blocks) > 1 and len("\n\n".join(blocks)) > _TAG_LIMIT:
        blocks.pop()
    return "\n\n".join(blocks)[:_TAG_LIMIT]


def _answer(page: Page) -> str:
    return f"**{page.status}**: {escape(page.summary)}"


def _table(grid: Grid, padding: str = "") -> str:
    rule = ["---" if column in grid.words else "---:" for column in range(len(grid.header))]
    header, *rows = ([escape(cell) + padding or " " for cell in row] for row in (grid.header, *grid.rows))
    lines = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return "\n\n".join(filter(None, [f"**{escape(grid.title)}**", lines, escape(grid.note)]))
