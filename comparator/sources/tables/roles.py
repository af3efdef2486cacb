"""Which column of a table of predictions is which."""

import re
from dataclasses import dataclass, field

from comparator.errors import InputError
from comparator.evidence.guesses import Reading
from comparator.evidence.scale import class_of
from comparator.metrics.names import is_metric, words
from comparator.metrics.rows import Class
from comparator.options import Options
from comparator.sources.fold_names import squash
from comparator.sources.tables.table import Table
from comparator.text import listing

_PLAINLY_TRUTH = {"true", "truth", "target", "targets", "label", "labels", "actual", "actuals", "gt", "observed", "y"}
_PLAINLY_TRUTH |= {"obs", "gold", "ytrue", "groundtruth"}
_TRUTH = _PLAINLY_TRUTH | {"grade", "diagnosis", "class", "rating", "severity", "outcome", "sii"}
_AT_A_PINCH = {"answer", "reference", "expected", "real", "measured", "experimental", "correct"}  # with no other truth
_PREDICTION = {
    "pred",
    "preds",
    "prediction",
    "predictions",
    "predicted",
    "yhat",
    "hat",
    "oof",
    "ypred",
    "forecast",
    "fcst",
}
_CHANCE = {"prob", "proba", "probs", "probas", "probability", "probabilities"}
_LOGITS = {"logit", "logits"}
_RAW = _LOGITS | {"raw", "continuous", "score"}
_GROUPS = {"group", "groups", "patient", "subject", "user", "customer", "participant"}
_IDS = ("name", "filename", "index", "idx", "row", "rowindex", "rowidx", "sampleindex", "sampleidx")
_OF_THE_STUDY = {"fold", "split", "model", "run", "seed", "repeat", "experiment", "dataset", "class", "label"}
# As in pred_time, class_weight, raw_text and yhat_lower.
_NEITHER = {"time", "weight", "weights", "count", "text", "lower", "upper"}
_OF_CLASS = re.compile(r"(?i)(?:(?:oof|pred|y)[\W_]*)?(?:prob(?:a|s|ability)?|p(?![a-z]))[\s_.:]*(.+)")
PREDICTED = ("y_pred", "y_score", "proba")
ROLES = ("y_true", *PREDICTED, "id", "group", "weight")
STANDARD_NAMES = {role: role for role in ROLES} | {"weight": "sample_weight"}
_STANDARD_PREFIX = "proba_"


@dataclass
class Roles:
    named: dict[str, str] = field(default_factory=dict)  # role to column
    guessed: set[str] = field(default_factory=set)  # roles that neither the user nor a standard name gave
    unsure: list[str] = field(default_factory=list)  # predictions whose values tell labels from scores
    others: dict[str, list[str]] = field(default_factory=dict)  # what else a guessed role could be
    could_be_groups: list[str] = field(default_factory=list)
    chances: dict[Class, str] = field(default_factory=dict)  # class to its probability column
    free: list[str] = field(default_factory=list)  # the columns that have no role


def is_prediction_column(name: str) -> bool:
    return bool((_TRUTH | _PREDICTION | _CHANCE | {"id"}).intersection(words(name)))


def plainly_the_truth(name: str) -> bool:
    """Whether no feature would have this name."""
    parts = set(words(name))
    return bool(parts & _PLAINLY_TRUTH) and parts <= _PLAINLY_TRUTH | {
        "ground",
        "test",
        "val",
        "value",
        "values",
        "class",
    }


def says_prediction(name: str) -> bool:
    """Whether it says only that its column holds a prediction, and not whose."""
    parts = set(words(name))
    is_plain = parts <= _PREDICTION | _CHANCE | _RAW | {"y", "class", "label", "value", "test", "val"}
    return (is_plain and bool(parts & (_PREDICTION | _CHANCE | _LOGITS))) or (class_in(name) or "").isdigit()


def class_in(name: str) -> str | None:
    """The class that a column such as `prob_3` may be the probability of."""
    found = _OF_CLASS.fullmatch(name)
    return without_class(found[1]) if found and not _RAW & set(words(name)) and squash(name) not in _CHANCE else None


