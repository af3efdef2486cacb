"""Plots for one test set: how its examples changed, and how its seeds spread."""

from collections.abc import Iterator, Mapping

import numpy as np
from matplotlib.figure import Figure

from comparator.report.canvas import (
    COLOURS,
    GREY,
    INK,
    LETTER,
    WIDTH,
    canvas,
    heading,
    panel,
    plain,
    plain_models,
    to_png,
)
from comparator.report.labels import model_names
from comparator.report.page import Plot
from comparator.results.comparison import Comparison, OverExamples
from comparator.results.verdict import Verdict


def one_set_plots(verdict: Verdict) -> Iterator[Plot]:
    if counts := {name: metric.over_examples for name, metric in verdict.metrics.items() if metric.over_examples}:
        unit = verdict.design.unit
        caption = (
            f"The {unit}s on which {model_names(verdict, 30)[1]} did worse or better, of those that both sides scored."
        )
        yield Plot("examples", caption, to_png(_examples(counts, unit)))
    if seeded := {name: metric for name, metric in verdict.metrics.items() if metric.over_seeds}:
        caption = "Each dot is a seed. The bars are each model's mean, with its interval."
        yield Plot("seeds", caption, to_png(_seeds(seeded, plain_models(verdict, 16))))


def _examples(counts: Mapping[str, OverExamples], unit: str) -> Figure:
    figure = canvas(0.75 * len(counts) + 0.05)
    for row, (name, own) in enumerate(counts.items()):
        axes = panel(figure, 0.25, 0.3 + 0.75 * row, WIDTH - 0.5, 0.32)
        bars = axes.barh([0, 0], [-own.worse, own.better], color=[COLOURS["worse"], COLOURS["better"]])
        axes.bar_label(bars, [f"{own.worse:,} worse", f"{own.better:,} better"], padding=4, size=9)
        if not own.worse:  # Matplotlib puts the label of an empty bar on its right
            axes.texts[0].set(ha="right", position=(-4, 0))
        axes.axvline(0, color=INK, lw=1)
        reach = 1.9 * max(own.worse, own.better, 1)
        axes.set_xlim(-reach, reach)
        axes.axis("off")
        heading(axes, f"{plain(name, 24)}: {own.same:,} {unit}{'' if own.same == 1 else 's'} unchanged")
    return figure


def _seeds(metrics: Mapping[str, Comparison], names: list[str]) -> Figure:
    figure = canvas(1.25 * len(metrics) + 0.05)
    for row, (name, metric) in enumerate(metrics.items()):
        assert metric.over_seeds
        left = 0.25 + LETTER * max(map(len, names))
        axes = panel(figure, left, 0.3 + 1.25 * row, WIDTH - left - 0.25, 0.65)
        sides = (
            (metric.over_seeds.baseline_scores, metric.baseline),
            (metric.over_seeds.candidate_scores, metric.candidate),
        )
        for height, (scores, own) in enumerate(sides):
            axes.plot(scores, np.full(len(scores), height - 0.18), "o", color=GREY, ms=4, alpha=0.7)
            axes.plot(np.array([own.low, own.high]), [height + 0.18] * 2, color=INK, lw=2.5, solid_capstyle="butt")
            axes.plot(np.array([own.value]), [height + 0.18], "o", color=INK, ms=7, mec="white")
        axes.set_yticks([0, 1], names)
        axes.set_ylim(1.6, -0.6)
        heading(axes, f"{plain(name, 22)} ({'higher' if metric.higher_is_better else 'lower'} is better)")
    return figure
