"""What a prediction column's values tell about it, where its name did not."""

import numpy as np

from comparator.arrays import spread_out
from comparator.errors import InputError
from comparator.evidence.scale import Column, class_of
from comparator.metrics.catalogue import METRICS
from comparator.metrics.names import words
from comparator.metrics.rows import Class, Rows
from comparator.options import Options
from comparator.sources.tables import columns
from comparator.sources.tables.column_words import PREDICTED, guessed_role, without_class
from comparator.sources.tables.key_columns import given_column
from comparator.sources.tables.roles import Roles, only
from comparator.sources.tables.table import Table

_SAMPLE = 10_000
_CUT = 0.95
_SEPARATED = 0.7  # 1 where one cut of the scores gives the labels, and 0 where they are unrelated


def settle(table: Table, roles: Roles, truth: Column, options: Options) -> list[str]:
    """Finish the roles. Returns notes on the columns that turn out not to be what they seemed."""
    kinds: dict[str, list[str]] = {"y_pred": [], "y_score": []}
    for name in roles.unsure:  # a column such as `preds` holds labels if its values are whole
        continuous = columns.labels(table.columns[name], f"{name} in {table.name}").is_continuous
        kinds["y_score" if continuous else "y_pred"].append(name)
    classes = truth.classes or ()
    roles.chances = _as_the_truth_spells(roles.chances, classes)
    if len(roles.chances) == 1 and roles.chances.keys().isdisjoint(classes) and not table.metadata:
        _, stray = roles.chances.popitem()  # proba_pos names no class, and p53 is a feature
        if guessed_role(stray) == "proba" and len(classes) == 2 and "proba" not in roles.named:
            roles.named["proba"] = stray
            roles.guessed.add("proba")
    if not (any(kinds.values()) or roles.chances or roles.named.keys() & PREDICTED):
        raise InputError(f"{table.name} has no column that is plainly a prediction. Name it with --column y_pred=NAME.")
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

    _take_a_label_as_predicted(table, roles, truth, options)
    if len(roles.chances) > 1 and roles.chances.keys().isdisjoint(classes) and "y_pred" in roles.named:
        roles.chances = _as_predicted(table, roles, classes) or roles.chances
    if "y_pred" not in roles.named or table.metadata.get("scores"):  # track_cv's own columns are what they say
        return []
    doubtful = [role for role in ("y_score", "proba") if role in roles.named and not given_column(table, role, options)]
    return [
        f"{roles.named.pop(role)} does not follow the predicted labels, as a confidence would not, and is left out."
        for role in doubtful
        if not _follows(table, roles.named[role], roles.named["y_pred"], len(classes) == 2, role in roles.guessed)
    ]


def _take_a_label_as_predicted(table: Table, roles: Roles, truth: Column, options: Options) -> None:
    """Beside a truth of another name, some libraries call the prediction `Label`."""
    name = table.spelt("label")
    if name is None or name in roles.named.values() or "y_pred" in roles.named or "y_pred" in options.columns:
        return
    if table.columns[name].isna().any() or name in options.all_slices:
        return
    labels = columns.labels(table.columns[name], f"{name} in {table.name}")
    if set(labels.classes or [None]) <= set(truth.classes or ()) and (labels.as_given() != truth.as_given()).any():
        roles.named["y_pred"], roles.others["y_pred"] = name, ["none"]
        roles.guessed.add("y_pred")


def _as_predicted(table: Table, roles: Roles, classes: tuple[Class, ...]) -> dict[Class, str] | None:
    """Columns named in words, beside labels in codes: each is of the label that is predicted where it is highest."""
    names, predicted = list(roles.chances.values()), roles.named["y_pred"]
    highest = np.argmax([columns.numbers(table.columns[name][:_SAMPLE], name) for name in names], axis=0)
    labels = columns.labels(table.columns[predicted][:_SAMPLE], predicted).as_given()
    pairs = {
        (class_of(label), names[place]) for label, place in set(zip(labels.tolist(), highest.tolist(), strict=True))
    }
    found = dict(pairs)
    if len(found) == len(classes) - 1:  # the one that is never predicted
        found |= dict(zip(set(classes) - found.keys(), set(names) - set(found.values()), strict=False))
    is_one_to_one = len(pairs) == len(dict(pairs)) and len(set(found.values())) == len(names) == len(classes)
    return found if is_one_to_one else None


def _as_the_truth_spells(chances: dict[Class, str], classes: tuple[Class, ...]) -> dict[Class, str]:
    """A column's name may have another letter case than its class, or the word `class` before it."""
    if set(classes) <= chances.keys():
        return chances
    spellings = {str(label).casefold(): label for label in classes}
    if not any(str(label).casefold() in spellings for label in chances):
        chances = {class_of(without_class(str(label))): name for label, name in chances.items()}
    return {spellings.get(str(label).casefold(), label): name for label, name in chances.items()}


def _follows(table: Table, score: str, label: str, binary: bool, guessed: bool) -> bool:
    """Whether the scores could be what the labels were cut from. Under a standard name, only a confidence is not."""
    rows = spread_out(len(table), _SAMPLE)
    scores = columns.numbers(table.columns[score].iloc[rows], f"{score} in {table.name}")
    labels = columns.labels(table.columns[label].iloc[rows], f"{label} in {table.name}")
    if not (np.ptp(scores) and np.ptp(labels.values)) or (labels.words and not binary):
        return True
    is_high = labels.values > labels.values.mean()
    separation = 2 * METRICS["auc"].value(Rows("binary", truth=is_high.astype(int), ranking=scores)) - 1
    if not guessed:
        like_confidence = scores.min() >= (0.5 if binary else 0) and scores.max() <= 1
        return abs(separation) > (_CUT if binary else _SEPARATED) or not like_confidence
    if labels.words:  # whose order is not known here
        return abs(separation) > _SEPARATED
    near = binary or bool(np.abs(scores - labels.values).mean() < np.ptp(labels.values) / 2)
    return separation > _SEPARATED and near
