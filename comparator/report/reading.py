"""How the evidence was read, in one line."""

from collections.abc import Sequence

from comparator.evidence.guesses import Guess
from comparator.results.study import TaskRead

_KINDS = {"ordinal": "ordered grades", "classes": "unordered classes", "regression": "a regression"}


def reading_line(task: TaskRead | None, guesses: Sequence[Guess]) -> str:
    parts = [f"Read as {_in_words(task)}."] if task else []
    for guess in guesses:
        others = f", and not {' or '.join(map(str, guess.others))}" if guess.others else ""
        parts.append(f"Guessed {guess.taken}{others}.")
    return " ".join(parts)


def _in_words(task: TaskRead) -> str:
    if task.kind == "binary":
        return "two classes" if task.positive is None else f"two classes, of which {task.positive} is positive"
    return f"{task.classes:,} {_KINDS[task.kind]}" if task.classes else _KINDS[task.kind]
