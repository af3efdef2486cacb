"""Make users' text safe to show: no credentials, no control codes, no endless lists."""

import re
from collections.abc import Iterable
from itertools import islice

_USERINFO = re.compile(r"(?<=://)[^/\s]*@")
_SECRET_FIELD = re.compile(r"(?i)([?&;][\w-]*(?:password|pwd|token|secret|key|sig(?:nature)?)=)[^&;\s'\"]+")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def without_credentials(text: str) -> str:
    return _SECRET_FIELD.sub(r"\1***", _USERINFO.sub("", text))


def printable(text: object) -> str:
    """One line in which control characters are spelt out, so that they cannot act."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def listing(items: Iterable[object], most: int = 12) -> str:
    shown = [str(item) for item in islice(items, most + 1)]
    return ", ".join([*shown[:most], "..."] if len(shown) > most else shown) or "none"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
