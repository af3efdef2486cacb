"""Several columns that could each be the truth, or the prediction."""

import numpy as np

from comparator.errors import InputError
from comparator.evidence.guesses import Reading
from comparator.sources.tables.column_words import subject_of
from comparator.sources.tables.likeness import could_predict
from comparator.sources.tables.score_values import holds_lists, may_hold_text
from comparator.sources.tables.table import Table
from comparator.text import listing

_SAMPLE = 10_000


def matched(table: Table, truths: list[str], predictions: list[str], classes: set[str]) -> tuple[str, str] | None:
    """The truth and the prediction whose names go together, as `true_stage` and `pred_stage` do.

    `classes` are those that have a column of probabilities.
    """
    predicted = {subject_of(name): name for name in reversed(predictions)}
    pairs = [(name, predicted[subject_of(name)]) for name in truths if subject_of(name) in predicted]
    if len(pairs) > 1 and not all(are_twins(table, pairs[0][0], truth) for truth, _ in pairs):
        truth, prediction = pairs[0]
        is_whole = not any("." in str(cell).removesuffix(".0") for cell in table.columns[prediction][:100])
        roles = f"y_true={truth}", f"{'y_pred' if is_whole else 'y_score'}={prediction}"
        raise InputError(
            f"{table.name} has several labels or targets a row ({listing(name for name, _ in pairs)}), and a verdict "
            f"is on one. Judge each by itself, as with {' '.join(str(Reading('column', role)) for role in roles)}."
        )

    def preference(pair: tuple[str, str]) -> tuple[bool, bool]:
        """Words are safer than codes, which would suggest an order."""
        first = str(table.columns[pair[0]].iloc[0])
        return first.casefold() in classes, not first.replace(".", "").isdigit()

    return max(pairs, key=preference, default=None)


def narrowed(table: Table, rivals: list[str], partner: list[str], *, are_truths: bool) -> list[str]:
    """Those that suit the column of the other role, if there is one, by values and by name. Of twins, one is enough."""
    if len(rivals) < 2:
        return rivals
    for other in partner:
        rivals = [
            name for name in rivals if could_predict(table, *((name, other) if are_truths else (other, name)))
        ] or rivals
        rivals = [
            name for name in rivals if subject_of(name) and set(subject_of(name)) <= set(subject_of(other))
        ] or rivals
    return rivals[:1] if all(are_twins(table, rivals[0], name) for name in rivals[1:]) else rivals


def are_twins(table: Table, first: str, second: str) -> bool:
    """Whether one only recodes the other, as a class's number does its name."""
    own, other = (table.columns[name][:_SAMPLE].astype(str).tolist() for name in (first, second))
    return 1 < len(set(own)) == len(set(other)) == len(set(zip(own, other, strict=True))) <= len(own) / 2


def is_prose(table: Table, name: str) -> bool:
    if not may_hold_text(table.columns[name]):
        return False
    cells = table.columns[name][:200]
    if holds_lists(cells):
        return not all(isinstance(item, int | float) for cell in cells[:5] if np.iterable(cell) for item in cell)
    return bool(cells.nunique() > 0.8 * len(cells) > 10 and cells.astype(str).str.count(r"\w \w").mean() > 3)
