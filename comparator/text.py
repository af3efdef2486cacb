"""Make users' text safe to show: no credentials, no control codes, no endless lists."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

_USERINFO = re.compile(r"(?:(?<=://)|(?<=:/)(?=[^\s/:@]+:))(?:[^\s/:@]*:\S*|[^\s/]*)@")  # a Path folds // into /
_WHOLE_URI = re.compile(r"\A([\w+.-]+://)[^/:@]*:.*@")  # within a sentence, a space would end it
_SECRET_FIELD = re.compile(
    r"(?i)((?:^|[?&;\s])[\w-]*(?:password|pwd|token|secret|api_?key|access_?key|sig(?:nature)?)=)[^&;\s'\"]+"
)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def without_credentials(text: str) -> str:
    whole = _WHOLE_URI.sub(r"\1", text)
    return _SECRET_FIELD.sub(r"\1***", _USERINFO.sub("", whole))


def printable(text: object) -> str:
    """One line in which control characters are spelt out, so that they cannot act."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def listing(items: Iterable[object], most: int = 12) -> str:
    shown = [str(item) for item in islice(items, most + 1)]
    return ", ".join([*shown[:most], "and more"] if len(shown) > most else shown) or "none"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def items(values: Any) -> list[Any]:
    """A list, from one value or many. Text may hold several, with commas between."""
    listed = [values] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
    return [
        part for value in listed for part in (map(str.strip, value.split(",")) if isinstance(value, str) else [value])
    ]


def numbers_first(label: float | str) -> tuple[bool, float | str]:
    """A sort key for labels that may mix numbers and words."""
    return isinstance(label, str), label
