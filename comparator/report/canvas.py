"""What all plots share. They use `Figure`, never pyplot, and so leave Matplotlib's state alone."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from threading import Lock

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from comparator.report.labels import cut, short_names
from comparator.results.verdict import Verdict
from comparator.text import printable

WIDTH = 4.6  # inches: on a 390 px phone, 8.5 points are then over 9 px
LETTER = 0.068  # inches, in a label
INK, GREY, PALE = "#1f2933", "#6b7785", "#dfe4ea"
COLOURS = {"better": "#0b7a4b", "worse": "#c0341d", "equivalent": "#1f6fb2", "inconclusive": "#946200"}
_OTHER_SCRIPTS = ("Noto Sans CJK", "WenQuanYi", "PingFang", "Hiragino", "Microsoft YaHei", "Arial Unicode")
_FEW_ROWS = 20
_drawing = Lock()


def canvas(height: float, width: float = WIDTH) -> Figure:
    """Margins are set by hand: automatic layout would draw everything twice."""
    figure = Figure(figsize=(width, height), dpi=130, facecolor="white")
    figure.set_layout_engine("none")
    return figure


def panel(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Axes placed in inches from the top left."""
    wide, tall = figure.get_size_inches()
    axes = figure.add_axes((left / wide, 1 - (top + height) / tall, width / wide, height / tall))
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_color(GREY)
    axes.tick_params(labelsize=8.5, color=GREY, labelcolor=INK)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda value, _: short_number(value))
    return axes


def short_number(value: float) -> str:
    """A tick's own text, so that no multiplier is needed above the axis."""
    for least, unit, suffix in ((1e9, 1e9, "G"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
        if abs(value) >= least:
            return f"{value / unit:.6g}{suffix}"
    return f"{round(value, 14) + 0.0:.6g}"


def heading(axes: Axes, text: str, place: float = 0.0, size: float = 9.5, lift: float = 4) -> None:
    """Cheaper than a title, which measures every tick to find its place."""
    align = "left" if place == 0 else "center"
    axes.annotate(
        text,
        (place, 1),
        (0, lift),
        xycoords="axes fraction",
        textcoords="offset points",
        ha=align,
        size=size,
        color=INK,
    )


def height_of_rows(count: int) -> float:
    return count * (0.24 if count <= _FEW_ROWS else 0.145) + 0.1


def heading_over_rows(axes: Axes, text: str, count: int, size: float = 9.5) -> None:
    """A long list has its scale at the top too."""
    is_long = count > _FEW_ROWS
    axes.tick_params(labeltop=is_long, top=is_long)
    heading(axes, text, 0.5, size, lift=21 if is_long else 4)


def plain(text: object, most: int = 40) -> str:
    """A user's text, short enough to fit, and never read as mathematics."""
    return cut(printable(text), most).replace("$", r"\$")


def plain_names(names: Sequence[object], most: int) -> list[str]:
    return [plain(name, most) for name in short_names(names, most)]


def plain_models(verdict: Verdict, most: int) -> list[str]:
    return plain_names([verdict.baseline.name, verdict.candidate.name], most)


def to_png(figure: Figure) -> bytes:
    foreign = [text for text in figure.findobj(Text) if max(text.get_text(), default="") > "\u2600"]
    if foreign:
        installed = sorted({font.name for font in fontManager.ttflist if font.name.startswith(_OTHER_SCRIPTS)})
        for text in foreign:
            text.set_fontfamily(["DejaVu Sans", *installed])
    buffer = BytesIO()
    with _drawing, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the tables beside the plot have the text
        figure.savefig(buffer, format="png", dpi=figure.dpi, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()
