"""The step that would settle a rule which the evidence leaves undecided."""

from math import ceil, floor, isfinite, log10

from comparator.policy import PolicyRule
from comparator.stats.method import Method
from comparator.stats.spread import Estimate

_MORE = {
    "folds": "Log out-of-fold predictions",
    "rows": "Judge on more rows",
    "seeds": "Train more seeds",
    "data_sets": "Add data sets",
}
_SMALL_SLICES = "Judge on more rows, or skip the small slices by giving that rule min_rows."


def for_a_change(rule: PolicyRule, method: Method) -> str:
    if rule.slice:
        return _SMALL_SLICES
    more = _MORE[method.evidence]
    low, _ = method.harm().estimate(method.options.alpha).gain(method.metric.higher_is_better)
    if not isfinite(low) or low >= 0:
        return f"{more}."
    loss = _rounded_up(-low)
    if rule.require == "not_worse":
        unseen = ", counting errors too rare to have shown in these rows" if method.harm().rare_error else ""
        step = f"{more} or, if you can accept that, raise the margin."
        return f"{rule.metric} could be worse by up to {loss:g}{unseen}. {step}"
    allowing = _allowing(rule.metric, low)
    return f"{more} or, if a model that is worse by at most {loss:g} will do, put this rule in a --policy: {allowing}"


def for_a_loss(method: Method) -> str | None:
    """Where a metric with no rule of its own is worse."""
    low, _ = method.harm().estimate(method.options.alpha).gain(method.metric.higher_is_better)
    if not (isfinite(low) and low < 0):
        return None
    name = method.metric.name
    return f"If you can accept that {name}, put this rule in a --policy: {_allowing(name, low)}"


def _allowing(metric: str, low: float) -> str:
    return f"{{metric: {metric}, require: not_worse, margin: {_rounded_up(-low):g}}}"


def for_a_level(rule: PolicyRule, own: Estimate) -> str:
    if rule.slice:
        return _SMALL_SLICES
    end = own.high if rule.at_least is None else own.low
    if end is None:
        return f"The candidate's {rule.metric} has no interval. Give it more folds or rows, with a score on each."
    return f"The candidate's {rule.metric} could be {end:.4g}. Judge on more rows or folds, or move that bound."


def _rounded_up(size: float) -> float:
    """To two digits, and strictly above it."""
    unit = 10.0 ** (floor(log10(size)) - 1)
    return float(f"{ceil(size / unit + 1e-6) * unit:.2g}")
