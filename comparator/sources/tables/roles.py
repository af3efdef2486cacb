"""Which column of a table of predictions is which."""

from dataclasses import dataclass, field

from comparator.errors import InputError
from comparator.evidence.guesses import Reading
from comparator.evidence.scale import class_of
from comparator.metrics.names import is_metric, words
from comparator.metrics.rows import Class
from comparator.options import Options
from comparator.sources.fold_names import squash
from comparator.sources.tables.column_words import (
    PREDICTED,
    ROLES,
    class_in,
    could_be_truth,
    guessed_role,
    is_named_as_prediction,
    is_named_as_truth,
    plainly_the_truth,
    says_raw,
    subject_of,
    without_class,
)
from comparator.sources.tables.key_columns import find_column, fold_column, given_column, model_column
from comparator.sources.tables.rivals import are_twins, is_prose, matched, narrowed
from comparator.sources.tables.table import Table
from comparator.text import listing

STANDARD_NAMES = {role: role for role in ROLES} | {"weight": "sample_weight"}
_STANDARD_PREFIX = "proba_"


@dataclass
class Roles:
    named: dict[str, str] = field(default_factory=dict)  # role to column
    guessed: set[str] = field(default_factory=set)  # roles that neither the user nor a standard name gave
    unsure: list[str] = field(default_factory=list)  # predictions whose values tell labels from scores
    others: dict[str, list[str]] = field(default_factory=dict)  # what else a guessed role could be
    rivals: dict[str, list[str]] = field(default_factory=dict)  # of a prediction's column, such as a tuned version
    could_be_groups: list[str] = field(default_factory=list)
    chances: dict[Class, str] = field(default_factory=dict)  # class to its probability column
    free: list[str] = field(default_factory=list)  # the columns that have no role


def holds_predictions(table: Table, options: Options) -> bool:
    if any(given_column(table, role, options) for role in ("y_true", *PREDICTED)):
        return True
    wanted = {squash(metric.name) for metric in options.metrics}
    others = [name for name in table.columns if not (is_metric(name) or squash(name) in wanted)]
    has_truth, has_metrics = any(map(is_named_as_truth, others)), len(others) < len(table.columns)
    if any(map(is_named_as_prediction, others)):
        return has_truth or not has_metrics
    return has_truth and ("score",) in map(words, others) and not has_metrics


def find_roles(table: Table, options: Options) -> Roles:
    roles = Roles({role: name for role in ROLES if (name := given_column(table, role, options))})
    structural = [
        fold_column(table, options),
        model_column(table, options),
        *(find_column(table, role, options) for role in ("repeat", "seed")),
    ]
    taken = {*roles.named.values(), *structural, *map(table.spelt, (*options.all_slices, *options.choosing))}
    for role, standard in STANDARD_NAMES.items():  # the standard names come before any guess
        if role not in roles.named and (name := table.spelt(standard)) and (name not in taken or role == "group"):
            taken.add(name)
            roles.named |= {} if options.turned_off(role) else {role: name}
    free = [name for name in table.columns if name not in taken]

    if by_class := {n: str(c) for c, n in table.known.chances.items()} or _probability_columns(table, free):
        roles.chances = {} if options.turned_off("proba") else {class_of(c): name for name, c in by_class.items()}
        free = [name for name in free if name not in by_class]

    found: dict[str, list[str]] = {role: [] for role in (*ROLES, "unsure")}
    for name in free:
        if guess := guessed_role(name):
            found[guess].append(name)
    # `BSEP` beside `BSEP_prob` is the truth; and so is a bare `score`, where nothing else could be.
    score = [name for name in free if squash(name) == "score"]
    found["y_true"] = found["y_true"] or [
        n for n in free if any(squash(p).startswith(squash(n) + "prob") for p in found["proba"])
    ]
    if score and ("y_true" in roles.named or found["y_true"]):
        found["y_score"] = found["y_score"] or score
    else:
        found["y_true"] += score
    found["y_true"] = found["y_true"] or list(filter(could_be_truth, free))
    said = any(given_column(table, role, options) for role in PREDICTED)
    _choose_among_rivals(table, roles, found)
    if len(found["id"]) > 1 and "id" not in roles.named:  # one that tells every row apart is as good as another
        found["id"] = [name for name in found["id"] if len(table.columns[name].astype(str).unique()) == len(table)][
            :1
        ] or found["id"]
    for role in ROLES:
        if role not in roles.named and found[role] and not (options.turned_off(role) or (said and role in PREDICTED)):
            roles.named[role] = only(table, role, found[role])
            roles.guessed.add(role)
    roles.unsure = [] if said else found["unsure"]
    roles.free = [name for name in free if name not in (*roles.named.values(), *found["unsure"])]
    return roles


def _choose_among_rivals(table: Table, roles: Roles, found: dict[str, list[str]]) -> None:
    """Leaves in `found` the truth and the prediction that go together. Other predictions stay plausible."""
    for role in ("y_true", "unsure"):  # such as a reason beside a grade
        found[role] = [name for name in found[role] if len(found[role]) < 2 or not is_prose(table, name)] or found[role]
    found["y_score"] = [name for name in found["y_score"] if not (found["unsure"] and is_prose(table, name))]
    truths = [roles.named["y_true"]] if "y_true" in roles.named else found["y_true"]
    predictions = [name for role in ("unsure", *PREDICTED) for name in found[role]]
    pair = matched(table, truths, predictions, {str(label).casefold() for label in roles.chances})
    found["y_true"] = [pair[0]] if pair else list(filter(plainly_the_truth, truths)) or truths
    stated = [roles.named[role] for role in PREDICTED if role in roles.named]
    found["y_true"] = narrowed(table, found["y_true"], (stated or predictions)[:1], are_truths=True)
    for role in ("unsure", *PREDICTED):
        found[role] = found[role] if pair else narrowed(table, found[role], found["y_true"][:1], are_truths=False)
        if pair and len(found[role]) > 1 and pair[1] in found[role]:
            rivals = [name for name in found[role] if subject_of(name) != subject_of(pair[1])]
            roles.rivals[pair[1]] = [name for name in rivals if not are_twins(table, pair[1], name)]
            found[role] = [name for name in found[role] if name not in rivals]


def _probability_columns(table: Table, free: list[str]) -> dict[str, str]:
    """Each column that is named for a class, and that class."""
    standard = {name: name[len(_STANDARD_PREFIX) :] for name in free if name.lower().startswith(_STANDARD_PREFIX)}
    if standard and (table.metadata or not all(says_raw(label) for label in standard.values() if words(label))):
        return standard
    by_class = {name: label for name in free if (label := class_in(name))}
    return by_class if len(by_class) > 1 or any(without_class(label).isdigit() for label in by_class.values()) else {}


def only(table: Table, role: str, names: list[str]) -> str:
    if len(names) > 1:
        choices = " or ".join(str(Reading("column", f"{role}={name}")) for name in names[:4])
        raise InputError(f"In {table.name}, {role} could be any of {listing(names)}. Choose with {choices}.")
    return names[0]
