"""The flags that several commands share. Each left unset is None, so that the library's default holds."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import click

T = TypeVar("T")
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _many(_context: click.Context, _flag: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...] | None:
    return values or None


def _pairs(_context: click.Context, flag: click.Parameter, values: tuple[str, ...]) -> dict[str, list[str]] | None:
    pairs: dict[str, list[str]] = {}
    for value in values:
        key, _, held = value.partition("=")
        if not (key and held):
            raise click.BadParameter(f"Write '{value}' as {flag.metavar}, with nothing left out.")
        pairs.setdefault(key.strip(), []).append(held)
    return pairs or None


def _thresholds(_context: click.Context, _flag: click.Parameter, values: tuple[str, ...]) -> dict[str, str] | None:
    return _each_once([(side or "both", cuts) for side, _, cuts in (value.rpartition("=") for value in values)])


def _bounds(_context: click.Context, _flag: click.Parameter, values: tuple[str, ...]) -> dict[str, float] | None:
    return _each_once([_bound(part) for given in values for part in given.split(",")])


def _bound(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    with suppress(ValueError):
        if name.strip():
            return name.strip(), float(number)
    raise click.BadParameter(f"Write '{text}' as NAME=NUMBER, such as latency_ms=50.")


def _each_once(pairs: list[tuple[str, T]]) -> dict[str, T] | None:
    """Keeping only the last would drop a rule in silence."""
    kept = dict(pairs)
    if dropped := [name for name, value in pairs if str(kept[name]) != str(value)]:
        raise click.BadParameter(f"It is given twice for {dropped[0]}. Give one value.")
    return kept or None


def _only_one(_context: click.Context, _flag: click.Parameter, values: tuple[str, ...]) -> str | None:
    if len(set(values)) > 1:
        raise click.BadParameter("It is given twice. Put all the rules in one file.")
    return next(iter(values), None)


def formats(*choices: str) -> Decorator:
    return click.option("--format", "style", type=click.Choice(choices), default="text", help="What to print.")


store = click.option("--tracking-uri", metavar="URI", help="The MLflow store. [default: MLFLOW_TRACKING_URI]")
reading = _together(
    click.option(
        "--metric",
        "metrics",
        multiple=True,
        callback=_many,
        metavar="NAME[:max|:min]",
        help="Repeatable; the first decides. FILE.py:FUNCTION:max runs your own code. "
        "[default: those that both runs recorded, or else by task]",
    ),
    click.option(
        "--task", metavar="TASK", help="ordinal, binary, classes or regression. [default: as recorded or seen]"
    ),
    click.option("--positive", metavar="LABEL", help="The class that binary scores, F1 and the like speak of."),
    click.option(
        "--design", help="kfold, RxK (repeats x folds), shuffle:FRACTION, seeds, independent, holdout or time."
    ),
    click.option(
        "--column",
        "columns",
        multiple=True,
        callback=_pairs,
        metavar="ROLE=NAME",
        help="The key or column that holds a metric or a role, as kappa=val_qwk, y_true=score or weight=none.",
    ),
    click.option(
        "--where", multiple=True, callback=_pairs, metavar="COLUMN=VALUE", help="Keep only these rows, or these runs."
    ),
    click.option("--across", metavar="COLUMN", help="Each value of this column, parameter or tag is a data set."),
    click.option(
        "--steps-are-folds", is_flag=True, default=None, help="Each step of a run's metric is a fold, not an epoch."
    ),
    click.option("--labels", metavar="A,B,C", help="The classes, from lowest to highest."),
    click.option(
        "--thresholds",
        multiple=True,
        callback=_thresholds,
        metavar="[SIDE=]X,Y",
        help="Where to cut scores into classes, on both sides or on the baseline or candidate. [default: midway]",
    ),
)
judging = _together(
    click.option(
        "--policy",
        multiple=True,
        callback=_only_one,
        metavar="FILE",
        help="Settings and a gate's rules, as YAML. Flags override it.",
    ),
    click.option("--margin", type=float, help="The smallest change that matters. [default: 0]"),
    click.option("--confidence", type=float, help="The level of every interval. [default: 0.95]"),
    click.option("--rule", type=click.Choice(["calibrated", "classic"]), help="[default: calibrated]"),
    click.option(
        "--unscored",
        multiple=True,
        callback=_bounds,
        metavar="NAME=X",
        help="What a crashed example scores, as correct=0.",
    ),
    click.option("--seed", type=int, help="For sampled tests. [default: 0]"),
    click.option("--resamples", type=int, help="For sampled tests. [default: 9999]"),
)
gating = _together(
    click.option(
        "--accept", multiple=True, callback=_many, metavar="CODE", help="Let the gate pass despite this finding."
    ),
    click.option("--at-least", multiple=True, callback=_bounds, metavar="NAME=X", help="A floor for the candidate."),
    click.option("--at-most", multiple=True, callback=_bounds, metavar="NAME=X", help="A ceiling, as latency_ms=50."),
)
pairwise = _together(
    click.option(
        "--slice", "slices", multiple=True, callback=_many, metavar="COLUMN", help="Also judge each of its values."
    ),
    click.option(
        "--search-slices", is_flag=True, default=None, help="Look for the rows on which the candidate is worse."
    ),
    click.option("--data", metavar="FILE", help="Score both models on these rows. Runs the models' code."),
    click.option("--env-manager", metavar="NAME", help="For --data: local, uv, virtualenv or conda. [default: local]"),
    click.option("--timeout", type=float, help="For --data: the seconds that each model may take. [default: 900]"),
    click.option("--target", metavar="COLUMN", help="The truth in --data."),
)
out = click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Write the report and its files here.")
verbose = click.option("--verbose", is_flag=True, help="Print every table and finding.")
output = _together(
    formats("text", "json", "markdown"),
    verbose,
    out,
    click.option("--log/--no-log", default=None, help="Log a run. [default: on if a source is in MLflow]"),
    store,
)
