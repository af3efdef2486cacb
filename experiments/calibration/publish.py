"""Turn the study's counts into the tables and plot of docs/calibration.md."""

import numpy as np
import pandas as pd

from comparator.report.canvas import COLOURS, GREY, INK, canvas, heading, panel, to_png
from experiments.calibration.rules import METRICS, RULES
from experiments.calibration.study import PROMISE, bounds
from experiments.docs import DOCS, fill, markdown_table

RESULTS = DOCS / "calibration.csv"
PEERS = RULES[1:]


def store(part: str, table: pd.DataFrame) -> None:
    kept = [pd.read_csv(RESULTS).query("part != @part")] if RESULTS.exists() else []
    pd.concat([*kept, table]).sort_values("part", kind="stable").to_csv(RESULTS, index=False)


def write_docs() -> None:
    results = pd.read_csv(RESULTS).eval("rate = total / trials")
    assert isinstance(results, pd.DataFrame)
    parts = {str(part): table for part, table in results.groupby("part")}
    page = DOCS / "calibration.md"
    tables = {
        "equal": _equal,
        "gain": _gain,
        "tasks": _tasks,
        "task-gains": _task_gains,
        "one-set": _one_set,
        "one-set-gains": _one_set_gains,
        "margin": _margin,
        "sweep": _sweep,
    }
    for part, render in tables.items():
        if part in parts:
            fill(page, part, render(parts[part]))
    if {"equal", "gain"} <= parts.keys():
        fill(page, "headline", _headline(parts["equal"], parts["gain"]))
        (DOCS / "calibration.png").write_bytes(_plot(parts["equal"], parts["gain"]))


def _with_bounds(table: pd.DataFrame) -> str:
    """The worst of these rates, in bold if it breaks the promise."""
    if table.empty:
        return ""
    worst = table.iloc[int(table["rate"].to_numpy().argmax())]
    low, high = bounds(worst["total"], int(worst["trials"]))
    text = f"{100 * worst['rate']:.1f} ({100 * low:.1f}-{100 * high:.1f})"
    return f"**{text}**" if worst["rate"] > PROMISE else text


def _equal(table: pd.DataFrame) -> str:
    rows = []
    for world, part in table.groupby("world", sort=False):
        ours, worst = part[part["rule"] == RULES[0]], part.groupby("rule")["rate"].max()
        peers = [f"{100 * worst[rule]:.1f}" if rule in worst else "" for rule in PEERS]
        rows.append(
            [world, part["trials"].iloc[0], *(_with_bounds(ours[ours["metric"] == m]) for m in METRICS), *peers]
        )
    return markdown_table(["World", "Trials", *METRICS, *PEERS], rows)


def _rates(table: pd.DataFrame) -> pd.DataFrame:
    return table.pivot_table(index=["world", "metric"], columns="rule", values="rate", sort=False)


def _gain(table: pd.DataFrame) -> str:
    rates = _rates(table)
    rows = [
        [world, *(" / ".join(f"{100 * rate:.0f}" for rate in part[rule]) for rule in (RULES[0], *PEERS[1:]))]
        for world, part in rates.groupby("world", sort=False)
    ]
    return markdown_table(["World", RULES[0], *PEERS[1:]], rows)


def _tasks(table: pd.DataFrame) -> str:
    rows = []
    for world, part in table.groupby("world", sort=False):
        ours, peer = part[part["rule"] == RULES[0]], part[part["rule"] == "corrected t"]
        worst = ours["metric"].iloc[int(ours["rate"].to_numpy().argmax())]
        rates = _with_bounds(ours), worst, f"{100 * ours['rate'].mean():.1f}", f"{100 * peer['rate'].max():.1f}"
        rows.append([world, part["trials"].iloc[0], *rates])
    return markdown_table(["World", "Trials", "Worst metric's rate", "That metric", "Mean rate", "corrected t"], rows)


def _task_gains(table: pd.DataFrame) -> str:
    means = _rates(table).groupby("world", sort=False).mean()
    return markdown_table(
        ["World", *means], [[world, *(f"{100 * x:.0f}" for x in row)] for world, row in means.iterrows()]
    )


