"""Each data set's own change, above the change over all of them."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from comparator.report.canvas import (
    COLOURS,
    GREY,
    INK,
    LETTER,
    PALE,
    WIDTH,
    canvas,
    heading_over_rows,
    height_of_rows,
    panel,
    plain,
    plain_models,
    plain_names,
    to_png,
)
from comparator.report.data_sets import by_gain
from comparator.report.page import Plot
from comparator.results.verdict import Verdict

MOST_NAMED = 130


def forest_plots(verdict: Verdict) -> list[Plot]:
    if not verdict.data_sets:
        return []
    caption = (
        "Each data set's own change, with its interval if it has one, and the worst first. Green is better, and red "
        "is worse. The shaded band is the interval of the mean change, which decides."
    )
    return [Plot("data_sets", caption, to_png(_forest(verdict)))]


def _forest(verdict: Verdict) -> Figure:
    sets, metric = by_gain(verdict), verdict.primary
    names = plain_names([each.name for each, _ in sets], 20) if len(sets) <= MOST_NAMED else []
    height = height_of_rows(len(sets)) if names else 5.0
    left = 0.25 + LETTER * max(map(len, names), default=0)
    figure = canvas(height + 0.85)
    axes = panel(figure, left, 0.5, WIDTH - 0.25 - left, height)
    values, lows, highs = np.array([(own.value, own.low, own.high) for _, own in sets], dtype=float).T
    rows = np.arange(len(sets))
    colours = [COLOURS[each.outcome] if each.outcome in ("better", "worse") else GREY for each, _ in sets]
    if metric.difference.low is not None and metric.difference.high is not None:
        axes.axvspan(metric.difference.low, metric.difference.high, color=PALE, lw=0)
    axes.axvline(0, color=INK, lw=1)
    axes.scatter(values, rows, 18 if names else 4, colours, zorder=3)
    # One set's very wide interval would squeeze all the others, so it runs off the plot.
    low, high = axes.get_xlim()
    axes.hlines(rows, lows, highs, colors=colours, lw=1.5 if names else 0.4)
    widest = axes.get_xlim()
    room = (high - low) / 2
    axes.set(xlim=(max(widest[0], low - room), min(widest[1], high + room)), ylim=(len(sets) - 0.4, -0.6), yticks=[])
    for row, name in enumerate(names):
        axes.text(-0.02, row, name, transform=axes.get_yaxis_transform(), ha="right", va="center", size=8, color=INK)
    axes.spines["left"].set_visible(False)
    if metric.is_relative:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    side = "right" if metric.higher_is_better else "left"
    title = f"{plain(verdict.primary_metric, 12)}: {plain_models(verdict, 12)[1]} better to the {side}"
    heading_over_rows(axes, title, len(sets))
    return figure
