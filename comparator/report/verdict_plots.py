"""A verdict's plots, in order of use."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from comparator.report.canvas import (
    COLOURS,
    GREY,
    INK,
    PALE,
    WIDTH,
    canvas,
    heading,
    panel,
    plain,
    plain_models,
    to_png,
)
from comparator.report.forest_plot import forest_plots
from comparator.report.gate_page import TONES
from comparator.report.labels import model_names
from comparator.report.one_set_plots import one_set_plots
from comparator.report.page import Plot, p_value, percent, with_arrow
from comparator.report.task_plots import task_plots
from comparator.report.time_plot import time_plots
from comparator.results.comparison import Chance, Comparison, OverFolds
from comparator.results.verdict import Verdict
from comparator.stats.spread import Estimate


def verdict_plots(verdict: Verdict) -> list[Plot]:
    level, (old, new) = percent(verdict.confidence), model_names(verdict, 30)
    rule = f"To count, the whole bar must clear {'the shaded margin' if verdict.margin else 'zero'}."
    if verdict.gate and any(map(verdict.gate.allowed_loss, verdict.metrics)):
        rule = "Where a rule allows a small loss, the whole bar must stay out of the red."
    caption = f"{new} minus {old}, with its {level} interval. {rule}"
    plots = [Plot("decision", caption, to_png(_decision(verdict))), *time_plots(verdict), *forest_plots(verdict)]
    folded = {name: (m.over_folds, m.higher_is_better) for name, m in verdict.metrics.items() if m.over_folds}
    if folded:
        caption = f"Each line is a fold, and is solid where {new} wins. The bars are each model's {level} interval."
        plots.append(Plot("folds", caption, to_png(_folds(folded, verdict))))
    plots += one_set_plots(verdict)
    if verdict.primary.chance and verdict.primary.difference.value is not None and not verdict.data_sets:
        caption = f"Changes that swapping the models at random would give ({verdict.primary.chance.method})."
        plots.append(Plot("permutation", caption, to_png(_chance(verdict, verdict.primary.chance))))
    return [*plots, *task_plots(verdict)]


def _interval(axes: Axes, estimate: Estimate, colour: str) -> None:
    if estimate.low is not None and estimate.high is not None:
        axes.plot([estimate.low, estimate.high], [0, 0], color=colour, lw=4, solid_capstyle="butt")
    if estimate.value is not None:
        axes.plot([estimate.value], [0], "o", color=colour, ms=9, mec="white")


def _decision(verdict: Verdict) -> Figure:
    figure = canvas(0.95 * len(verdict.metrics) + 0.05)
    for row, (name, metric) in enumerate(verdict.metrics.items()):
        axes = panel(figure, 0.25, 0.27 + 0.95 * row, WIDTH - 0.5, 0.42)
        check = verdict.gate.allowed_loss(name) if verdict.gate else None
        change = check.estimate if check and check.estimate else metric.difference
        margin = check.margin if check else verdict.margin if name == verdict.primary_metric else 0.0
        reach = 1.25 * max(abs(value or 0) for value in (change.low, change.high, change.value, margin)) or 1
        if check:
            worse = -1 if metric.higher_is_better else 1
            axes.axvspan(worse * margin, worse * reach, color=COLOURS["worse"], alpha=0.13, lw=0)
            _interval(axes, change, COLOURS[TONES[check.status]])
            heading(axes, f"{plain(name, 18)} not worse by over {metric.size_in_words(margin)}: {check.status}")
        else:
            axes.axvspan(-margin, margin, color=PALE, lw=0)
            _interval(axes, change, COLOURS[metric.outcome])
            decides = " (decides)" if name == verdict.primary_metric and len(verdict.metrics) > 1 else ""
            heading(axes, f"{plain(name, 30)}{decides}: {metric.outcome}")
        axes.axvline(0, color=INK, lw=1, zorder=1)
        axes.set(xlim=(-reach, reach), ylim=(-1.4, 0.7), yticks=[])
        axes.spines["left"].set_visible(False)
        if metric.is_relative:
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        _name_the_ends(axes, metric, plain_models(verdict, 20))
    return figure


def _name_the_ends(axes: Axes, metric: Comparison, names: list[str]) -> None:
    left, right = names if metric.higher_is_better else reversed(names)
    for place, text, align in ((0, f"← {left} better", "left"), (1, f"{right} better →", "right")):
        axes.text(place, 0.06, text, transform=axes.transAxes, ha=align, size=8, color=GREY)


def _folds(metrics: dict[str, tuple[OverFolds, bool]], verdict: Verdict) -> Figure:
    figure, alone = canvas(2.05 * -(-len(metrics) // 2)), len(metrics) == 1
    names = plain_models(verdict, 24 if alone else 11)
    for place, (name, (folds, higher_is_better)) in enumerate(metrics.items()):
        row, column = divmod(place, 2)
        axes = panel(figure, 0.6 + 2.28 * column, 0.3 + 2.05 * row, 3.85 if alone else 1.65, 1.45)
        scores = np.column_stack([folds.baseline_scores, folds.candidate_scores])
        wins = np.diff(scores).ravel() * (1 if higher_is_better else -1) > 0
        lines = np.stack([np.broadcast_to([0, 1], scores.shape), scores], axis=-1)
        alpha = 0.9 if len(scores) <= 12 else 0.45
        for chosen, colour, style in ((wins, COLOURS["better"], "solid"), (~wins, COLOURS["worse"], "dashed")):
            axes.add_collection(LineCollection(list(lines[chosen]), colors=colour, ls=style, lw=1.2, alpha=alpha))
        axes.plot([0, 1] * len(scores), scores.ravel(), "o", color=GREY, ms=3)
        for position, own in ((-0.18, folds.baseline), (1.18, folds.candidate)):
            axes.plot([position] * 2, np.array([own.low, own.high]), color=INK, lw=2.5, solid_capstyle="butt")
            axes.plot([position], np.array([own.value]), "o", color=INK, ms=7, mec="white")
        axes.set_xlim(-0.4, 1.4)
        axes.set_xticks([0, 1], names)
        heading(axes, with_arrow(plain(name, 18), higher_is_better))
    return figure


def _chance(verdict: Verdict, chance: Chance) -> Figure:
    figure = canvas(1.9)
    axes = panel(figure, 0.25, 0.3, WIDTH - 0.5, 1.15)
    metric = verdict.primary
    seen = metric.difference.value or 0.0
    edges = np.linspace(-chance.limit, chance.limit, len(chance.shares) + 1)
    axes.stairs(chance.shares, edges, fill=True, color="#aab4c0")
    axes.axvline(seen, color=COLOURS[metric.outcome], lw=2)
    reach = 1.1 * max(chance.limit, abs(seen))
    axes.set(xlim=(-reach, reach), ylim=(0, 1.3 * max(chance.shares)), yticks=[])
    axes.spines["left"].set_visible(False)
    align, offset = ("right", -4) if seen > 0 else ("left", 4)
    axes.annotate(
        "observed", (seen, 1.15 * max(chance.shares)), (offset, 0), textcoords="offset points", ha=align, size=9
    )
    by_rows = metric.evidence == "rows"
    p = metric.p_values.row_permutation if by_rows else metric.p_values.permutation
    heading(
        axes, f"Permutation test over {f'{verdict.design.unit}s' if by_rows else metric.evidence}: p = {p_value(p)}"
    )
    axes.set_xlabel(f"change in {plain(verdict.primary_metric)}", size=8.5)
    return figure
