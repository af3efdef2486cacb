"""Heat maps of the matrices behind kappa."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from comparator.core import kappa
from comparator.core.arrays import Array
from comparator.report.canvas import INK, canvas, heading, panel, plain

_SIDE = 1.55
_ROW = 2.3


def kappa_matrices(table: Array, labels: Sequence[object]) -> Figure:
    figure = canvas(_ROW)
    _heat_map(figure, 0, "O: observed", table, labels)
    _heat_map(figure, 1, "W: weights", kappa.weights(len(labels)), labels, "{:.2f}", "Greys")
    _heat_map(figure, 2, "E: expected by chance", kappa.expected(table), labels)
    return figure


def _heat_map(
    figure: Figure,
    place: int,
    title: str,
    values: Array,
    labels: Sequence[object],
    style: str = "{:.0f}",
    colours: str = "Blues",
) -> None:
    row, column = divmod(place, 3)
    axes = panel(figure, 0.62 + column * 2.08, 0.28 + row * _ROW, _SIDE, _SIDE)
    top = float(np.abs(values).max()) or 1.0
    axes.imshow(values, cmap=colours, vmin=-top if "+" in style else 0, vmax=top, interpolation="nearest")
    heading(axes, title, 0.5, 9)
    ticks = range(0, len(labels), -(-len(labels) // 8))
    texts = [plain(labels[tick], 6) for tick in ticks]
    axes.set_xticks(ticks, texts, size=7.5, rotation=30 if len("".join(texts)) > 20 else 0)
    axes.set_yticks(ticks, texts, size=7.5)
    axes.tick_params(length=0, pad=2)
    axes.spines[:].set_visible(False)
    axes.set_xlabel("predicted", size=8, labelpad=1)
    if column == 0:
        axes.set_ylabel("true", size=8, labelpad=1)
    if len(labels) <= 7:
        cells = {cell: style.format(value) for cell, value in np.ndenumerate(values)}
        size = min(8.0, 150 / len(labels) / max(map(len, cells.values())))
        for (true, called), text in cells.items():
            colour = "white" if abs(values[true, called]) > 0.6 * top else INK
            axes.text(
                called, true, text if float(text) else "0", ha="center", va="center", size=size, color=colour
            )
