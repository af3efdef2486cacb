"""A ranking's interval plot."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from comparator.report.canvas import (
    COLOURS,
    GREY,
    INK,
    LETTER,
    WIDTH,
    canvas,
    heading_over_rows,
    height_of_rows,
    panel,
    plain,
    plain_names,
    to_png,
)
from comparator.report.page import Plot
from comparator.results.ranking import Ranking
from comparator.stats.spread import Estimate

MOST = 100
_FAINT = "#9aa5b1"


def ranking_plot(ranking: Ranking) -> Plot:
    runs = ranking.runs[:MOST]
    height = height_of_rows(len(runs))
    figure = canvas(height + 0.85)
    names = plain_names([run.name for run in runs], 22)
    left = 0.15 + LETTER * max(map(len, names))
    width = (WIDTH - left - 0.55) / 2
    own, paired = panel(figure, left, 0.5, width, height), panel(figure, left + width + 0.35, 0.5, width, height)
    _intervals(own, [run.score for run in runs], [run.contender for run in runs], COLOURS["equivalent"])
    for row, (run, name) in enumerate(zip(runs, names, strict=True)):
        colour = INK if run.contender else GREY
        own.text(-0.03, row, name, transform=own.get_yaxis_transform(), ha="right", va="center", size=8, color=colour)
    if ranking.against:
        _intervals(paired, [run.change for run in runs], [run.outcome == "better" for run in runs], COLOURS["better"])
        right = f"Right: the change from {ranking.against.name}, filled where it is better."
    else:
        _intervals(
            paired,
            [run.distance or Estimate(0, 0, 0, "") for run in runs],
            [run.contender for run in runs],
            COLOURS["equivalent"],
        )
        right = "Right: the paired distance from the leader."
    paired.axvline(0, color=INK, lw=1)
    if ranking.relative:
        paired.xaxis.set_major_formatter(PercentFormatter(1))
    for axes, title in (
        (own, plain(ranking.metric, 16)),
        (paired, f"from {plain(ranking.against.name, 14)}" if ranking.against else "from the leader"),
    ):
        heading_over_rows(axes, title, len(runs), size=9)
    first = f" The first {MOST} runs are drawn." if len(ranking.runs) > MOST else ""
    return Plot("ranking", f"Left: each run's score, filled if it could be the best. {right}{first}", to_png(figure))


def _intervals(axes: Axes, estimates: Sequence[Estimate | None], marked: list[bool], colour: str) -> None:
    values, lows, highs = np.array([(e.value, e.low, e.high) if e else (None,) * 3 for e in estimates], dtype=float).T
    rows, colours = np.arange(len(estimates)), [colour if mark else _FAINT for mark in marked]
    axes.hlines(rows, lows, highs, colors=colours, lw=2)
    axes.scatter(values, rows, 22, [colour if mark else "white" for mark in marked], edgecolors=colours, zorder=3)
    axes.set(ylim=(len(rows) - 0.4, -0.6), yticks=[])
    axes.locator_params(axis="x", nbins=2)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color="#eef1f4")
    axes.set_axisbelow(True)
