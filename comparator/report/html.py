"""A page as self-contained HTML."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from comparator.report.page import Page, Plot
from comparator.text import printable


def to_html(page: Page, plots: Sequence[Plot], *, fragment: bool = False) -> str:
    """A fragment goes inside another page, such as a notebook."""
    pictures = [(plot.caption, Markup(b64encode(plot.png).decode())) for plot in plots]
    return _template().render(page=page, pictures=pictures, fragment=fragment)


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
