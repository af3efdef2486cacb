"""The base of whatever is stored as JSON."""

from dataclasses import fields, is_dataclass
from typing import Any


class Document:
    """A result that is stored as JSON."""

    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012

    def to_dict(self) -> dict[str, Any]:
        return dict(_plain(self))


def _plain(value: Any) -> Any:
    if isinstance(value, float | int | str | None):
        return value
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value]
