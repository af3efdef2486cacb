"""Results as users hold them: they draw themselves, and go to and from JSON."""

import json
import re
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar

from comparator import names
from comparator.errors import InputError
from comparator.evidence.side import Side
from comparator.report.gate_page import admission_page
from comparator.report.junit import to_junit
from comparator.report.page import Page, Plot
from comparator.report.ranking_page import ranking_page
from comparator.report.verdict_page import verdict_page
from comparator.results import ranking, verdict
from comparator.results.document import Document

SCHEMA_VERSION = 1


class Result(Document, ABC):
    json_file: ClassVar[str]
    stored_as: ClassVar[type]  # the core's dataclass, which gives the JSON its shape

    @abstractmethod
    def page(self) -> Page: ...

    @abstractmethod
    def sides(self) -> list[Side]:
        """What was judged. The result's run goes to the experiment of the first that has one."""

    @abstractmethod
    def tags(self) -> dict[str, str]: ...

    def plots(self) -> list[Plot]:
        return []

    def figures(self) -> dict[str, float | None]:
        return {}

    def other_files(self) -> dict[str, bytes]:
        return {}

    @property
    def in_mlflow(self) -> bool:
        return any(side.experiment_id or side.model_name for side in self.sides())

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"

    def to_markdown(self) -> str:
        from comparator.report.markdown import to_markdown

        return to_markdown(self.page())

    def to_text(self) -> str:
        from comparator.report.terminal import to_text

        return to_text(self.page())

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Every artifact by its path. The JSON comes last, so that it is written last."""
        from comparator.report.html import to_html

        plots = self.plots()
        return {
            **{f"{names.PLOTS_FOLDER}/{plot.name}.png": plot.png for plot in plots},
            names.REPORT_FILE: to_html(self.page(), plots).encode(),
            names.SUMMARY_FILE: self.to_markdown().encode(),
            **self.other_files(),
            self.json_file: self.to_json().encode(),
        }

    def __str__(self) -> str:
        import click

        return click.unstyle(self.to_text())

    def _repr_html_(self) -> str:
        from comparator.report.html import to_html

        return to_html(self.page(), self.plots(), fragment=True)


class Verdict(Result, verdict.Verdict):
    """Whether the candidate is really better than the baseline."""

    json_file = names.VERDICT_FILE
    stored_as = verdict.Verdict

    def page(self) -> Page:
        return verdict_page(self)

    def plots(self) -> list[Plot]:
        from comparator.report.verdict_plots import verdict_plots

        return verdict_plots(self)

    def sides(self) -> list[Side]:
        return [self.candidate, self.baseline]

    def tags(self) -> dict[str, str]:
        return {
            names.OUTCOME_TAG: self.outcome,
            names.BASELINE_TAG: identifier(self.baseline),
            names.CANDIDATE_TAG: identifier(self.candidate),
            **({names.GATE_TAG: self.gate.status} if self.gate else {}),
        }

    def figures(self) -> dict[str, float | None]:
        figures: dict[str, float | None] = {}
        for name, metric in self.metrics.items():
            own = {
                "baseline": metric.baseline.value,
                "candidate": metric.candidate.value,
                "difference": metric.difference.value,
                "difference_low": metric.difference.low,
                "difference_high": metric.difference.high,
                "wins": metric.wins,
                **{f"p_{test}": p for test, p in vars(metric.p_values).items()},
            }
            safe = re.sub(r"[^\w-]", "_", name)[:200]
            figures |= {f"{safe}.{key}": value for key, value in own.items()}
        return figures

    def other_files(self) -> dict[str, bytes]:
        return {names.JUNIT_FILE: to_junit(self.gate)} if self.gate else {}


class Admission(Result, verdict.Admission):
    """A gate's result where nothing was compared."""

    json_file = names.ADMISSION_FILE
    stored_as = verdict.Admission

    def page(self) -> Page:
        return admission_page(self)

    def sides(self) -> list[Side]:
        return [self.candidate]

    def tags(self) -> dict[str, str]:
        return {names.CANDIDATE_TAG: identifier(self.candidate), names.GATE_TAG: self.gate.status}

    def other_files(self) -> dict[str, bytes]:
        return {names.JUNIT_FILE: to_junit(self.gate)}


class Ranking(Result, ranking.Ranking):
    """Which runs could be the best."""

    json_file = names.RANKING_FILE
    stored_as = ranking.Ranking

    def page(self) -> Page:
        return ranking_page(self)

    def plots(self) -> list[Plot]:
        from comparator.report.ranking_plot import ranking_plot

        return [ranking_plot(self)]

    def sides(self) -> list[Side]:
        own = [Side(run.name, experiment_id=run.experiment_id) for run in self.runs]
        return [*own, self.against] if self.against else own

    def tags(self) -> dict[str, str]:
        return {names.TABLES_TAG: json.dumps([{"path": names.LEADERBOARD_FILE, "type": "table"}])}

    def figures(self) -> dict[str, float | None]:
        contenders = sum(run.contender for run in self.runs)
        return {"runs": len(self.runs), "contenders": contenders, "left_out": len(self.skipped)}

    def other_files(self) -> dict[str, bytes]:
        """The leaderboard as `mlflow.log_table` would write it, which the UI shows as a table."""
        rows = [
            {
                "run": run.name,
                "contender": "yes" if run.contender else "no",
                **{
                    part: getattr(run.score, end)
                    for part, end in (("score", "value"), ("low", "low"), ("high", "high"))
                },
                "from leader": run.distance.value if run.distance else 0.0,
                **({"change": run.change.value, "outcome": run.outcome} if run.change else {}),
                "run ID": run.run_id,
            }
            for run in self.runs
        ]
        table = {"columns": list(rows[0]), "data": [list(row.values()) for row in rows]}
        return {names.LEADERBOARD_FILE: json.dumps(table).encode()}


KINDS: tuple[type[Result], ...] = (Verdict, Admission, Ranking)


def identifier(side: Side) -> str:
    return side.run_id or side.source or side.name


def from_json(content: bytes, name: str) -> Result:
    from pydantic import TypeAdapter, ValidationError

    remedy = "Give a verdict run, or its verdict.json as comparator wrote it."
    try:
        stored = json.loads(content)
        version = stored["schema_version"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{name} is not a stored verdict. {remedy}") from None
    if isinstance(version, int) and version > SCHEMA_VERSION:
        raise InputError(f"{name} has schema version {version}, from a newer comparator. Upgrade comparator.")
    kind = min(KINDS, key=lambda kind: len(stored.keys() ^ kind.stored_as.__annotations__))
    try:
        return kind(**vars(TypeAdapter(kind.stored_as).validate_json(content)))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{name} is damaged at '{'.'.join(map(str, first['loc']))}': {first['msg']}. {remedy}"
        ) from None


def json_schema(document: type) -> dict[str, Any]:
    from pydantic import TypeAdapter

    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **TypeAdapter(document).json_schema()}
