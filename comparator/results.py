"""Results as users hold them: they draw themselves, and go to and from JSON."""

import json
from functools import cached_property
from typing import Any

from comparator import names
from comparator.core import verdict
from comparator.errors import InputError
from comparator.report.page import Page, Plot
from comparator.report.verdict_page import verdict_page

SCHEMA_VERSION = 1


class Result(verdict.Document):
    json_file: str

    def page(self) -> Page:
        raise NotImplementedError

    def plots(self) -> list[Plot]:
        raise NotImplementedError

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

    @property
    def in_mlflow(self) -> bool:
        return any(side.experiment_id or side.model_name for side in (self.baseline, self.candidate))

    def page(self) -> Page:
        return verdict_page(self)

    def plots(self) -> list[Plot]:
        from comparator.report.verdict_plots import verdict_plots

        return verdict_plots(self)


def from_json(content: bytes, name: str) -> Verdict:
    from pydantic import TypeAdapter, ValidationError

    remedy = "Give a verdict run, or its verdict.json as comparator wrote it."
    try:
        version = json.loads(content)["schema_version"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{name} is not a stored verdict. {remedy}") from None
    if isinstance(version, int) and version > SCHEMA_VERSION:
        raise InputError(f"{name} has schema version {version}, from a newer comparator. Upgrade comparator.")
    try:
        return Verdict(**vars(TypeAdapter(verdict.Verdict).validate_json(content)))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{name} is damaged at '{'.'.join(map(str, first['loc']))}': {first['msg']}. {remedy}"
        ) from None


def json_schema(document: type) -> dict[str, Any]:
    from pydantic import TypeAdapter

    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **TypeAdapter(document).json_schema()}
