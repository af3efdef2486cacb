"""What a run's parameters say about its design and its splits."""

import re
from collections.abc import Mapping
from dataclasses import replace

from comparator.errors import InputError
from comparator.evidence.design import Claim, Design
from comparator.evidence.fold_scores import Label
from comparator.evidence.side import Evidence
from comparator.metrics.names import words
from comparator.sources.fold_names import label_of, squash

_NAMES = {
    "folds": r"(cv)?(n|num|k|numberof)?(splits|folds|folds?count)|(n|num)fold|cv|kfold|cvk",
    "repeats": r"(cv)?(n|num)?(repeats|repetitions)",
    "split seed": r"(data)?(cv|splits?|splitter|k?folds?|shuffle)(seed|random(state|seed))|seed(cv|splits?|folds?)",
    "seed": r"seed|randomseed|randomstate",
    "test size": r"(cv)?(testsize|testfraction)",
    "splitter": r"cv|splitter|cv(type|strategy|scheme|method|splitter)",
    "epochs": r".*epochs?",
    "iterations": r"(n|num|max)(boost)?(iters?|iterations|rounds?|steps|estimators)",
}
_UNSEEDED = "none, so drawn afresh"


def lookup(parameters: Mapping[str, str], meaning: str) -> list[str]:
    """The values of parameters with this meaning, also under a prefix such as `config.`."""
    pattern = re.compile(_NAMES[meaning])
    return [
        value
        for key, value in parameters.items()
        if pattern.fullmatch(squash(key)) or pattern.fullmatch(squash(re.split(r"[./]", key)[-1]))
    ]


def is_split_seed(name: str) -> bool:
    return bool(lookup({name: ""}, "split seed"))


def repeat_label(name: str, label: Label | None) -> Label | None:
    """Repeats may count from 0 or 1, but split seeds must match exactly, as text does."""
    return f"of seed {label}" if label is not None and is_split_seed(name) else label


def _count(parameters: Mapping[str, str], meaning: str) -> int | None:
    counts = {label for value in lookup(parameters, meaning) if isinstance(label := label_of(value), int)}
    return counts.pop() if len(counts) == 1 and min(counts) > 0 else None


def _with_splitter(parameters: Mapping[str, str]) -> tuple[dict[str, str], str]:
    """Add the arguments in a splitter's text, such as `KFold(n_splits=5, shuffle=True)`."""
    text = next((value for value in lookup(parameters, "splitter") if label_of(value) == value), "")
    arguments = {f"cv_{name}": value for name, value in re.findall(r"(\w+)=([^,()\s]+)", text[:500])}
    return {**parameters, **arguments}, text


def score_count(parameters: Mapping[str, str]) -> int | None:
    parameters, _ = _with_splitter(parameters)
    folds = _count(parameters, "folds")
    return folds and folds * (_count(parameters, "repeats") or 1)


def with_parameters(evidence: Evidence, stated: Design | None) -> Evidence:
    parameters, splitter = _with_splitter(evidence.parameters)
    folds, repeats = _count(parameters, "folds"), _count(parameters, "repeats")
    shuffled = "shufflesplit" in squash(splitter) or "montecarlo" in squash(splitter)
    known = stated or next((each.scores.design for each in evidence.logged if each.scores.design), None)
    design = None
    if folds and folds > 1 and evidence.design is None:
        if "timeseries" in squash(splitter):
            design = Design("time", folds)
        elif shuffled:
            design = _shuffle_design(evidence.name, parameters, folds, stated)
        elif known and not repeats:  # a fold count alone does not rule out repeats
            overruled = known.kind == "independent" or (stated and stated.folds)
            design = None if overruled else replace(known, folds=folds)
        else:
            design = Design.grid(repeats or 1, folds)

    split = {"fold count": str(folds)} if folds else {}
    if seeds := lookup(parameters, "split seed"):
        drawn = shuffled or "repeated" in words(splitter) or parameters.get("cv_shuffle") == "True"
        fresh = drawn and seeds[0] == "None" and not stated
        owner = evidence.side.run_id or evidence.name
        split["split seed"] = f"{_UNSEEDED} in {owner}" if fresh else str(label_of(seeds[0]))
    if "(" in splitter:
        split["splitter"] = splitter.partition("(")[0]
    claim = Claim(design, "parameters") if design else evidence.design
    return replace(evidence, design=claim, split_parameters=split, seed=next(iter(lookup(parameters, "seed")), None))


def _shuffle_design(name: str, parameters: Mapping[str, str], folds: int, stated: Design | None) -> Design:
    for size in lookup(parameters, "test size"):
        if re.fullmatch(r"0?\.[0-9]*[1-9][0-9]*", size):
            return Design("shuffle", folds, test_fraction=float(size))
    if stated and stated.kind == "shuffle":
        return replace(stated, folds=folds)
    raise InputError(f"{name} used shuffled splits of an unknown size. State --design shuffle:FRACTION.")