def _one_set(table: pd.DataFrame) -> str:
    rows = []
    for (world, evidence), part in table.groupby(["world", "metric"], sort=False):
        peers = (
            f"{rule}: {100 * rate:.1f}"
            for rule, rate in zip(part["rule"], part["rate"], strict=True)
            if rule != RULES[0]
        )
        rows.append([world, evidence, part["trials"].iloc[0], _with_bounds(part[part["rule"] == RULES[0]]), *peers])
    return markdown_table(["World", "Evidence", "Trials", RULES[0], "Beside it"], rows)


def _one_set_gains(table: pd.DataFrame) -> str:
    rows = []
    for (world, evidence), part in table.groupby(["world", "metric"], sort=False):
        rates = {rule: f"{100 * rate:.0f}" for rule, rate in zip(part["rule"], part["rate"], strict=True)}
        rows.append([world, evidence, rates.pop(RULES[0]), *(f"{rule}: {rate}" for rule, rate in rates.items())])
    return markdown_table(["World", "Evidence", RULES[0], "Beside it"], rows)


def _margin(table: pd.DataFrame) -> str:
    rows = [
        [
            world,
            part["metric"].iloc[0],
            part["trials"].iloc[0],
            *(_with_bounds(part[part["rule"] == kind]) for kind in ("predictions", "fold scores")),
        ]
        for world, part in table.groupby("world", sort=False)
    ]
    return markdown_table(["World", "Metric", "Trials", "From predictions", "From fold scores"], rows)


def _sweep(table: pd.DataFrame) -> str:
    rows = []
    for (world, evidence), part in table.groupby(["world", "metric"], sort=False):
        errors = [_with_bounds(part[part["rule"] == rule]) for rule in ("best left out", "any false better")]
        size = part[part["rule"] == "contenders"]["rate"].iloc[0]
        rows.append([world, evidence, part["trials"].iloc[0], errors[0], f"{size:.1f}", errors[1]])
    return markdown_table(["Sweep", "Evidence", "Trials", "Best left out", "Contenders", "Any false better"], rows)


def _compared(gain: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One k-fold, where the corrected t-test finds 10 to 40%; and repeated folds."""
    rates = _rates(gain)
    repeated = np.asarray(rates.index.get_level_values("world").str.contains(r"\dx\d"))
    return rates[~repeated & rates["corrected t"].between(0.1, 0.4)], rates[repeated]


def _headline(equal: pd.DataFrame, gain: pd.DataFrame) -> str:
    single, repeated = _compared(gain)
    worst = equal.groupby("rule")["rate"].max()
    rows = [
        [rule, f"{worst[rule]:.1%}", f"{single[rule].mean():.0%}", f"{repeated[rule].mean():.0%}"] for rule in RULES
    ]
    ratios = [part[RULES[0]].mean() / part["corrected t"].mean() for part in (single, repeated)]
    behind = int((repeated[RULES[0]] < repeated["corrected t"]).sum())
    header = [
        "Rule",
        f'False "better", worst of {equal["world"].nunique()} worlds',
        "Gains found, one k-fold",
        "Gains found, repeated folds",
    ]
    return (
        f"{markdown_table(header, rows)}\n\n"
        f"On one k-fold, comparator finds {ratios[0]:.2f} times what the corrected t-test finds, over the "
        f"{len(single)} pairs of world and metric in which that finds 10-40%.\nOn repeated folds it finds "
        f"{ratios[1]:.2f} times as much over {len(repeated)} pairs, and less in {behind} of them."
    )


def _plot(equal: pd.DataFrame, gain: pd.DataFrame) -> bytes:
    figure = canvas(3.0)
    left, right = panel(figure, 1.2, 0.35, 2.35, 2.1), panel(figure, 3.85, 0.35, 2.35, 2.1)
    found = _compared(gain)[0]
    for row, rule in enumerate(RULES):
        colour = COLOURS["better"] if row == 0 else GREY
        for axes, rates in ((left, equal[equal["rule"] == rule]["rate"]), (right, found[rule])):
            axes.plot(
                100 * rates.to_numpy(), row + np.linspace(-0.25, 0.25, len(rates)), "o", ms=2.5, color=colour, alpha=0.7
            )
    left.axvline(100 * PROMISE, color=INK, lw=1, ls="dashed")
    for axes, title, names in (
        (left, 'False "better" (5% dashed)', RULES),
        (right, "Real gains found, one k-fold", [""] * len(RULES)),
    ):
        axes.set_yticks(range(len(RULES)), names)
        axes.invert_yaxis()
        axes.set_xlabel("% of trials; a dot is a world and metric", size=8)
        heading(axes, title)
    return to_png(figure)
