"""The options that Python, the CLI and `mlflow run` share."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from comparator.core.design import Design
from comparator.core.metric_names import DEFAULT_METRICS, Wanted
from comparator.core.settings import Settings
from comparator.errors import InputError
from comparator.sources.request import Request
from comparator.text import listing


class Options(TypedDict, total=False):
    """Each is the flag of the same name; docs/reference.md describes them. None is the default."""

    metrics: str | Sequence[str] | None
    margin: float | None
    confidence: float | None
    design: str | None
    rule: str | None
    seed: int | None
    resamples: int | None
    columns: Mapping[str, str | Sequence[str]] | None
    steps_are_folds: bool | None
    tracking_uri: str | None


@dataclass(frozen=True)
class Job:
    settings: Settings
    request: Request
    given: dict[str, Any]

    @staticmethod
    def of(options: Options) -> "Job":
        if unknown := options.keys() - Options.__annotations__.keys():
            raise InputError(
                f"There is no option '{min(unknown)}'. Use: {listing(Options.__annotations__, 30)}."
            )
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        for name in ("margin", "confidence"):
            if isinstance(given.get(name), str):
                raise InputError(f"The {name} is the text '{given[name]}'. Give a number.")
        metrics = tuple(map(Wanted.parse, items(given.get("metrics", ())))) or DEFAULT_METRICS
        design = Design.parse(str(given["design"])) if "design" in given else None
        plain = {
            name: given[name]
            for name in ("margin", "confidence", "rule", "seed", "resamples")
            if name in given
        }
        columns = {
            role: (names,) if isinstance(names, str) else tuple(names)
            for role, names in given.get("columns", {}).items()
        }
        request = Request(metrics, design, columns, bool(given.get("steps_are_folds")))
        return Job(Settings(metrics, design=design, **plain), request, given)

    def command(self, verb: str, sources: Sequence[str | None]) -> str | None:
        """The command that repeats the job. It leaves out the tracking URI, which may hold a password."""
        if None in sources:
            return None
        parts = ["comparator", verb, *(f"./{s}" if s.startswith("-") else s for s in filter(None, sources))]
        for metric in items(self.given.get("metrics", ())):
            parts += ["--metric", metric]
        for name in ("margin", "confidence", "design", "rule", "seed", "resamples"):
            parts += [f"--{name}", str(self.given[name])] if name in self.given else []
        for role, columns in self.request.columns.items():
            parts += [part for column in columns for part in ("--column", f"{role}={column}")]
        parts += ["--steps-are-folds"] * self.request.steps_are_folds
        return shlex.join(parts)


def items(values: Any) -> list[Any]:
    """A list, from one value or many. Text may hold several, with commas between."""
    listed = [values] if isinstance(values, str) or callable(values) else list(values)
    return [
        part
        for value in listed
        for part in (map(str.strip, value.split(",")) if isinstance(value, str) else [value])
    ]
