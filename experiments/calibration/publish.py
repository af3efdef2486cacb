"""Turn the study's counts into the tables and the plot of docs/calibration.md."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from comparator.report.canvas import COLOURS, GREY, INK, canvas, heading, panel, to_png
from experiments.calibration import peers, real, sweeps
from experiments.calibration.study import PROMISE, bounds
from experiments.docs import DOCS, fill, markdown_table

RESULTS = DOCS / "calibration.csv"
OURS = "comparator"


@dataclass(frozen=True)
class Claim:
    """One row of the headline table. Each table of rates has a row for each world and metric."""

    evidence: str
    usual: str  # the test that people use instead
    wrong: pd.DataFrame
    usual_wrong: pd.DataFrame
    found: pd.DataFrame
    usual_found: pd.DataFrame

    @property
    def beyond(self) -> int:
        """The cases whose whole 95% interval lies above the promise."""
        cases = zip(self.wrong["total"], self.wrong["trials"], strict=True)
        return sum(bounds(total, trials)[0] > PROMISE for total, trials in cases)


class Results:
    def __init__(self) -> None:
        counts = pd.read_csv(RESULTS)
        self.counts = counts.assign(rate=counts["total"] / counts["trials"]).set_index(["part", "world", "metric"])
        marks = self.counts[self.counts["rule"] == real.RULED]
        self.ruled = marks.index[marks["total"] > 0]

    def of(self, parts: str, *rules: str, ruled: bool = False) -> pd.DataFrame:
        in_parts = self.counts.index.get_level_values("part").isin(parts.split())
        chosen = self.counts["rule"].isin(rules) & in_parts & (self.counts.index.isin(self.ruled) == ruled)
        return pd.DataFrame(self.counts[chosen])

    def claims(self) -> list[Claim]:
        of, t = self.of, "corrected t"

        def real_tables(name: str, part: str) -> Claim:
            return Claim(name, t, of(part, OURS), of(part, t), of(part, f"{OURS} found"), of(part, f"{t} found"))

        def beside(name: str, usual: str, part: str, gains: str) -> Claim:
            ours, theirs = (of(gains, rule) for rule in (OURS, usual))
            wrong = of(part, usual)
            own_cases = of(part, OURS).index.isin(wrong.index)
            return Claim(name, usual, of(part, OURS)[own_cases], wrong, ours[ours.index.isin(theirs.index)], theirs)

        by_scores = pd.concat([of("equal tasks", "fold scores"), of("reused", OURS)])
        return [
            real_tables("Predictions, real tables held out", "real-held-out"),
            real_tables("Predictions, real tables tuned on", "real"),
            Claim(
                "Predictions, simulated", t, of("equal tasks", OURS), of("equal", t), of("gain", OURS), of("gain", t)
            ),
            Claim(
                "Fold scores, simulated", t, by_scores, of("equal reused", t), of("gain", "fold scores"), of("gain", t)
            ),
            beside("Rows or windows in time", "plain t-test", "time", "time-gains"),
            beside("Per-example scores", "MLflow", "one-set", "one-set-gains"),
            beside("Seeds, with predictions", "rows alone", "one-set", "one-set-gains"),
            beside("Seeds, scores alone", "bootstrap of seeds", "one-set", "one-set-gains"),
        ]


def store(part: str, table: pd.DataFrame) -> None:
    kept = [pd.read_csv(RESULTS).query("part != @part")] if RESULTS.exists() else []
    pd.concat([*kept, table]).sort_values("part", kind="stable").to_csv(RESULTS, index=False)


def write_docs() -> None:
    results, page = Results(), DOCS / "calibration.md"
    claims = results.claims()
    fill(page, "headline", headline(claims))
    fill(DOCS.parent / "README.md", "calibration", brief(claims))
    for name, text in {"real": _real, "peers": _peers, "time": _time, "others": _others}.items():
        fill(page, name, text(results))
    (DOCS / "calibration.png").write_bytes(_plot(claims))


def _worst(rates: pd.DataFrame) -> str:
    return f"{rates['rate'].max():.1%}"


def _mean(rates: pd.DataFrame) -> str:
    return f"{rates['rate'].mean():.0%}"


def _span(rates: pd.DataFrame) -> str:
    return f"{rates['rate'].min():.0%} to {rates['rate'].max():.0%}"


def headline(claims: list[Claim]) -> str:
    header = ["Evidence", "Cases", "Surely over 5%", "Worst", "Finds", "Usual test", "Its worst", "It finds"]
    rows = [
        [
            *(claim.evidence, len(claim.wrong), claim.beyond, _worst(claim.wrong), _mean(claim.found)),
            *(claim.usual, _worst(claim.usual_wrong), _mean(claim.usual_found)),
        ]
        for claim in claims
    ]
    return markdown_table(header, rows)


def brief(claims: list[Claim]) -> str:
    rows = [
        [
            claim.evidence,
            f"{_worst(claim.wrong)} ({_worst(claim.usual_wrong)})",
            f"{_mean(claim.found)} ({_mean(claim.usual_found)})",
            claim.usual,
        ]
        for claim in claims[:6]
    ]
    return markdown_table(["Evidence", "False `better`, at worst", "Real gains found", "The usual test"], rows)


def _real(results: Results) -> str:
    both = "real real-held-out"
    ours, usual, oracle = (results.of(both, f"{rule} found")["rate"].mean() for rule in (OURS, "corrected t", "oracle"))
    set_apart = [results.of(both, rule, ruled=True) for rule in (OURS, "corrected t")]
    return (
        f"Over all ten tables, comparator finds {ours:.0%} of such gains, which is {ours / usual:.2f} times what the "
        f"corrected t finds. An oracle that knows the true spread finds {oracle:.0%}.\nThe mean rate of misses is "
        f"{results.of(both, OURS)['rate'].mean():.1%}. In the {len(set_apart[0])} cells that are set apart, comparator "
        f"misses up to {_worst(set_apart[0])} of the time, and the corrected t up to {_worst(set_apart[1])}."
    )


def _peers(results: Results) -> str:
    rows = [
        [rule, fits, _worst(results.of("peers", rule)), _mean(results.of("peers", f"{rule} found"))]
        for rule, fits in peers.FITS.items()
    ]
    return markdown_table(["Test", "Fits of each model", "Worst rate of misses", "Gains found"], rows)


def _time(results: Results) -> str:
    ours, plain = (
        results.of("time-gains", rule)["rate"].droplevel(["part", "metric"]) for rule in (OURS, "plain t-test")
    )
    rows = [[world, f"finds {share:.0%} of what the plain t-test finds"] for world, share in (ours / plain).items()]
    beyond = results.of("time-beyond", OURS)["rate"].droplevel(["part", "metric"])
    rows += [[world, f"is wrong {rate:.1%} of the time"] for world, rate in beyond.items()]
    return markdown_table(["Series", OURS], rows)


def _others(results: Results) -> str:
    of = results.of
    rows = [
        [
            "`not_worse` passes a candidate that is worse by just the margin",
            f"at worst {_worst(of('margin', 'predictions', 'fold scores'))}",
        ],
        ["A ranking of 5 to 100 runs leaves out the best", f"at worst {_worst(of('sweep', 'best left out'))}"],
        [
            "A ranking calls any equal run better than the baseline",
            f"at worst {_worst(of('sweep', 'any false better'))}",
        ],
        ["`--search-slices` reports any slice among equal models", f"at worst {_worst(of('slices', OURS))}"],
        [
            "It finds a twelfth of 3,000 rows whose errors are 1.9 times as large",
            _span(of("slices-planted", f"{OURS} found")),
        ],
        ["The rows, repeats, seeds or days that a verdict advises do settle it", _span(of("advice", "settled"))],
    ]
    contenders = of("sweep", "contenders")["rate"].loc["sweep"].loc[str(sweeps.WORLDS[-1])]
    return (
        f"{markdown_table(['Event', 'How often'], rows)}\n\nOf 100 runs of evenly spread quality, "
        f"{contenders['predictions']:.0f} stay contenders with predictions, and {contenders['fold scores']:.0f} with "
        "fold scores alone."
    )


def _plot(claims: list[Claim]) -> bytes:
    figure = canvas(4.0, 6.4)
    left, right = panel(figure, 2.25, 0.35, 2.2, 3.1), panel(figure, 4.7, 0.35, 1.55, 3.1)
    for row, claim in enumerate(claims):
        for offset, colour, wrong, found in (
            (-0.19, COLOURS["better"], claim.wrong, claim.found),
            (0.19, GREY, claim.usual_wrong, claim.usual_found),
        ):
            heights = row + offset + np.linspace(-0.1, 0.1, len(wrong))
            left.plot(100 * wrong["rate"].to_numpy(), heights, "o", ms=2.2, mew=0, color=colour, alpha=0.7)
            right.barh(row + offset, 100 * found["rate"].mean(), 0.34, color=colour)
    left.axvline(100 * PROMISE, color=INK, lw=1, ls="dashed")
    left.set_xscale("function", functions=(lambda x: np.sign(x) * np.abs(x) ** 0.5, lambda x: np.sign(x) * x**2))
    left.set(xlim=(0, 60), xticks=[0, 1, 5, 10, 25, 50])
    left.set_yticks(range(len(claims)), [claim.evidence for claim in claims])
    right.set(xlim=(0, 100), yticks=[])
    for axes, title in ((left, 'False "better", %'), (right, "Gains found, %")):
        axes.set_ylim(len(claims) - 0.4, -0.6)
        heading(axes, title)
    figure.text(0.5, 0.02, "Green is comparator, and grey the usual test. Each dot is one case.", ha="center", size=9)
    return to_png(figure)
