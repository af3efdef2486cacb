"""What a prediction column's values tell about it, where its name did not."""

import numpy as np

from comparator.evidence.scale import Column, class_of
from comparator.metrics.names import words
from comparator.metrics.rows import Class
from comparator.sources.tables import columns
from comparator.sources.tables.roles import Roles, only, without_class
from comparator.sources.tables.table import Table

_SAMPLE = 10_000


def settle(table: Table, roles: Roles, truth: Column) -> list[str]:
    """Finish the roles. Returns notes on the columns that turn out not to be what they seemed."""
    kinds: dict[str, list[str]] = {"y_pred": [], "y_score": []}
    for name in roles.unsure:  # a column such as `preds` holds labels if its values are whole
        continuous = columns.labels(table.columns[name], f"{name} in {table.name}").is_continuous
        kinds["y_score" if continuous else "y_pred"].append(name)
    classes = truth.classes or ()
    roles.chances = _as_the_truth_spells(roles.chances, classes)
    if "proba" in roles.named and len(classes) != 2:  # one column cannot be the chances of many classes
        kinds["y_score"].append(roles.named.pop("proba"))
    elif name := roles.named.get("proba", ""):
        parts = set(words(name))
        named = [label for label in classes if isinstance(label, str) and set(words(label)) <= parts]
        if named or parts & {"neg", "negative"}:
            roles.chances = {max(named, key=len, default=None) or classes[0]: roles.named.pop("proba")}
    for role, found in kinds.items():
        if found and role not in roles.named:
            roles.named[role] = only(table, role, found)
            roles.guessed.add(role)

    doubtful = [role for role in ("y_score", "proba") if role in roles.guessed & roles.named.keys()]
    return [
        f"{roles.named.pop(role)} does not follow the predicted labels, as a confidence would not, and is left out."
        for role in doubtful
        if "y_pred" in roles.named and not _follows(table, roles.named[role], roles.named["y_pred"], len(classes) == 2)
    ]


def _as_the_truth_spells(chances: dict[Class, str], classes: tuple[Class, ...]) -> dict[Class, str]:
    """A column's name may have another letter case than its class, or the word `class` before it."""
    if set(classes) <= chances.keys():
        return chances
    spellings = {str(label).casefold(): label for label in classes}
    if not any(str(label).casefold() in spellings for label in chances):
        chances = {class_of(without_class(str(label))): name for label, name in chances.items()}
    return {spellings.get(str(label).casefold(), label): name for label, name in chances.items()}


def _follows(table: Table, score: str, label: str, binary: bool) -> bool:
    """Whether the scores could be what the labels were cut from."""
    rows = slice(None, None, len(table.columns[score]) // _SAMPLE + 1)
    scores = columns.numbers(table.columns[score].iloc[rows], f"{score} in {table.name}")
    labels = columns.labels(table.columns[label].iloc[rows], f"{label} in {table.name}")
    if not (np.ptp(scores) and np.ptp(labels.values)):
        return True
    agreement = float(np.corrcoef(scores, labels.values)[0, 1])
    if labels.words:  # whose order is not known here
        return not binary or abs(agreement) > 0.5
    return agreement > 0.5 and (binary or bool(np.abs(scores - labels.values).mean() < np.ptp(labels.values) / 2))
