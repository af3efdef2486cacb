"""The options that Python, the CLI and `mlflow run` share."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from comparator.core.design import Design
from comparator.core.metric_names import DEFAULT_METRICS, Wanted
from comparator.core.own_metric import OwnMetric
from comparator.core.settings import Settings
from comparator.errors import InputError
from comparator.progress import progress
from comparator.sources import prediction_columns, table
from comparator.sources.request import Request
from comparator.text import listing

Thresholds = str | Sequence[float]
COLUMN_ROLES = (*prediction_columns.ROLES, "fold", "repeat", "seed", *table.ROLES)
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
    tracking_uri: str | None


@dataclass(frozen=True)
class Job:
    settings: Settings
    request: Request
    thresholds: dict[str, tuple[float, ...]]
    given: dict[str, Any]

    @staticmethod
    def of(options: Options) -> "Job":
        if unknown := options.keys() - Options.__annotations__.keys():
            raise InputError(f"There is no option '{min(unknown)}'. Use: {listing(Options.__annotations__, 30)}.")
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        metrics = tuple(map(Wanted.parse, items(given.get("metrics", ())))) or DEFAULT_METRICS
        if unknown := given.get("columns", {}).keys() - {*COLUMN_ROLES, "kappa", "loss", *(m.name for m in metrics)}:
            raise InputError(
                f"--column has no role '{min(unknown)}'. Use a metric, or one of: {listing(COLUMN_ROLES, 20)}."
            )
        for name in ("margin", "confidence"):
            if isinstance(given.get(name), str):
                raise InputError(f"The {name} is the text '{given[name]}'. Give a number.")
        design = Design.parse(str(given["design"])) if "design" in given else None
        plain = {name: given[name] for name in ("margin", "confidence", "rule", "seed", "resamples") if name in given}
        columns = {
            role: (names,) if isinstance(names, str) else tuple(names)
            for role, names in given.get("columns", {}).items()
        }
        labels, slices = (tuple(items(given.get(name, ()))) for name in ("labels", "slices"))
        request = Request(metrics, design, columns, bool(given.get("steps_are_folds")), labels, None, slices)
        settings = Settings(
            metrics, design=design, progress=lambda steps, text: progress(steps, text, len(steps)), **plain
        )
        return Job(settings, request, _thresholds(given.get("thresholds")), given)

    def request_for(self, side: str) -> Request:
        return replace(self.request, thresholds=self.thresholds.get(side, self.thresholds.get("both")))

    def command(self, verb: str, sources: Sequence[str | None]) -> str | None:
        """The command that repeats the job. It leaves out the tracking URI, which may hold a password."""
        if None in sources or any(metric.own for metric in self.settings.metrics):
            return None
        parts = ["comparator", verb, *(f"./{s}" if s.startswith("-") else s for s in filter(None, sources))]
        for metric in items(self.given.get("metrics", ())):
            parts += ["--metric", metric]
        for name in ("margin", "confidence", "design", "rule", "seed", "resamples"):
            parts += [f"--{name}", str(self.given[name])] if name in self.given else []
        for role, columns in self.request.columns.items():
            parts += [part for column in columns for part in ("--column", f"{role}={column}")]
        parts += ["--steps-are-folds"] * self.request.steps_are_folds
        parts += [f"--labels={','.join(map(str, self.request.labels))}"] * bool(self.request.labels)
        for side, cuts in self.thresholds.items():
            parts.append(f"--thresholds={side}={','.join(map(str, cuts))}".replace("=both=", "="))
        parts += [f"--slice={column}" for column in self.request.slices]
        return shlex.join(parts)


def _thresholds(given: Any) -> dict[str, tuple[float, ...]]:
    by_side = given if isinstance(given, Mapping) else {} if given is None else {"both": given}
    try:
        if by_side.keys() <= {*SIDES, "both"}:
            return {side: tuple(map(float, items(cuts))) for side, cuts in by_side.items()}
    except (TypeError, ValueError):
        pass
    raise InputError("The thresholds cannot be read. Give them as 0.5,1.5 or, for one side, as baseline=0.5,1.5.")


def items(values: Any) -> list[Any]:
    """A list, from one value or many. Text may hold several, with commas between."""
    listed = [values] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
    return [
        part for value in listed for part in (map(str.strip, value.split(",")) if isinstance(value, str) else [value])
    ]
