"""Columns whose names hold a model and what is said of it, as `ridge_rmse` and `pred_xgb` do."""

import re
from collections.abc import Callable, Iterable

from comparator.metrics.names import SUMMARIES, words
from comparator.sources.fold_names import squash

IsKind = Callable[[str], bool]  # whether a name says only what its column holds, and not whose it is
Columns = dict[str, str]  # one model's: what each holds, which may be unsaid, and its name

_SEPARATOR = re.compile(r"[\s_\-~./:|()\[\]]+")
_DERIVED = SUMMARIES | {"std", "sd", "diff", "difference", "delta", "improvement", "residual", "residuals", "winner"}
_DERIVED |= {"gap", "gain", "reduction"}


def by_model(names: Iterable[str], is_kind: IsKind) -> dict[str, Columns]:
    """A column that names no model is under the empty name."""
    models: dict[str, Columns] = {}
    for name in names:
        model, kind = _split(name, is_kind)
        models.setdefault(model, {}).setdefault(kind, name)
    return models


def is_derived(model: str) -> bool:
    """As a mean over models, or the difference of two, is."""
    parts = set(words(model))
    return bool(parts & (_DERIVED - SUMMARIES - {"gain"})) or parts <= _DERIVED  # info_gain may name a model


def columns_of(pick: str, names: Iterable[str], is_kind: IsKind) -> Columns:
    """An exact name wins: `rf` has no share in the columns of `rf_tuned`."""
    listed = list(names)
    models = by_model(listed, is_kind)
    for same in (str, squash):
        whole = [name for name in listed if same(name) == same(pick)]
        exact = [own for model, own in models.items() if model and same(model) == same(pick)]
        if len(exact) == 1 or len(whole) == 1:
            return exact[0] if len(exact) == 1 else {_split(whole[0], is_kind)[1]: whole[0]}
    wanted = words(pick)
    return {_without(wanted, name): name for name in listed if wanted and set(wanted) <= set(words(name))}


def _split(name: str, is_kind: IsKind) -> tuple[str, str]:
    """The model and the kind, of which the longest is taken."""
    if is_kind(name):
        return "", name
    cuts = list(_SEPARATOR.finditer(name[:200]))
    readings = [(name[: cut.start()], name[cut.end() :].rstrip(")]")) for cut in cuts]
    readings += [(name[cut.end() :].rstrip(")]"), name[: cut.start()]) for cut in cuts]
    fitting = [(model, kind) for model, kind in readings if model and kind and is_kind(kind)]
    return max(fitting, key=lambda reading: len(reading[1]), default=(name, ""))


def _without(wanted: Iterable[str], name: str) -> str:
    rest = list(words(name))
    for word in dict.fromkeys(wanted):
        rest.remove(word)
    return "_".join(rest)
