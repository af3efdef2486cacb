"""How the evidence was read, in one line."""

from collections.abc import Sequence

from comparator.evidence.guesses import Guess
from comparator.evidence.side import Side
from comparator.report.labels import model_names
from comparator.results.study import TaskRead
from comparator.results.verdict import Verdict

_KINDS = {"ordinal": "ordered grades", "classes": "unordered classes", "regression": "a regression"}


def reading_line(task: TaskRead | None, guesses: Sequence[Guess], sides: Sequence[Side] = ()) -> str:
    parts = [f"Read as {_in_words(task)}."] if task else []
    kept = dict.fromkeys(f"{name} is {' or '.join(values)}" for side in sides for name, values in side.where.items())
    parts += [f"Only where {' and '.join(kept)}."] if kept else []
    parts += [f"Guessed {' '.join(map(_with_others, guesses))}."] if guesses else []
    return " ".join(parts)


def sides_line(verdict: Verdict) -> str:
    layouts = verdict.baseline.layout, verdict.candidate.layout
    loss = f" The loss is {verdict.candidate.loss}." if verdict.candidate.loss and "loss" in verdict.metrics else ""
    if layouts[0] == layouts[1]:
        return f"Both sides: {layouts[0]}.{loss}"
    return " ".join(f"{name}: {layout}." for name, layout in zip(model_names(verdict), layouts, strict=True)) + loss


def read_as(side: Side) -> str:
    renamed = [
        f"{metric} from {key}" for metric, key in side.keys.items() if metric != key and not metric.startswith("proba_")
    ]
    return "; ".join([side.layout, *renamed, *([f"loss is {side.loss}"] if side.loss else [])])


def _with_others(guess: Guess) -> str:
    others = " or ".join(reading.value for reading in guess.others)
    return f"{guess.taken} (not {others})" if others else str(guess.taken)


def _in_words(task: TaskRead) -> str:
    if task.kind == "binary":
        return "two classes" if task.positive is None else f"two classes, of which {task.positive} is positive"
    return f"{task.classes:,} {_KINDS[task.kind]}" if task.classes else _KINDS[task.kind]
