"""Names that fit a column or a plot, and can still be told apart."""

import re
from collections import Counter
from collections.abc import Sequence

from comparator.results.verdict import Verdict
from comparator.text import printable

_WORD = re.compile(r"[^\s_,/#-]+[\s_,/#-]*|[\s_,/#-]+")


def model_names(verdict: Verdict, most: int = 16) -> list[str]:
    """The baseline's, then the candidate's."""
    return short_names([verdict.baseline.name, verdict.candidate.name], most)


def short_names(names: Sequence[object], most: int) -> list[str]:
    """The words that all of them share go first."""
    whole = [printable(name) for name in names]
    if all(len(name) <= most for name in whole):
        return whole
    words = [_WORD.findall(name) for name in whole]
    counts = Counter(word for own in words for word in set(map(_bare, own)))
    shared = {word for word, count in counts.items() if count >= max(len([n for n in whole if len(n) > most]), 2)}
    short = [
        name if len(name) <= most else cut(_without(shared, own, most), most)
        for name, own in zip(whole, words, strict=True)
    ]
    alike = Counter(short)
    return [name if alike[name] == 1 else f"{cut(name, most - 4)} ({n})" for n, name in enumerate(short, 1)]


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _bare(word: str) -> str:
    return word.rstrip(" _,/#-")


def _without(shared: set[str], words: list[str], most: int) -> str:
    if shared.issuperset(map(_bare, words)):
        return "".join(words)
    for kept in (1, 0):  # the first word says what kind of model it is
        marked = (word if place < kept or _bare(word) not in shared else "…" for place, word in enumerate(words))
        short = re.sub(r"[\s_,/#-]*…+", "…", "".join(marked))
        if len(short) <= most:
            break
    return short