def holds_predictions(table: Table, options: Options) -> bool:
    if any(table.given(role, options) for role in ("y_true", *PREDICTED)):
        return True
    wanted = {squash(metric.name) for metric in options.metrics}
    others = [name for name in table.columns if not (is_metric(name) or squash(name) in wanted)]
    parts = [part for name in others if not (part := set(words(name))) & _NEITHER]
    predicts = any((_PREDICTION | _CHANCE | _LOGITS) & part or part == {"y", "score"} for part in parts)
    has_truth, has_metrics = any(_TRUTH & part for part in parts), len(others) < len(table.columns)
    return (has_truth or not has_metrics) if predicts else (has_truth and {"score"} in parts and not has_metrics)


def find_roles(table: Table, options: Options) -> Roles:
    roles = Roles({role: name for role in ROLES if (name := table.given(role, options))})
    structural = [
        table.fold_column(options),
        table.model_column(options),
        *(table.find(role, options) for role in ("repeat", "seed")),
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
    found["y_true"] = found["y_true"] or [name for name in free if words(name) and set(words(name)) <= _AT_A_PINCH]
    said = any(table.given(role, options) for role in PREDICTED)
    if "y_true" not in roles.named:
        _check_one_label(table, found["y_true"], [name for role in ("unsure", *PREDICTED) for name in found[role]])
        found["y_true"] = list(filter(plainly_the_truth, found["y_true"])) or found["y_true"]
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


def _check_one_label(table: Table, truths: list[str], predictions: list[str]) -> None:
    """As in target_a and target_b, beside pred_a and pred_b."""

    def label(name: str) -> tuple[str, ...]:
        return tuple(word for word in words(name) if word not in _TRUTH | _PREDICTION | _CHANCE | _RAW)

    predicted = {label(name): name for name in predictions}
    pairs = [(name, predicted[label(name)]) for name in truths if label(name) and label(name) in predicted]
    if len(pairs) > 1:
        truth, prediction = pairs[0]
        role = (
            "y_score"
            if any("." in str(cell).removesuffix(".0") for cell in table.columns[prediction][:100])
            else "y_pred"
        )
        raise InputError(
            f"{table.name} has several labels or targets a row ({listing(name for name, _ in pairs)}), and a verdict "
            f"is on one. Judge each by itself, as with {Reading('column', f'y_true={truth}')} "
            f"{Reading('column', f'{role}={prediction}')}."
        )


def _probability_columns(table: Table, free: list[str]) -> dict[str, str]:
    """Each column that is named for a class, and that class."""
    standard = {name: name[len(_STANDARD_PREFIX) :] for name in free if name.lower().startswith(_STANDARD_PREFIX)}
    if standard and (
        table.metadata or not all(set(words(label)) <= _RAW for label in standard.values() if words(label))
    ):
        return standard
    by_class = {name: hit[1] for name in free if class_in(name) and (hit := _OF_CLASS.fullmatch(name))}
    return by_class if len(by_class) > 1 or any(without_class(label).isdigit() for label in by_class.values()) else {}


def without_class(label: str) -> str:
    """`class_3` is 3."""
    return re.sub(r"(?i)^class[\s_]*(?=.)", "", label)


def only(table: Table, role: str, names: list[str]) -> str:
    if len(names) > 1:
        choices = " or ".join(str(Reading("column", f"{role}={name}")) for name in names[:4])
        raise InputError(f"In {table.name}, {role} could be any of {listing(names)}. Choose with {choices}.")
    return names[0]


def guessed_role(name: str) -> str | None:
    parts = set(words(name))
    if parts & _NEITHER:
        return None
    if parts & (_PREDICTION | _CHANCE):
        if (parts & _RAW and not parts & _PREDICTION) or parts & (_RAW - {"score"}):
            return "y_score"
        return "proba" if parts & _CHANCE else "unsure"
    if parts & _GROUPS and parts <= _GROUPS | {"id"}:
        return "group"
    if parts & {"id", "uid", "uuid"} or squash(name) in _IDS:
        return None if parts & _OF_THE_STUDY else "id"
    if parts & (_RAW - {"score"}):
        return "y_score"
    return "y_true" if parts & _TRUTH else None
