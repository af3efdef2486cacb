"""The change over time, in which a gain that has faded shows."""

import numpy as np
from matplotlib.figure import Figure

from comparator.report.canvas import COLOURS, GREY, INK, WIDTH, canvas, heading, panel, plain, plain_models, to_png
from comparator.report.page import Plot
from comparator.results.breakdown import OverTime
from comparator.results.verdict import Verdict

_WINDOWS = 6  # the running mean spans this part of the whole


def time_plots(verdict: Verdict) -> list[Plot]:
    if verdict.over_time is None:
        return []
    caption = (
        "Each bar is the change in one period, and the line is their running mean. The dashed line is the change over "
        "the whole time. A gain that has faded ends near zero."
    )
    return [Plot("time", caption, to_png(_running(verdict, verdict.over_time)))]


def _running(verdict: Verdict, over: OverTime) -> Figure:
    figure, metric = canvas(2.7), verdict.primary
    axes = panel(figure, 0.65, 0.3, WIDTH - 1.05, 1.75)
    changes, rows, places = np.array(over.changes), np.array(over.rows), np.arange(len(over.changes))
    gains = changes if metric.higher_is_better else -changes
    axes.bar(places, changes, 0.85, color=np.where(gains > 0, COLOURS["better"], COLOURS["worse"]).tolist(), alpha=0.4)
    window = np.ones(len(changes) // _WINDOWS // 2 * 2 + 1)
    axes.plot(
        places,
        np.convolve(changes * rows, window, "same") / np.convolve(rows, window, "same"),
        color=INK,
        lw=2,
        label="running mean",
    )
    axes.axhline(0, color=GREY, lw=0.8)
    axes.axhline(metric.difference.value or 0.0, color=INK, lw=1, ls="dashed", label="the whole time")
    figure.legend(loc="lower center", ncols=2, frameon=False, fontsize=8.5, borderaxespad=0.1)
    ticks = np.unique(np.linspace(0, len(changes) - 1, 4).round().astype(int))
    axes.set_xticks(ticks, [plain(over.starts[tick]).replace(" ", "\n") for tick in ticks])
    side = "above" if metric.higher_is_better else "below"
    heading(axes, f"Change in {plain(verdict.primary_metric, 12)} ({side} 0, {plain_models(verdict, 14)[1]} is better)")
    return figure
