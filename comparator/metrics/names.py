"""What a metric's name means, however it is spelt."""

import re
from dataclasses import dataclass
from functools import lru_cache

from comparator.errors import InputError
from comparator.metrics.own import OwnMetric

_HIGHER = {
    "kappa": "qwk qwkappa wkappa quadratickappa kappaquadratic quadkappa weightedkappa cohenkappa "
    "cohenskappa quadraticweightedkappa quadraticcohenkappa cohenkappaquadratic qwkkappa",
    "kappa_linear": "linearkappa lwk linearweightedkappa",
    "kappa_unweighted": "unweightedkappa",
    "accuracy": "acc",
    "balanced_accuracy": "balancedacc bacc",
    "macro_f1": "f1macro",
    "mcc": "matthewscorrcoef",
    "auc": "rocauc auroc aucroc",
    "r2": "r² rsquared",
}
_LOWER = {
    "loss": "",
    "log_loss": "crossentropy crossentropyloss celoss nll mlogloss multilogloss binarylogloss",
    "brier": "brierloss",
    "mse": "meansquarederror mseloss",
    "rmse": "rootmeansquarederror",
    "mae": "meanabsoluteerror maeloss",
}
_SPELLINGS = {
    spelling: name
    for name, others in (_HIGHER | _LOWER).items()
    for spelling in (name.replace("_", ""), *others.split())
}
VALIDATION = {"val", "valid", "validation", "test", "eval", "dev", "oof", "holdout"}
TRAINING = {"train", "training", "tr", "trn"}
SUMMARIES = {"mean", "avg", "average", "averaged", "overall", "summary"}
_FILLER = VALIDATION | {"cv", "fold", "folds", "kfold", "per", "best", "final", "score", "scores"}
_FILLER |= {"metric", "metrics", "neg", "epoch"}


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`Val_Loss/Fold2` is val, loss, fold, 2."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


@lru_cache(maxsize=4096)
def stem(name: str) -> str:
    """The name without separators or words such as `val`, in its standard spelling if it has one."""
    bare = "".join(word for word in words(name) if word not in _FILLER) or "".join(words(name)) or name
    return _SPELLINGS.get(bare, bare)


def is_metric(name: str) -> bool:
    return stem(name) in _HIGHER or stem(name) in _LOWER


@dataclass(frozen=True)
class Wanted:
    """A metric to compare."""

    name: str
    higher_is_better: bool
    required: bool = True  # the defaults are compared only if they are there
    own: OwnMetric | None = None

    @staticmethod
    def parse(text: str | OwnMetric) -> "Wanted":
        if isinstance(text, OwnMetric):
            return Wanted(text.name, text.higher_is_better, own=text)
        if not isinstance(text, str):
            raise InputError("A metric is a name, or comparator.OwnMetric(name, function, higher_is_better).")
        name = Wanted.name_of(text)
        if name != text.strip():
            return Wanted(name, text.strip().lower().endswith("max"))
        if not is_metric(name):
            raise InputError(
                f"It is not known whether a higher '{name}' is better. Use --metric {name}:max or {name}:min."
            )
        return Wanted(name, stem(name) in _HIGHER or "neg" in words(name))

    @staticmethod
    def name_of(text: str) -> str:
        return re.sub(r"(?is)(?<=.):(max|min)\Z", "", text.strip())

    def __str__(self) -> str:
        return f"{self.name}:{'max' if self.higher_is_better else 'min'}"


DEFAULT_METRICS = (Wanted("kappa", True, required=False), Wanted("loss", False, required=False))
