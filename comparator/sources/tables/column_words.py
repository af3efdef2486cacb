"""What a column's name suggests that it holds: the one table of words for each role in a table of predictions."""

import re
from functools import lru_cache

from comparator.metrics.names import words
from comparator.sources.fold_names import squash

PREDICTED = ("y_pred", "y_score", "proba")
ROLES = ("y_true", *PREDICTED, "id", "group", "weight")
_PLAINLY_TRUTH = {"true", "truth", "target", "targets", "label", "labels", "actual", "actuals", "gt", "observed", "y"}
_PLAINLY_TRUTH |= {"obs", "gold", "ytrue", "groundtruth"}
_TRUTH = _PLAINLY_TRUTH | {"grade", "diagnosis", "class", "rating", "severity", "outcome", "sii"}
_AT_A_PINCH = {"answer", "reference", "expected", "correct"}  # with no other truth
_MEASURED = {"real", "measured", "experimental", "observation", "observations"}  # likewise, as in real_price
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
_OF_THE_STUDY = {"fold", "split", "model", "run", "seed", "repeat", "experiment", "dataset"}
# As in pred_time, class_weight, raw_text and yhat_lower.
_NEITHER = {"time", "weight", "weights", "count", "text", "lower", "upper"}
_NEITHER |= {"error", "err", "residual", "diff", "std", "variance", "uncertainty", "correct", "len", "length"}
_OF_CLASS = re.compile(r"(?i)(?:(?:oof|pred|y)[\W_]*)?(?:prob(?:a|s|ability)?|p(?![a-z]))[\s_.:]*(.+)")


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


@lru_cache(maxsize=4096)
def says_prediction(name: str) -> bool:
    """Whether it says only that its column holds a prediction, and not whose."""
    parts = set(words(name))
    is_plain = parts <= _PREDICTION | _CHANCE | _RAW | {"y", "class", "label", "value", "test", "val"}
    return (is_plain and bool(parts & (_PREDICTION | _CHANCE | _LOGITS))) or without_class(
        class_in(name) or ""
    ).isdigit()


def class_in(name: str) -> str | None:
    """The class that a column such as `prob_3` may be the probability of."""
    found = _OF_CLASS.fullmatch(name)
    return found[1] if found and not _RAW & set(words(name)) and squash(name) not in _CHANCE else None


def without_class(label: str) -> str:
    """`class_3` is 3."""
    return re.sub(r"(?i)^class[\s_]*(?=.)", "", label)


def subject_of(name: str) -> tuple[str, ...]:
    """The words that do not say its role: `stage`, of `true_stage`."""
    return tuple(word for word in words(name) if word not in _TRUTH | _PREDICTION | _CHANCE | _RAW)


def could_be_truth(name: str) -> bool:
    """Where no other column is named like it."""
    parts = set(words(name))
    return bool(parts) and (parts <= _AT_A_PINCH or (bool(parts & _MEASURED) and parts.isdisjoint(_NEITHER)))


def is_named_as_truth(name: str) -> bool:
    return not _TRUTH.isdisjoint(words(name)) and _NEITHER.isdisjoint(words(name))


def is_named_as_prediction(name: str) -> bool:
    parts = set(words(name))
    return parts.isdisjoint(_NEITHER) and (bool((_PREDICTION | _CHANCE | _LOGITS) & parts) or parts == {"y", "score"})


def says_raw(name: str) -> bool:
    return set(words(name)) <= _RAW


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
    if (parts & {"id", "uid", "uuid"} and parts.isdisjoint({"class", "label"})) or squash(name) in _IDS:
        return None if parts & _OF_THE_STUDY else "id"
    if parts & (_RAW - {"score"}):
        return "y_score"
    return "y_true" if parts & _TRUTH else None
