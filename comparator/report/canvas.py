"""What all plots share. They use `Figure`, never pyplot, and so leave Matplotlib's state alone."""

import warnings
from io import BytesIO
from threading import Lock

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from comparator.text import printable

WIDTH = 6.4  # inches: legible in MLflow's 600 px frame, and at 110 dpi not cropped in a description
INK, GREY, PALE = "#1f2933", "#6b7785", "#dfe4ea"
COLOURS = {"better": "#0b7a4b", "worse": "#c0341d", "equivalent": "#1f6fb2", "inconclusive": "#946200"}
_OTHER_SCRIPTS = ("Noto Sans CJK", "WenQuanYi", "PingFang", "Hiragino", "Microsoft YaHei", "Arial Unicode")
_drawing = Lock()


def canvas(height: float) -> Figure:
    """Margins are set by hand: automatic layout would draw everything twice."""
    figure = Figure(figsize=(WIDTH, height), dpi=110, facecolor="white")
    figure.set_layout_engine("none")
    return figure


def panel(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Axes placed in inches from the top left."""
    tall = figure.get_figheight()
    axes = figure.add_axes((left / WIDTH, 1 - (top + height) / tall, width / WIDTH, height / tall))
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_color(GREY)
    axes.tick_params(labelsize=8.5, color=GREY, labelcolor=INK)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    return axes


def heading(axes: Axes, text: str, place: float = 0.0, size: float = 10, lift: float = 4) -> None:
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


def plain(text: object, most: int = 40) -> str:
    """A user's text, short enough to fit, and never read as mathematics."""
    shown = printable(text)
    return (shown if len(shown) <= most else f"{shown[: most // 2]}…{shown[1 - most // 2 :]}").replace("$", r"\$")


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
