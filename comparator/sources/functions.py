"""Load a function that a flag or a policy names as a metric. This runs the user's code."""

import re
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from comparator.errors import InputError
from comparator.metrics.names import is_metric, split_direction
from comparator.metrics.own import OwnMetric, Uses, parameters_of

_REFERENCE = re.compile(r"(?P<place>.+\.py|[^\W\d][\w.]*):(?P<name>[^\W\d]\w*)")
_USES: dict[str, Uses] = {"y_score": "y_score", "proba": "proba", "y_proba": "proba", "y_prob": "proba"}


def own_metric(text: str) -> OwnMetric | None:
    """From `FILE.py:NAME` or `MODULE:NAME`, with its direction. None for any other text, such as a logged key."""
    reference, higher_is_better = split_direction(text)
    found = _REFERENCE.fullmatch(reference)
    if not found or (is_metric(reference) and not found["place"].endswith(".py")):
        return None
    members = _load(found["place"])
    if members is None:
        return None
    member = members.get(found["name"])
    if isinstance(member, OwnMetric):
        if higher_is_better not in (None, member.higher_is_better):
            raise InputError(f"{reference} has a direction of its own. Leave out :max or :min.")
        return member
    if not callable(member):
        raise InputError(f"{found['place']} has no function {found['name']}. Check the name.")
    if higher_is_better is None:
        raise InputError(f"It is not known whether a higher {found['name']} is better. Write {text}:max or {text}:min.")
    second = parameters_of(member)[1:2]
    return OwnMetric(found["name"], member, higher_is_better, _USES.get("".join(second), "y_pred"))


def _load(place: str) -> dict[str, Any] | None:
    is_file = place.endswith(".py")
    if is_file and not Path(place).is_file():
        raise InputError(f"There is no file {place}. Check the path, from {Path.cwd()}.")
    try:
        with _importing_from(Path(place).parent if is_file else Path()), redirect_stdout(sys.stderr):
            if is_file:
                return runpy.run_path(place)
            return vars(import_module(place)) if find_spec(place.partition(".")[0]) else None
    except (Exception, SystemExit) as error:
        raise InputError(f"Loading {place} failed with {type(error).__name__}: {error}. Correct it.") from None


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    sys.path.insert(0, entry := str(folder.resolve()))
    try:
        yield
    finally:
        sys.path.remove(entry)
