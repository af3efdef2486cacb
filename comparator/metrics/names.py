"""What a metric's name means, however it is spelt."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from comparator.errors import InputError
from comparator.metrics.catalogue import AT_A_LEVEL, LOSS, METRICS, VAGUE_KAPPAS
from comparator.metrics.forecasts import mase
from comparator.metrics.metric import Metric

_SPELLINGS = {
    spelling: name for name, metric in METRICS.items() for spelling in (name.replace("_", ""), *metric.aliases)
}
VALIDATION = {"val", "valid", "validation", "test", "eval", "dev", "oof", "holdout"}
TRAINING = {"train", "training", "tr", "trn"}
SUMMARIES = {"mean", "avg", "average", "averaged", "overall", "summary"}
_FILLER = VALIDATION | {"cv", "fold", "folds", "kfold", "per", "best", "final", "score", "scores"}
_FILLER |= {"metric", "metrics", "neg", "epoch", "outer"}
_WITH_LEVEL = re.compile(r"(?s)(.{1,200}?)(?:0?\.([0-9]{1,9})|(?<![0-9.])([1-9][0-9])%?)\)?")
_SEASONAL = re.compile(r"mase([1-9][0-9]{0,5})")
_WITH_DIRECTION = re.compile(r"(?is)(.+):(max|min)")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`Val_Loss/Fold2` is val, loss, fold, 2."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


@lru_cache(maxsize=4096)
def _bare(name: str) -> str:
    return "".join(word for word in words(name) if word not in _FILLER) or "".join(words(name)) or name


@lru_cache(maxsize=4096)
def built_in(name: str) -> Metric | None:
    """The catalogue's metric of this name, under its standard name and with no sign."""
    if standard := _SPELLINGS.get(_bare(name)):
        metric = METRICS[standard]
        return None if says_negated(name) and not metric.is_loss else metric  # precision_neg is of a class
    if season := _SEASONAL.fullmatch(_bare(name)):
        standard = f"mase_{season[1]}"
        return replace(METRICS["mase"], name=standard, standard_name=standard, formula=mase(int(season[1])))
    found = _WITH_LEVEL.fullmatch(name)
    family = _SPELLINGS.get(_bare(found[1])) if found else None
    if not found or family not in AT_A_LEVEL or not (level := float(f"0.{found[2] or found[3]}")):
        return None
    standard = f"{family}_{level:g}"
    return replace(METRICS[family], name=standard, standard_name=standard, formula=AT_A_LEVEL[family](level))


@lru_cache(maxsize=4096)
def stem(name: str) -> str:
    """The name without separators or words such as `val`, in its standard spelling if it has one."""
    metric = built_in(name)
    return metric.name if metric else "".join(words(name)) if says_negated(name) else _bare(name)


def is_metric(name: str) -> bool:
    return built_in(name) is not None


def says_negated(name: str) -> bool:
    return "neg" in words(name)


def names_its_rows(name: str) -> bool:
    """Whether it says which rows it is of, as `test_auc` does."""
    return not VALIDATION.isdisjoint(words(name))


def is_vague_kappa(name: str) -> bool:
    return _bare(name) in VAGUE_KAPPAS


def split_direction(text: str) -> tuple[str, bool | None]:
    """`lift:max` is lift, and higher is better."""
    found = _WITH_DIRECTION.fullmatch(text.strip())
    return (found[1], found[2].lower() == "max") if found else (text.strip(), None)


def metric_or_name(text: str) -> Metric:
    name, higher_is_better = split_direction(text)
    return (
        Metric(name, True, undirected=True) if higher_is_better is None and not is_metric(name) else metric_named(text)
    )


def metric_named(text: str) -> Metric:
    name, higher_is_better = split_direction(text)
    metric = built_in(name)
    if metric is None:
        if higher_is_better is None:
            raise InputError(
                f"'{name}' is not a built-in metric, so it is not known whether higher is better. If it was logged, "
                f"write {name}:max or {name}:min. Predictions give: {', '.join(METRICS)}."
            )
        return Metric(name, higher_is_better, direction_stated=True)
    metric = replace(metric, name=name, direction_stated=higher_is_better is not None)
    if metric.standard_name == LOSS.name and higher_is_better and not says_negated(name):
        return Metric(name, True, direction_stated=True)  # it could be anything, so it is taken as logged
    if metric.is_loss and (says_negated(name) or higher_is_better):
        metric = metric.negated()
    if higher_is_better is False and metric.higher_is_better:
        raise InputError(f"A higher {name} is better. Leave out :min, or give another metric its own name.")
    return metric


def measure_alike(first: Metric, second: Metric) -> bool:
    """Whether they are one quantity of the same rows, whatever their spelling and sign."""
    if not (first.standard_name and second.standard_name):
        return first.name.casefold() == second.name.casefold()
    if first.standard_name != second.standard_name:
        return False
    own, other = (VALIDATION.intersection(words(metric.name)) for metric in (first, second))
    return own == other or not (own and other)


def find_among(metric: Metric, others: Sequence[Metric]) -> Metric | None:
    """The one of this name or, failing that, the same one under another spelling."""
    namesakes = [other for other in others if other.name == metric.name]
    alike = [other for other in others if measure_alike(metric, other) and metric.sign == other.sign]
    return next(iter(namesakes or alike), None)
