"""What every stored result can do. Drawing it is the job of `report`, which is imported only when needed."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from types import ModuleType
from typing import Any, Literal

from comparator.evidence.side import Side

SCHEMA_VERSION = 2


@dataclass(frozen=True)
class Result(ABC):
    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012

    kind: str = field(kw_only=True)
    schema_version: Literal[2] = field(default=2, kw_only=True)

    @abstractmethod
    def sides(self) -> list[Side]:
        """What was judged. The result's run goes to the experiment of the first that has one."""

    @property
    def in_mlflow(self) -> bool:
        return any(side.experiment_id or side.model_name for side in self.sides())

    @property
    def json_file(self) -> str:
        return f"{self.kind}.json"

    def to_dict(self) -> dict[str, Any]:
        return dict(as_json_data(self))

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"

    def to_markdown(self) -> str:
        return str(renderer().as_markdown(self))

    @cached_property
    def page(self) -> Any:
        """What its reports, its run's description and the terminal all show."""
        return renderer().new_page(self)

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Every artifact by its path."""
        return dict(renderer().as_files(self))

    def __str__(self) -> str:
        return str(renderer().as_plain_text(self))

    def _repr_html_(self) -> str:
        return str(renderer().as_html_fragment(self))


def renderer() -> ModuleType:
    from comparator.report import render

    return render


def as_json_data(value: Any) -> Any:
    if isinstance(value, float | int | str | None):
        return value
    if is_dataclass(value):
        return {each.name: as_json_data(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, dict):
        return {key: as_json_data(item) for key, item in value.items()}
    return [as_json_data(item) for item in value]
