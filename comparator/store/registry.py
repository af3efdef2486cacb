"""Registered models: from `models:/NAME/VERSION` or `models:/NAME@ALIAS` to a version."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from comparator.errors import InputError
from comparator.store import Store
from comparator.store.failures import if_it_exists
from comparator.text import listing

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

PREFIX = "models:/"
LOGGED_ID = r"m-[0-9a-f]{32}"


@dataclass(frozen=True)
class ModelRef:
    name: str
    version: str | None = None
    alias: str | None = None

    @staticmethod
    def parse(text: str) -> ModelRef:
        found = re.fullmatch(r"models:/([^/]+?)(?:/([0-9]{1,9})|@([\w-]+))", text)
        if not found:
            raise InputError(f"'{text}' names no model version. Write models:/NAME/VERSION or models:/NAME@ALIAS.")
        if re.fullmatch(r"(?i)latest|v[0-9]+", found[3] or ""):
            raise InputError(
                f"MLflow reserves the alias '{found[3]}'. Give a version's number, or an alias of your own."
            )
        return ModelRef(found[1], found[2] and str(int(found[2])), found[3])

    def __str__(self) -> str:
        return f"{PREFIX}{self.name}/{self.version}" if self.version else f"{PREFIX}{self.name}@{self.alias}"


def names_a_version(source: object) -> bool:
    """Rather than a logged model, or no model."""
    return isinstance(source, str) and source.startswith(PREFIX) and not re.fullmatch(rf"{PREFIX}{LOGGED_ID}/*", source)


def aliases(name: str, store: Store) -> dict[str, str]:
    """Read from the model itself, since MLflow 2 reports a missing model as a missing alias."""
    model = if_it_exists(store.registry.get_registered_model, name)
    if model is None:
        known = listing(model.name for model in store.registry.search_registered_models())
        raise InputError(f"There is no registered model '{name}'. Use one of: {known}.")
    return {alias: str(version) for alias, version in model.aliases.items()}


def resolve(ref: ModelRef, store: Store) -> ModelVersion:
    known = aliases(ref.name, store)
    version = ref.version or known.get(ref.alias or "")
    if version is None:
        raise InputError(f"Model '{ref.name}' has no alias '{ref.alias}'. Set it, or use one of: {listing(known)}.")
    found = if_it_exists(store.registry.get_model_version, ref.name, version)
    if found is None:
        raise InputError(f"Model '{ref.name}' has no version {version}. Check its page in the UI.")
    return found
