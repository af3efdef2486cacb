"""What was guessed about a table's columns, and which other columns could play each role."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from comparator.errors import InputError, LacksEvidence
from comparator.evidence.guesses import Guess, Reading, Subject
from comparator.evidence.scale import Column
from comparator.metrics.names import words
from comparator.options import Options
from comparator.sources.tables import columns
from comparator.sources.tables.roles import PREDICTED, Roles, guessed_role, plainly_the_truth
from comparator.sources.tables.table import Table
from comparator.text import listing

_SAMPLE = 10_000
_FEWEST_GROUPS = 3
_FEWEST_UNNAMED_GROUPS = 20  # an ID with fewer values is a category
_SUBJECTS: dict[str, Subject] = {"y_true": "truth", "id": "ID", "group": "group"}


def column(role: str, name: str) -> Reading:
    return Reading("column", f"{role}={name}")


def pass_over_few_groups(table: Table, roles: Roles, options: Options) -> list[str]:
    """A feature or a tag that is only named like a group. Returns a note on it."""
    name = roles.named.get("group")
    if name is None or table.given("group", options):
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
            others = _other_truths(table, roles, unused) if role == "y_true" else roles.others.get(role, [])
            reason = f"In {table.name}, {role} could be {' or '.join((name, *others))}."
            readings = tuple(column(role, other) for other in others)
            yield Guess(_SUBJECTS.get(role, "prediction"), reason, column(role, name), readings)
    if "group" not in roles.named and "group" not in options.columns:
        names = [*roles.could_be_groups, *(name for name in unused if _repeats_an_id(name, table.columns[name]))]
        if names:
            reason = f"In {table.name}, rows with the same {listing(names)} may not be independent."
            yield Guess("group", reason, column("group", "none"), tuple(column("group", name) for name in names))


def _repeats_an_id(name: str, values: "pd.Series[Any]") -> bool:
    return guessed_role(name) in ("id", "group") and _FEWEST_UNNAMED_GROUPS <= values.nunique() < len(values)


def _other_truths(table: Table, roles: Roles, unused: list[str]) -> list[str]:
    """Columns that the predictions fit nearly as well as the guessed truth. One that they fit better is asked about."""
    truth = roles.named["y_true"]
    predicted = next((roles.named[role] for role in PREDICTED if role in roles.named), None)
    if plainly_the_truth(truth) or (predicted is None and len(roles.chances) > 2):
        return []
    called = _sample(table, predicted or [*roles.chances.values()][-1])
    rivals = [name for name in unused if guessed_role(name) in (None, "y_true") and words(name)]
    fits = {name: _fit(_sample(table, name), called) for name in (truth, *rivals)}
    best = max(fits, key=lambda name: fits[name])
    if fits[best] > max(fits[truth], 0.1):
        raise LacksEvidence(
            f"In {table.name}, {truth} is named like the truth, but the predictions follow {best} more closely. "
            f"State {column('y_true', best)} or {column('y_true', truth)}."
        )
    return [name for name in rivals if fits[name] > max(0.75 * fits[truth], 0.1)]


def _sample(table: Table, name: str) -> Column | None:
    values = table.columns[name]
    try:
        return columns.labels(values.iloc[:: len(values) // _SAMPLE + 1], name)
    except InputError:
        return None  # it has gaps, so it is no truth


def _fit(truth: Column | None, called: Column | None) -> float:
    """From 0 to 1, and high only on the same scale."""
    if truth is None or called is None:
        return 0.0
    if called.words:
        true, labels = truth.as_given(), called.as_given()
        chance = float(np.mean(true == labels[np.random.default_rng(0).permutation(len(labels))]))
        return (float(np.mean(true == labels)) - chance) / (1 - chance or 1)
    x, y = truth.values.astype(float), called.values.astype(float)
    if not (np.ptp(x) and np.ptp(y)):
        return 0.0
    if len(truth.classes or ()) == 2 and called.is_continuous and y.min() <= 0.5:  # a probability or a logit
        return abs(float(np.corrcoef(x, y)[0, 1]))
    covariance = np.cov(x, y, bias=True)[0, 1]
    return 0.0 if truth.words else float(2 * covariance / (x.var() + y.var() + (x.mean() - y.mean()) ** 2))
