"""Read a result back from its JSON."""

import json

from comparator.errors import InputError
from comparator.results.document import SCHEMA_VERSION, Result
from comparator.results.gate import Admission
from comparator.results.ranking import Ranking
from comparator.results.upgrades import upgraded
from comparator.results.verdict import Verdict

KINDS: dict[str, type[Result]] = {"verdict": Verdict, "admission": Admission, "ranking": Ranking}


def from_json(content: bytes, name: str) -> Result:
    from pydantic import TypeAdapter, ValidationError

    remedy = "Give a verdict run, or its verdict.json as comparator wrote it."
    try:
        stored = upgraded(json.loads(content))
        is_newer = stored["schema_version"] > SCHEMA_VERSION
        kind = None if is_newer else KINDS[stored["kind"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{name} is not a stored verdict. {remedy}") from None
    if kind is None:
        version = stored["schema_version"]
        raise InputError(f"{name} has schema version {version}, from a newer comparator. Upgrade comparator.")
    try:
        return TypeAdapter(kind).validate_json(json.dumps(stored))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{name} is damaged at '{'.'.join(map(str, first['loc']))}': {first['msg']}. {remedy}"
        ) from None
