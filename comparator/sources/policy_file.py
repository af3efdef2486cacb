"""Read a policy strictly: whatever is misspelt, doubled or of the wrong type is an error."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError

from comparator.errors import InputError
from comparator.policy import VERSION, Policy, PolicyRule
from comparator.text import listing

MAX_BYTES = 1_000_000


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [str(key.value) for key, _ in node.value]
        if len(set(keys)) < len(keys):  # PyYAML would keep the last, and lose a rule in silence
            raise yaml.YAMLError(f"a key is given twice, near line {node.start_mark.line + 1}")
        return super().construct_mapping(node, deep)

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("aliases (*name) are not read")
        return super().compose_node(parent, index)


# PyYAML takes 1e-3 for text.
_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)


def read_policy(source: str | os.PathLike[str] | Mapping[str, Any]) -> Policy:
    name = "The policy" if isinstance(source, Mapping) else f"The policy {os.fspath(source)}"
    data = dict(source) if isinstance(source, Mapping) else _load(Path(source), name)
    if not isinstance(data, dict):
        raise InputError(f"{name} is empty, or not a mapping of keys. Begin it with, say: rules:")
    if isinstance(data.get("version"), int) and data["version"] > VERSION:
        raise InputError(f"{name} has version {data['version']}, from a newer comparator. Upgrade comparator.")
    try:
        return TypeAdapter(Policy).validate_json(json.dumps(data, default=str), strict=True)
    except TypeError:
        raise InputError(f"{name} has a key that is not text. Put it in quotes.") from None
    except ValidationError as error:
        problems = error.errors()
        first = next((each for each in problems if each["type"] == "unexpected_keyword_argument"), problems[0])
        place = " > ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        if first["type"] == "unexpected_keyword_argument":
            known = (PolicyRule if len(first["loc"]) > 1 else Policy).__annotations__
            raise InputError(f"{name} has an unknown key, {place}. Use: {listing(known, 30)}.") from None
        raise InputError(f"{name} is wrong at {place}: {first['msg'].removeprefix('Value error, ')}.") from None


def _load(path: Path, name: str) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        loaded = yaml.load(content, _Loader) if len(content) <= MAX_BYTES else None
    except (OSError, yaml.YAMLError, RecursionError, ValueError, TypeError) as error:
        raise InputError(f"{name} cannot be read: {' '.join(str(error).split())}. Correct it.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is over the limit of 1 MB. Check that it is the right file.")
    return loaded
