"""What was guessed about a table's columns, and which other columns could play each role."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from comparator.errors import InputError, LacksEvidence
from comparator.evidence.findings import Finding, finding
from comparator.evidence.guesses import Guess, Reading, Subject
from comparator.metrics.names import words
from comparator.options import Options
from comparator.sources.tables import columns
from comparator.sources.tables.column_words import PREDICTED, guessed_role, plainly_the_truth
from comparator.sources.tables.key_columns import given_column
from comparator.sources.tables.likeness import SOME_FIT, could_predict, fit, fitting
from comparator.sources.tables.model_names import is_derived
from comparator.sources.tables.rivals import is_prose
from comparator.sources.tables.roles import Roles
from comparator.sources.tables.table import Table, is_row_number
from comparator.text import listing

_SAMPLE = 10_000
_MOST_TRIED = 200
_FEWEST_GROUPS = 3
_FEWEST_UNNAMED_GROUPS = 20  # an ID with fewer values is a category
_SUBJECTS: dict[str, Subject] = {"y_true": "truth", "id": "ID", "group": "group"}


def column(role: str, name: str) -> Reading:
    return Reading("column", f"{role}={name}")


def pass_over_few_groups(table: Table, roles: Roles, options: Options) -> list[str]:
    """A feature or a tag that is only named like a group. Returns a note on it."""
    name = roles.named.get("group")
    if name is None or given_column(table, "group", options):
        return []
    is_slice = name in map(table.spelt, options.all_slices)
    if (table.metadata and not is_slice) or table.columns[name].nunique() >= _FEWEST_GROUPS:
        return []
    del roles.named["group"]
    roles.could_be_groups += [] if is_slice else [name]
    return [] if is_slice else [f"{name} has too few values to be groups, and is left out."]


def guesses_about(table: Table, roles: Roles, unused: list[str], options: Options) -> Iterator[Guess]:
    for role, name in roles.named.items():
        if role in roles.guessed:
            others = (
                _other_truths(table, roles, unused)
                if role == "y_true"
                else roles.others.get(role) or _rivals(table, roles, name)
            )
            reason = f"In {table.name}, {role} could be {' or '.join((name, *others))}."
            readings = tuple(column(role, other) for other in others)
            yield Guess(_SUBJECTS.get(role, "prediction"), reason, column(role, name), readings)
    if "group" not in roles.named and "group" not in options.columns:
        names = [*roles.could_be_groups, *(name for name in unused if _repeats_an_id(name, table.columns[name]))]
        if names:
            reason = f"In {table.name}, rows with the same {listing(names)} may not be independent."
            yield Guess("group", reason, column("group", "none"), tuple(column("group", name) for name in names))


def _rivals(table: Table, roles: Roles, name: str) -> list[str]:
    return [other for other in roles.rivals.get(name, ()) if could_predict(table, roles.named["y_true"], other)]


def _repeats_an_id(name: str, values: "pd.Series[Any]") -> bool:
    return guessed_role(name) in ("id", "group") and _FEWEST_UNNAMED_GROUPS <= values.nunique() < len(values)


def _other_truths(table: Table, roles: Roles, unused: list[str]) -> list[str]:
    """Columns that the predictions fit nearly as well as the guessed truth. One that they fit better is asked about."""
    truth, predicted = roles.named["y_true"], _predicted(roles)
    if plainly_the_truth(truth) or predicted is None or guessed_role(truth) is None:
        return []
    rivals = [name for name in unused if guessed_role(name) in (None, "y_true") and words(name)]
    fits = {name: fit(table, name, predicted) for name in (truth, *rivals)}
    best = max(fits, key=lambda name: fits[name])
    if fits[best] > max(fits[truth], SOME_FIT):
        raise LacksEvidence(
            f"In {table.name}, {truth} is named like the truth, but the predictions follow {best} more closely. "
            f"State {column('y_true', best)} or {column('y_true', truth)}."
        )
    return [name for name in rivals if fits[name] > max(0.75 * fits[truth], SOME_FIT)]


def _predicted(roles: Roles) -> str | None:
    named = [*(roles.named[role] for role in PREDICTED if role in roles.named), *roles.unsure]
    return next(iter(named), [*roles.chances.values()][-1] if 0 < len(roles.chances) <= 2 else None)


def fill_gaps(table: Table, roles: Roles) -> list[Finding]:
    """Find by its values a truth that no name shows. A gate does not pass on that."""
    has = f"of: {listing(table.columns, 30)}"
    free = [name for name in roles.free if guessed_role(name) is None and not is_row_number(name)][:_MOST_TRIED]
    if not (roles.unsure or roles.chances or roles.named.keys() & PREDICTED):
        if "y_true" not in roles.named:
            first = column("y_true", next(iter(free), "NAME"))
            raise InputError(f"{table.name} has no column that is plainly the truth, {has}. Name it, as {first}.")
        best = max(free, key=lambda name: fit(table, roles.named["y_true"], name), default="NAME")
        raise InputError(
            f"{table.name} has no column that is plainly a prediction, {has}. Name it, as {column('y_pred', best)}."
        )
    predicted = _predicted(roles)
    if predicted and is_prose(table, predicted):
        raise InputError(
            f"{predicted} in {table.name} holds free text or lists, which cannot be judged as they are. Score each "
            "example, and save the scores beside an id column."
        )
    if "y_true" in roles.named:
        return []
    fits = fitting(table, (name for name in free if not is_derived(name)), predicted) if predicted else {}
    whole = [name for name in fits if not columns.labels(table.columns[name][:_SAMPLE], name).is_continuous]
    if len(fits) == 1 or (
        whole and whole == list(fits)[:1]
    ):  # other models' predictions come later, and are seldom whole
        roles.named["y_true"] = truth = next(iter(fits))
        roles.guessed.add("y_true")
        message = f"In {table.name}, {truth} is taken for the truth, since the predictions follow it."
        return [finding("truth-guessed", message, f"If it is the truth, state {column('y_true', truth)}.")]
    likeliest = [*fits, *(name for name in free if predicted and could_predict(table, name, predicted))]
    advice = f"Name it, as {column('y_true', likeliest[0])}." if likeliest else "Add it, as a column named y_true."
    raise InputError(f"{table.name} has no column that is plainly the truth, {has}. {advice}")
