"""The options that Python, the CLI and `mlflow run` share."""

import operator
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.metrics.names import DEFAULT_METRICS, Wanted
from comparator.metrics.own import OwnMetric
from comparator.options import Settings
from comparator.policy import Policy
from comparator.progress import progress
from comparator.sources.request import Request
from comparator.sources.tables import roles as prediction_columns
from comparator.sources.tables import table
from comparator.text import items, listing

Thresholds = str | Sequence[float]
COLUMN_ROLES = (*prediction_columns.ROLES, "fold", "repeat", "seed", *table.ROLES)
_SETTINGS = ("margin", "confidence", "rule", "seed", "resamples")
SIDES = ("baseline", "candidate")


class Options(TypedDict, total=False):
    """Each is the flag of the same name; docs/reference.md describes them. None is the default."""

    metrics: str | Sequence[str | OwnMetric] | None
    margin: float | None
    confidence: float | None
    design: str | None
    rule: str | None
    seed: int | None
    resamples: int | None
    columns: Mapping[str, str | Sequence[str]] | None
    steps_are_folds: bool | None
    labels: str | Sequence[object] | None
    thresholds: Thresholds | Mapping[str, Thresholds] | None
    slices: str | Sequence[str] | None
    policy: str | os.PathLike[str] | Mapping[str, Any] | None
    data: str | os.PathLike[str] | None
    target: str | None
    tracking_uri: str | None


@dataclass(frozen=True)
class Job:
    settings: Settings
    request: Request
    thresholds: dict[str, tuple[float, ...]]
    policy: Policy
    given: dict[str, Any]  # by the caller, and not by the policy

    @staticmethod
    def of(options: Options) -> "Job":
        if unknown := options.keys() - Options.__annotations__.keys():
            raise InputError(f"There is no option '{min(unknown)}'. Use: {listing(Options.__annotations__, 30)}.")
        try:
            return Job._of({name: value for name, value in options.items() if value is not None})
        except (TypeError, AttributeError) as error:
            raise InputError(f"An option has the wrong type ({error}). See docs/reference.md for each.") from None

    @staticmethod
    def _of(given: dict[str, Any]) -> "Job":
        if ("data" in given) != ("target" in given):
            raise InputError("--data and --target go together. Give the holdout file and its truth column.")
        policy = Policy()
        if "policy" in given:
            from comparator.sources.policy_file import read_policy  # imports Pydantic

            policy = read_policy(given["policy"])
        chosen = {name: value for name, value in vars(policy).items() if value is not None} | given
        chosen |= {name: operator.index(chosen[name]) for name in ("seed", "resamples") if name in chosen}

        metrics = _metrics(items(chosen.get("metrics", ())), policy)
        design = Design.parse(str(chosen["design"])) if "design" in chosen else None
        plain = {name: chosen[name] for name in _SETTINGS if name in chosen}
        settings = Settings(
            metrics, design=design, progress=lambda steps, text: progress(steps, text, len(steps)), **plain
        )
        slices = [*items(chosen.get("slices", ())), *(rule.slice for rule in policy.rules if rule.slice)]
        request = Request(
            metrics=metrics,
            design=design,
            columns=_columns(chosen.get("columns", {}), metrics),
            steps_are_folds=bool(chosen.get("steps_are_folds")),
            labels=tuple(items(chosen.get("labels", ()))),
            slices=tuple(dict.fromkeys(slices)),
        )
        return Job(settings, request, _thresholds(chosen.get("thresholds")), policy, given)

    def request_for(self, side: str) -> Request:
        return replace(self.request, thresholds=self.thresholds.get(side, self.thresholds.get("both")))

    def command(self, verb: str, sources: Sequence[str | None]) -> str | None:
        """The command that repeats the job. It leaves out the tracking URI, which may hold a password."""
        given = self.given
        if None in sources or isinstance(given.get("policy"), Mapping) or any(m.own for m in self.settings.metrics):
            return None
        flags = [("metric", metric) for metric in items(given.get("metrics", ()))]
        flags += [(name, given[name]) for name in (*_SETTINGS, "design", "policy", "data", "target") if name in given]
        flags += [("slice", column) for column in items(given.get("slices", ()))]
        if "columns" in given:
            flags += [("column", f"{role}={name}") for role, held in self.request.columns.items() for name in held]
        if "labels" in given:
            flags.append(("labels", ",".join(map(str, self.request.labels))))
        for side, cuts in self.thresholds.items() if "thresholds" in given else ():
            flags.append(("thresholds", f"{side}={','.join(map(str, cuts))}".removeprefix("both=")))
        parts = [f"./{source}" if source.startswith("-") else source for source in filter(None, sources)]
        parts += [part for name, value in flags for part in (f"--{name}", str(value))]
        return shlex.join(["comparator", verb, *parts, *["--steps-are-folds"] * bool(given.get("steps_are_folds"))])


def _metrics(named: list[Any], policy: Policy) -> tuple[Wanted, ...]:
    """Those that were asked for, or else the defaults; then any others that rules speak of."""
    metrics = list(map(Wanted.parse, named)) or list(DEFAULT_METRICS)
    for rule in policy.rules:
        name = Wanted.name_of(rule.metric)
        place = next((n for n, metric in enumerate(metrics) if metric.name == name), None)
        if place is None:
            metrics.append(Wanted.parse(rule.metric))
        elif (
            name != rule.metric.strip()
            and Wanted.parse(rule.metric).higher_is_better != metrics[place].higher_is_better
        ):
            raise InputError(f"A rule says {rule.metric}, but the metric is {metrics[place]}. Give both one direction.")
        else:
            metrics[place] = replace(metrics[place], required=True)
    return tuple(metrics)


def _columns(given: Mapping[str, Any], metrics: tuple[Wanted, ...]) -> dict[str, tuple[str, ...]]:
    if unknown := given.keys() - {*COLUMN_ROLES, *(metric.name for metric in (*metrics, *DEFAULT_METRICS))}:
        raise InputError(f"--column has no role '{min(unknown)}'. Use a metric, or: {listing(COLUMN_ROLES, 20)}.")
    return {role: (held,) if isinstance(held, str) else tuple(held) for role, held in given.items() if held}


def _thresholds(given: Any) -> dict[str, tuple[float, ...]]:
    by_side = given if isinstance(given, Mapping) else {} if given is None else {"both": given}
    try:
        if by_side.keys() <= {*SIDES, "both"}:
            return {side: tuple(map(float, items(cuts))) for side, cuts in by_side.items()}
    except (TypeError, ValueError):
        pass
    raise InputError("The thresholds cannot be read. Give them as 0.5,1.5 or, for one side, as baseline=0.5,1.5.")
