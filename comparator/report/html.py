"""A page as self-contained HTML."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from comparator.report.page import Grid, Page, Plot
from comparator.text import printable

_WIDTHS = (320, 380, 460, 540, 590, 680, 790)
_PAGE_MARGINS, _CELL_MARGINS, _LETTER = 24, 9, 7.1  # pixels, in a wide font
_LONG, _WRAPPED = 24, 14  # a longer cell breaks anywhere, down to that many letters


def to_html(page: Page, plots: Sequence[Plot], *, fragment: bool = False) -> str:
    """A fragment goes inside another page, such as a notebook."""
    pictures = [(plot.caption, Markup(b64encode(plot.png).decode())) for plot in plots]
    return _template().render(page=page, pictures=pictures, fragment=fragment, room_for=_room_for, widths=_WIDTHS)


def _room_for(grid: Grid) -> int:
    """The narrowest of the page's widths at which the table fits, in pixels. Cells wrap at spaces."""
    letters = 0
    for place, title in enumerate(grid.header):
        cells = [row[place] for row in grid.rows]
        unbroken = cells if place == 0 else [word for cell in cells for word in cell.split()]
        longest = max((len(text) if len(text) <= _LONG else _WRAPPED for text in unbroken), default=0)
        letters += max(longest, *(min(len(word), 11) for word in title.split() or [""]))
    needed = _PAGE_MARGINS + _LETTER * letters + _CELL_MARGINS * len(grid.header)
    return next((width for width in _WIDTHS if needed <= width), _WIDTHS[-1])


@cache
def _template() -> Template:
    return Environment(
        loader=PackageLoader("comparator.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else printable(value),
    ).get_template("page.html")
