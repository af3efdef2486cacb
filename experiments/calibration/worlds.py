"""Simulated tasks in which it is known which of two recipes is better."""

from dataclasses import dataclass
from typing import Literal

Contrast = Literal["features", "junk", "no signal", "seeds"]


@dataclass(frozen=True)
class World:
    """Two recipes that differ only by `contrast`, so are equally good unless the candidate has a `gain`.

    features: each has its own equally useful features. junk: each has its own useless ones.
    no signal: they have nothing else. seeds: they differ only in their training seeds.
    """

    contrast: Contrast
    learner: str
    rows: int
    design: str = "1x5"
    rare: bool = False  # two classes, one with 1% of the rows; otherwise four grades
    group_size: int = 1
    gain: float = 0.0  # the weight of a feature that only the candidate has
    useful: int = 3
    junk: int = 8
    shared_junk: int = 0
    noise: float = 1.0

    @property
    def trials(self) -> int:
        if self.gain:
            return 300
        return 1000 if self.learner in ("linear", "shrunk", "tree") else 400

    def __str__(self) -> str:
        traits = {
            "1% class": self.rare,
            f"groups of {self.group_size}": self.group_size > 1,
            "weak signal": self.noise > 2,
            "shared junk": self.shared_junk,
            f"gain {self.gain:g}": self.gain,
        }
        extras = [text for text, holds in traits.items() if holds]
        return ", ".join([self.contrast, self.learner, f"{self.rows:,} rows", self.design.removeprefix("1x"), *extras])


def _other_task(*args: object, **options: object) -> World:
    return World(*args, **{"useful": 2, "junk": 15, "noise": 1.4} | options)  # type: ignore[arg-type]


# The estimator was settled on these, and on nothing in REPORTED.
DEVELOPMENT = [
    _other_task("features", "linear", 500),
    _other_task("junk", "linear", 300),
    _other_task("junk", "linear", 1500, "1x10"),
    _other_task("junk", "linear", 600, "5x5"),
    _other_task("no signal", "linear", 500, "1x4"),
    _other_task("no signal", "linear", 500, "1x10"),
    _other_task("no signal", "linear", 400, "5x2"),
    _other_task("no signal", "linear", 400, "5x5"),
    _other_task("junk", "linear", 1500, rare=True),
    _other_task("junk", "linear", 600, group_size=10),
    _other_task("no signal", "linear", 500, "1x10", junk=3, shared_junk=15),
    _other_task("junk", "linear", 1500, "1x10", noise=4.0, junk=40),
    _other_task("features", "linear", 400, "5x5", noise=2.5),
    _other_task("features", "shrunk", 600, "1x10"),
    _other_task("features", "shrunk", 400, "5x5", noise=0.7),
    _other_task("junk", "shrunk", 400, "5x5"),
    _other_task("features", "tree", 600, noise=0.5),
    _other_task("features", "tree", 400, "5x2", noise=0.5),
    _other_task("features", "tree", 600),
    _other_task("junk", "tree", 500, "5x5"),
    _other_task("seeds", "network", 3000, "1x4"),
    _other_task("seeds", "network", 600, "5x2"),
    _other_task("features", "linear", 1500, gain=0.4),
    _other_task("junk", "linear", 1000, "1x10", gain=0.25),
    _other_task("features", "tree", 1500, gain=0.55),
    _other_task("features", "linear", 800, "5x5", gain=0.4),
    _other_task("junk", "linear", 800, "5x5", gain=0.25),
    _other_task("features", "linear", 800, "5x2", gain=0.5),
    _other_task("features", "tree", 800, "5x5", gain=0.6),
]

REPORTED = [
    World("features", "linear", 200),
    World("features", "linear", 2000, "1x10"),
    World("features", "linear", 1000, "5x5"),
    World("junk", "linear", 200, "1x4"),
    World("junk", "linear", 2000),
    World("junk", "linear", 20_000),
    World("junk", "linear", 1000, "1x10"),
    World("junk", "linear", 1000, "5x2"),
    World("junk", "linear", 500, "5x5"),
    World("no signal", "linear", 200),
    World("no signal", "linear", 1000, "1x10"),
    World("no signal", "linear", 500, "5x2"),
    World("no signal", "linear", 500, "5x5"),
    World("features", "linear", 2000, rare=True),
    World("junk", "linear", 5000, rare=True),
    World("features", "linear", 1000, group_size=20),
    World("junk", "linear", 1000, group_size=5),
    World("features", "linear", 1000, "holdout"),
    World("features", "linear", 1000, "holdout", group_size=20),
    World("junk", "linear", 1000, noise=3.0, junk=25, shared_junk=10),
    World("features", "shrunk", 1000),
    World("features", "shrunk", 500, "5x5"),
    World("features", "tree", 1000),
    World("junk", "tree", 500, "5x5"),
    World("no signal", "tree", 500, "1x10"),
    World("seeds", "forest", 1000),
    World("junk", "boosting", 1000),
    World("seeds", "network", 1000),
    World("seeds", "network", 5000, "1x4"),
    World("seeds", "network", 500, "5x2"),
    World("features", "linear", 500, gain=0.55),
    World("features", "linear", 2000, gain=0.38),
    World("features", "linear", 2000, "1x4", gain=0.42),
    World("features", "linear", 2000, "1x10", gain=0.34),
    World("junk", "linear", 2000, gain=0.16),
    World("features", "linear", 1000, group_size=5, gain=0.55),
    World("features", "tree", 2000, gain=0.55),
    World("junk", "boosting", 1000, gain=0.33),
    World("seeds", "network", 1000, gain=0.5),
    World("features", "linear", 1000, "5x5", gain=0.4),
    World("junk", "linear", 1000, "5x5", gain=0.18),
    World("features", "linear", 1000, "5x2", gain=0.48),
    World("features", "tree", 1000, "5x5", gain=0.6),
]
