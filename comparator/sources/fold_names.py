"""Read folds, repeats and seeds out of keys, names and cells."""

import re
from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from comparator.evidence.fold_scores import Fold, Label
from comparator.metrics.names import words

_PART = re.compile(
    r"(?:(?<![a-zA-Z])|(?<=[a-z])(?=[A-Z]))(?i:(?:k|cv)?(fold|split|repeat|repetition|rep|seed))"
    r"[\s_\-/.=:#]*([0-9]{1,18})(?![0-9])"
)
_SUFFIXES = ("", "id", "idx", "index", "num", "number", "no", "nr", "name", "label")
_ROLES = {
    role: {name + suffix for name in names.split() for suffix in _SUFFIXES}
    for role, names in {
        "fold": "fold kfold cvfold cvcycle outerfold validationfold ooffold valfold testfold",
        "repeat": "repeat repetition rep cvrepeat splitseed cvseed",
        "seed": "seed trainseed trainingseed modelseed randomseed round",
    }.items()
}


@lru_cache(maxsize=4096, typed=True)
def squash(name: Hashable) -> str:
    """A name without case or separators."""
    return "".join(words(str(name)))


@lru_cache(maxsize=4096)
def role_of(name: str) -> str | None:
    """Whether a column, parameter or tag of this name holds the fold, the repeat or the seed."""
    squashed = squash(name)
    return next((role for role, names in _ROLES.items() if squashed in names), None)


def says_fold(key: str) -> bool:
    """Whether a key of several values says that they are of folds."""
    return bool({"fold", "folds", "kfold", "cv"} & set(words(key))) and "epoch" not in words(key)


@lru_cache(maxsize=4096)
def split_name(name: str) -> tuple[Fold, str]:
    """`seed1/fold_02/val_loss` is fold 2, seed 1, and `val_loss`."""
    parts = {word.lower(): int(number) for word, number in _PART.findall(name)}
    repeat = next((parts[word] for word in ("repeat", "repetition", "rep") if word in parts), None)
    if repeat is None and "fold" in parts:
        repeat = parts.get("split")  # a split that has folds of its own is a repeat
    rest = re.sub(r"[\W_]+", "_", _PART.sub("_", name)).strip("_")
    return Fold(parts.get("fold", parts.get("split")), repeat, parts.get("seed")), rest


def any_fold(path: str) -> str:
    """`oof/fold_2.csv` is `oof/fold_*.csv`."""
    return _PART.sub(lambda found: found[0].removesuffix(found[2]) + "*", path)


def label_of(cell: Any) -> Label | None:
    """3, "03", 3.0 and "Fold 3" are all 3. Other text stays text, and an empty cell is None."""
    if type(cell) is int and abs(cell) < 10**18:
        return cell
    text = str(cell).strip()
    if text.lower() in ("", "nan", "none", "<na>"):
        return None
    if number := re.fullmatch(r"(-?[0-9]{1,18})(\.0*)?", text):
        return int(number[1])
    found = _PART.fullmatch(text)
    return int(found[2]) if found else text
