"""The plots that fit each task: curves for two classes, residuals for amounts, and confusions for classes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from comparator.report.canvas import (
    COLOURS,
    GREY,
    INK,
    LETTER,
    PALE,
    WIDTH,
    canvas,
    heading,
    panel,
    plain_models,
    plain_names,
    to_png,
)
from comparator.report.labels import model_names
from comparator.report.matrices import compared_matrices, count_style, kappa_change
from comparator.report.page import Plot
from comparator.results.breakdown import Confusion, Curves, Matrices, Residuals
from comparator.results.verdict import Verdict

_OLD, _NEW = "#b26a00", "#1f6fb2"


def task_plots(verdict: Verdict) -> Iterator[Plot]:
    names, (old, new) = plain_models(verdict, 24), model_names(verdict, 30)
    counted = "weight" if verdict.design.weighted else "rows"
    if verdict.curves:
        positive = verdict.task.positive if verdict.task else "the positive class"
        caption = f"Each model's trade-off in finding {positive}, as its threshold moves. Dotted: chance."
        yield Plot("curves", caption, to_png(_curves(verdict.curves, names)))
    if verdict.residuals:
        caption = (
            "Residuals are truth minus prediction. Left: their mean and middle 80%. Right: the ends hold all beyond."
        )
        yield Plot("residuals", caption, to_png(_residuals(verdict.residuals, names)))
    if verdict.confusions:
        caption = f"The mistakes that changed most, in {counted}. Green: {new} makes fewer."
        yield Plot("confusions", caption, to_png(_confusions(verdict.confusions, names, counted)))
    matrices = verdict.matrices
    if matrices and verdict.task and verdict.task.kind == "classes":
        caption = f"{new} minus {old}, in percent of each true class. Green is a gain, and pink a loss."
        yield Plot("matrices", caption, to_png(_confusion_change(matrices)))
    elif matrices:
        caption = f"{counted.capitalize()} by true and predicted class (O)"
        caption += "." if matrices.kappa_power is None else ", what chance would give (E), and each error's cost (W)."
        yield Plot("matrices", caption, to_png(compared_matrices(matrices, plain_models(verdict, 14))))
        if matrices.kappa_change:
            figure = kappa_change(np.array(matrices.kappa_change), matrices.labels)
            yield Plot("kappa_change", "Where the kappa was won or lost. The parts sum to the change.", to_png(figure))


def _legend(figure: Figure, names: Sequence[str], styles: Sequence[Line2D] = ()) -> None:
    lines = styles or [Line2D([], [], color=_OLD, ls="dashed"), Line2D([], [], color=_NEW)]
    figure.legend(lines, names, loc="upper center", ncols=2, frameon=False, fontsize=8.5, borderaxespad=0.1)


def _label(axes: Axes, title: str, across: str, up: str) -> None:
    heading(axes, title)
    axes.set_xlabel(across, size=8.5, labelpad=2)
    axes.set_ylabel(up, size=8.5, labelpad=2)


def _curves(curves: Curves, names: Sequence[str]) -> Figure:
    figure = canvas(2.7)
    roc, precise = panel(figure, 0.52, 0.52, 1.7, 1.7), panel(figure, 2.8, 0.52, 1.7, 1.7)
    roc.plot([0, 1], [0, 1], ":", color=GREY, lw=1)
    precise.axhline(curves.prevalence, ls=":", color=GREY, lw=1)
    for curve, colour, style in ((curves.baseline, _OLD, "dashed"), (curves.candidate, _NEW, "solid")):
        roc.plot([0, *curve.false_alarms], [0, *curve.recall], color=colour, ls=style)
        recall, precision = [0, *curve.recall], [curve.precision[0], *curve.precision]
        precise.plot(recall, precision, color=colour, ls=style, drawstyle="steps-pre")
    for axes in (roc, precise):
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    _label(roc, "ROC", "false positive rate", "recall")
    _label(precise, "Precision and recall", "recall", "precision")
    _legend(figure, names)
    return figure


def _residuals(residuals: Residuals, names: Sequence[str]) -> Figure:
    figure = canvas(2.7)
    by_prediction, spread = panel(figure, 0.7, 0.52, 2.1, 1.7), panel(figure, 3.05, 0.52, 1.4, 1.7)
    edges = np.linspace(-residuals.limit, residuals.limit, len(residuals.baseline.histogram) + 1)
    for band, colour, style in ((residuals.baseline, _OLD, "dashed"), (residuals.candidate, _NEW, "solid")):
        if len(band.predicted) > 1:
            by_prediction.fill_between(band.predicted, band.low, band.high, color=colour, alpha=0.15, lw=0)
        else:
            by_prediction.vlines(band.predicted, band.low, band.high, color=colour, alpha=0.3, lw=8)
        by_prediction.plot(band.predicted, band.mean, color=colour, ls=style, marker="o", ms=3)
        spread.stairs(band.histogram, edges, color=colour, ls=style, lw=1.4)
    by_prediction.axhline(0, color=INK, lw=1)
    spread.axvline(0, color=INK, lw=1)
    spread.locator_params(axis="x", nbins=3)
    spread.set_yticks([])
    spread.spines["left"].set_visible(False)
    _label(by_prediction, "Residuals by prediction", "prediction", "residual")
    _label(spread, "All residuals", "residual", "")
    _legend(figure, names)
    return figure


def _confusions(confusions: Sequence[Confusion], names: Sequence[str], counted: str) -> Figure:
    classes = list(dict.fromkeys(name for each in confusions for name in (each.true, each.predicted)))
    short = dict(zip(classes, plain_names(classes, 26), strict=True))
    longest = max(map(len, short.values()))
    between, letters, step = (" ", 2 * longest, 0.23) if longest <= 12 else ("\n", longest, 0.36)
    texts = [f"{short[each.true]}{between}called {short[each.predicted]}" for each in confusions]
    left, height = 0.2 + LETTER * (letters + 7), step * len(confusions) + 0.1
    figure = canvas(height + 0.85)
    axes = panel(figure, left, 0.35, WIDTH - left - 0.55, height)
    style = count_style(max(max(each.baseline, each.candidate) for each in confusions))
    for row, each in enumerate(confusions):
        colour = COLOURS["better" if each.candidate < each.baseline else "worse"]
        axes.plot([each.baseline, each.candidate], [row, row], color=colour, lw=2.5, alpha=0.6)
        axes.plot([each.baseline], [row], "o", mfc="white", mec=INK, ms=5)
        axes.plot([each.candidate], [row], "o", color=colour, ms=6)
        change = f"{each.candidate - each.baseline:+{style}}"
        axes.text(1.02, row, change, transform=axes.get_yaxis_transform(), va="center", size=8.5, color=colour)
    axes.set_yticks(range(len(texts)), texts, size=8.5)
    axes.set_ylim(len(texts) - 0.4, -0.6)
    axes.locator_params(axis="x", integer=style == ".0f")
    axes.grid(axis="y", color=PALE, lw=0.5)
    axes.set_xlabel(counted, size=8.5, labelpad=2)
    dots = [Line2D([], [], marker="o", ls="", color=INK, mfc=fill) for fill in ("white", INK)]
    _legend(figure, names, dots)
    return figure


def _confusion_change(matrices: Matrices) -> Figure:
    before, after, count = np.array(matrices.baseline), np.array(matrices.candidate), len(matrices.labels)
    sizes = before.sum(1, keepdims=True)
    change = 100 * (after - before) / np.where(sizes > 0, sizes, 1)
    gain = np.where(np.eye(count, dtype=bool), change, -change)
    texts = plain_names(matrices.labels, 18)
    longest = LETTER * max(map(len, texts)) * min(1, 20 / count)
    side = min(0.5 * count + 1, WIDTH - longest - 0.55)
    upright = longest < side / count
    figure = canvas(side + 1.3 + (0 if upright else 0.72 * longest))
    left = longest + 0.4 + (WIDTH - longest - 0.55 - side) / 2
    axes = panel(figure, left, 0.3, side, side)
    top = float(np.abs(gain).max()) or 1.0
    image = axes.imshow(gain, cmap="PiYG", vmin=-top, vmax=top, interpolation="nearest")
    size = min(8.5, 66 * side / count)
    slant: dict[str, Any] = {} if upright else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(count), texts, size=size, **slant)
    axes.set_yticks(range(count), texts, size=size)
    axes.tick_params(length=0, pad=3)
    axes.spines[:].set_visible(False)
    _label(axes, "Change in the confusions", "predicted", "true")
    if side / count >= 0.3:
        for (true, called), value in np.ndenumerate(change):
            text = f"{value:+.0f}" if abs(value) >= 9.95 else f"{value:+.1f}" if abs(value) >= 0.05 else ""
            colour = "white" if abs(value) > 0.6 * top else INK
            axes.text(called, true, text, ha="center", va="center", size=min(8.5, 24 * side / count), color=colour)
    below = panel(figure, left + 0.3, figure.get_figheight() - 0.38, side - 0.6, 0.08)
    scale = figure.colorbar(image, cax=below, orientation="horizontal")
    scale.set_ticks([-top, 0, top], labels=[f"{top:.2g} lost", "0", f"{top:.2g} won"])
    return figure
