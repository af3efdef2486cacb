"""Names that fit a column or a plot, and can still be told apart."""

import re
from collections import Counter
from collections.abc import Sequence

from comparator.results.verdict import Verdict
from comparator.text import printable

_WORD = re.compile(r"[^\s_,/#-]+[\s_,/#-]*|[\s_,/#-]+")
Word = tuple[str, int]  # its text, and which time that is that the name has it


def model_names(verdict: Verdict, most: int = 16) -> list[str]:
    """The baseline's, then the candidate's."""
    return short_names([verdict.baseline.name, verdict.candidate.name], most)


def short_names(names: Sequence[object], most: int) -> list[str]:
    """The words that the long ones all share go first."""
    whole = [printable(name) for name in names]
    long = {name: _words(name) for name in whole if len(name) > most}
    if not long:
        return whole
    shared = set.intersection(*map(set, long.values())) if len(long) > 1 else set()
    short = [cut(_without(shared, long[name], most), most) if name in long else name for name in whole]
    alike = Counter(short)
    return [name if alike[name] == 1 else f"{cut(name, most - 4)} ({n})" for n, name in enumerate(short, 1)]


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _words(name: str) -> dict[Word, str]:
    """Each with the separators that follow it."""
    seen, words = Counter[str](), {}
    for text in _WORD.findall(name):
        seen[bare := text.rstrip(" _,/#-")] += 1
        words[bare, seen[bare]] = text
    return words


def _without(shared: set[Word], words: dict[Word, str], most: int) -> str:
    own = {place for place, word in enumerate(words) if word not in shared}
    if not own:
        return "".join(words.values())
    # The first word says what kind of model it is, and the word before a number says what that counts.
    before_numbers = {place - 1 for place, (text, _) in enumerate(words) if place in own and text[:1].isdigit()}
    for kept in (own | before_numbers | {0}, own | before_numbers, own | {0}, own):
        marked = (text if place in kept else "…" for place, text in enumerate(words.values()))
        short = re.sub(r"[\s_,/#-]*…+", "…", "".join(marked))
        if len(short) <= most:
            break
    return short
