"""Heat maps of the matrices behind kappa."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, log10
from textwrap import wrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from comparator.arrays import Array
from comparator.metrics import kappa
from comparator.report.canvas import COLOURS, INK, canvas, heading, panel, plain_names
from comparator.results.breakdown import Matrices

_SIDE, _ROW, _KEY_LINE = 1.7, 2.4, 0.16  # inches
_LONGEST_TICKS = 22  # letters along one side. Longer names are numbered, with a key
_LEAST_SIZE = 7.0  # points. Smaller digits give way to a scale


@dataclass(frozen=True)
class _Map:
    title: str
    values: Array
    colours: str = "Blues"
    signed: bool = False
    top: float = 0.0  # of the scale, where two maps share one


def kappa_matrices(table: Array, labels: Sequence[object]) -> Figure:
    weights = _Map("Cost of each error (W)", kappa.weights(len(labels)), "Greys")
    return _maps([_Map("Counts (O)", table), _Map("By chance (E)", kappa.expected(table)), weights], labels)


def compared_matrices(matrices: Matrices, names: Sequence[str]) -> Figure:
    tables = np.array(matrices.baseline), np.array(matrices.candidate)
    named, top = list(zip(names, tables, strict=True)), float(np.max(tables))
    maps = [_Map(f"{name} (O)", table, top=top) for name, table in named]
    maps.append(_Map("Change in counts", tables[1] - tables[0], "PuOr", signed=True))
    if matrices.kappa_power is not None:
        maps.append(_Map("Cost of each error (W)", kappa.weights(len(matrices.labels), matrices.kappa_power), "Greys"))
        maps += [_Map(f"{name} by chance (E)", kappa.expected(table), top=top) for name, table in named]
    return _maps(maps, matrices.labels)


def kappa_change(change: Array, labels: Sequence[str]) -> Figure:
    digits = max(3, 1 - floor(log10(np.abs(change).max() or 1)))  # so that no small change is all zeros
    figure = _maps([_Map(f"Kappa won, x {10**digits:,}", change * 10**digits, "PiYG", signed=True)], labels)
    axes = panel(figure, 2.85, 0.28, 1.55, _SIDE)
    by_truth = change.sum(1)
    axes.barh(range(len(labels)), by_truth, color=[COLOURS["better" if part > 0 else "worse"] for part in by_truth])
    axes.axvline(0, color=INK, lw=1)
    _name_the_rows(axes, labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.locator_params(axis="x", nbins=2)
    axes.set_xlabel("kappa lost (-) or won (+)", size=8, labelpad=1)
    heading(axes, "By true class", 0.5, 9)
    return figure


def count_style(largest: float) -> str:
    """Counts of rows are whole, but weights may all be small."""
    return ".0f" if largest >= 10 or float(largest).is_integer() else ".2g"


def _are_numbered(labels: Sequence[object]) -> bool:
    longest = max(len(str(label)) for label in labels)
    return longest > 2 and longest * min(len(labels), 10) > _LONGEST_TICKS


def _ticks(labels: Sequence[object]) -> tuple[range, list[str]]:
    ticks = range(0, len(labels), -(-len(labels) // 10))
    texts = [f"#{place + 1}" for place in range(len(labels))] if _are_numbered(labels) else plain_names(labels, 11)
    return ticks, [texts[tick] for tick in ticks]


def _name_the_rows(axes: Axes, labels: Sequence[object]) -> None:
    ticks, texts = _ticks(labels)
    axes.set_yticks(ticks, texts, size=8, va="center", rotation=90 if max(map(len, texts)) > 4 else 0)


def _maps(maps: Sequence[_Map], labels: Sequence[object]) -> Figure:
    named = (f"#{place} {name}".replace(" ", "\xa0") for place, name in enumerate(plain_names(labels, 30), 1))
    key = wrap(",  ".join(named), 66, break_on_hyphens=False) if _are_numbered(labels) else []
    texts = [_cells(each) for each in maps]
    sizes = [min(8.5, 112 * _SIDE / len(labels) / max(map(len, own.values()))) for own in texts]
    row_height = _ROW if min(sizes) >= _LEAST_SIZE else _ROW + 0.35
    figure = canvas(row_height * -(-len(maps) // 2) + _KEY_LINE * len(key))
    for place, (each, cells, size) in enumerate(zip(maps, texts, sizes, strict=True)):
        row, column = divmod(place, 2)
        left, top = 0.58 + column * 2.22, 0.28 + row * row_height
        axes, reach = panel(figure, left, top, _SIDE, _SIDE), each.top or float(np.abs(each.values).max()) or 1.0
        least = -reach if each.signed else 0
        image = axes.imshow(each.values, cmap=each.colours, vmin=least, vmax=reach, interpolation="nearest")
        heading(axes, each.title, 0.5, 9)
        axes.set_xticks(*_ticks(labels), size=8 if len(labels) <= 7 else 7)
        _name_the_rows(axes, labels)
        axes.tick_params(length=0, pad=2)
        axes.spines[:].set_visible(False)
        axes.set_xlabel("predicted", size=8, labelpad=1)
        axes.set_ylabel("" if column else "true", size=8, labelpad=1)
        if size < _LEAST_SIZE:
            scale = figure.colorbar(
                image, panel(figure, left + 0.15, top + _SIDE + 0.4, _SIDE - 0.3, 0.07), orientation="horizontal"
            )
            scale.set_ticks([least, reach], labels=[_figure(end, reach, each.signed) for end in (least, reach)])
            continue
        for (true, called), text in cells.items():
            colour = "white" if abs(each.values[true, called]) > 0.6 * reach else INK
            axes.text(called, true, text, ha="center", va="center", size=size, color=colour)
    figure.text(0.03, 0.05 / figure.get_figheight(), "\n".join(key), size=8, color=INK, va="bottom", linespacing=1.35)
    return figure


def _cells(each: _Map) -> dict[tuple[int, ...], str]:
    largest = float(np.abs(each.values).max())
    whole = bool((each.values % 1 == 0).all())
    return {cell: _figure(value, 10 if whole else largest, each.signed) for cell, value in np.ndenumerate(each.values)}


def _figure(value: float, largest: float, signed: bool) -> str:
    """As few letters as will do."""
    sign = "+" if signed else ""
    if abs(value) >= 1e6:
        return f"{value / 1e6:{sign}.1f}M"
    if abs(value) >= 1e4:
        return f"{value / 1e3:{sign}.0f}k"
    places = 0 if largest >= 10 else 1 if largest > 1 else 2 - int(np.log10(largest or 1))
    text = f"{value:{sign}.{places}f}"
    if not round(value, places):
        return "0"
    return text.replace("0.", ".", 1) if abs(round(value, places)) < 1 else text
