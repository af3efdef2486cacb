"""Heat maps of the matrices behind kappa."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from comparator.arrays import Array
from comparator.metrics import kappa
from comparator.report.canvas import COLOURS, INK, canvas, heading, panel, plain
from comparator.results.breakdown import Matrices

_SIDE = 1.55
_ROW = 2.3


def kappa_matrices(table: Array, labels: Sequence[object]) -> Figure:
    figure, style = canvas(_ROW), f"{{:{count_style(table.max())}}}"
    _heat_map(figure, 0, "O: observed", table, labels, style)
    _heat_map(figure, 1, "W: weights", kappa.weights(len(labels)), labels, "{:.2f}", "Greys")
    _heat_map(figure, 2, "E: expected by chance", kappa.expected(table), labels, style)
    return figure


def compared_matrices(matrices: Matrices) -> Figure:
    before, after, labels = np.array(matrices.baseline), np.array(matrices.candidate), matrices.labels
    figure = canvas(_ROW * (1 if matrices.kappa_power is None else 2))
    top = max(before.max(), after.max())
    digits = count_style(top)
    _heat_map(figure, 0, "O: baseline", before, labels, f"{{:{digits}}}", top=top)
    _heat_map(figure, 1, "O: candidate", after, labels, f"{{:{digits}}}", top=top)
    _heat_map(figure, 2, "Change in O", after - before, labels, f"{{:+{digits}}}", "PuOr")
    if matrices.kappa_power is not None:
        _heat_map(figure, 3, "E: baseline", kappa.expected(before), labels, f"{{:{digits}}}", top=top)
        _heat_map(figure, 4, "E: candidate", kappa.expected(after), labels, f"{{:{digits}}}", top=top)
        _heat_map(figure, 5, "W: weights", kappa.weights(len(labels), matrices.kappa_power), labels, "{:.2f}", "Greys")
    return figure


def kappa_change(change: Array, labels: Sequence[str]) -> Figure:
    figure = canvas(_ROW)
    _heat_map(figure, 0, "By cell (thousandths)", 1000 * change, labels, "{:+.0f}", "PiYG")
    axes = panel(figure, 2.9, 0.28, 3.3, _SIDE)
    by_truth = change.sum(1)
    axes.barh(range(len(labels)), by_truth, color=[COLOURS["better" if part > 0 else "worse"] for part in by_truth])
    axes.axvline(0, color=INK, lw=1)
    axes.set_yticks(*_ticks(labels), size=7.5)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_xlabel("kappa lost (-) or won (+)", size=8, labelpad=1)
    heading(axes, "By true class", 0.5, 9)
    return figure


def count_style(largest: float) -> str:
    """Counts of rows are whole, but weights may all be small."""
    return ".0f" if largest >= 10 or float(largest).is_integer() else ".2g"


def _ticks(labels: Sequence[object]) -> tuple[range, list[str]]:
    ticks = range(0, len(labels), -(-len(labels) // 8))
    return ticks, [plain(labels[tick], 6) for tick in ticks]


def _heat_map(
    figure: Figure,
    place: int,
    title: str,
    values: Array,
    labels: Sequence[object],
    style: str = "{:.0f}",
    colours: str = "Blues",
    top: float = 0,
) -> None:
    row, column = divmod(place, 3)
    axes = panel(figure, 0.62 + column * 2.08, 0.28 + row * _ROW, _SIDE, _SIDE)
    top = top or float(np.abs(values).max()) or 1.0
    axes.imshow(values, cmap=colours, vmin=-top if "+" in style else 0, vmax=top, interpolation="nearest")
    heading(axes, title, 0.5, 9)
    ticks, texts = _ticks(labels)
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
            axes.text(called, true, text if float(text) else "0", ha="center", va="center", size=size, color=colour)
