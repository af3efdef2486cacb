"""The options that Python, the command line and policies share. Each is a field here, with how it is read."""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from math import isfinite
from typing import Any, Literal, get_args

from comparator.errors import InputError
from comparator.evidence.design import Design
from comparator.evidence.findings import CODES
from comparator.evidence.guesses import Reading
from comparator.evidence.scale import class_of
from comparator.metrics.metric import Metric
from comparator.metrics.names import is_metric, metric_named, metric_or_name, split_direction
from comparator.metrics.own import OwnMetric
from comparator.metrics.rows import Class, TaskKind
from comparator.policy import EnvManager, Policy, PolicyRule
from comparator.text import items, listing

Rule = Literal["calibrated", "classic"]
Role = Literal["baseline", "candidate"]
Progress = Callable[[range, str], Iterable[int]]
ROLES: tuple[Role, Role] = ("baseline", "candidate")
MAX_RESAMPLES = 1_000_000


def _metrics(given: Any) -> tuple[Metric, ...]:
    return tuple(map(_metric, items(given)))


def _metric(given: Any) -> Metric:
    if isinstance(given, OwnMetric):
        return given.as_metric()
    if not isinstance(given, str):
        raise InputError("A metric is a name, or comparator.OwnMetric(name, function, higher_is_better).")
    return metric_or_name(given)


def _word(given: Any) -> str:
    return str(given.strip().lower())


def _switch(given: Any) -> bool:
    if given not in (True, False):  # the text "false" would be true
        raise TypeError
    return bool(given)


def _number(given: Any) -> float:
    return float(given + 0.0)  # unlike float() alone, it refuses text


def _columns(given: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    return {role: (held,) if isinstance(held, str) else tuple(held) for role, held in given.items() if held}


def _where(given: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    listed = {name: held if isinstance(held, list | tuple | set) else [held] for name, held in given.items()}
    if empty := [name for name, held in listed.items() if not held]:
        raise InputError(f"where gives no value for {empty[0]}. Give those of the rows to keep.")
    if unequal := [name for name in listed if name.strip().endswith(("!", "<", ">", "~", "^"))]:
        raise InputError(f"where cannot test {unequal[0]}=, only =. Give it once for each value to keep.")
    return {name.strip(): tuple(str(value).strip() for value in held) for name, held in listed.items()}


def _for_side(given: Mapping[str, tuple[str, ...]], role: Role) -> dict[str, tuple[str, ...]]:
    shared = {name: held for name, held in given.items() if name.partition(".")[0] not in ROLES or name in ROLES}
    return shared | {name.partition(".")[2]: held for name, held in given.items() if name.startswith(f"{role}.")}


def _thresholds(given: Any) -> dict[str, tuple[float, ...]]:
    by_side = given if isinstance(given, Mapping) else {"both": given}
    try:
        if by_side.keys() <= {*ROLES, "both"}:
            return {side: tuple(map(float, items(cuts))) for side, cuts in by_side.items()}
    except (TypeError, ValueError):
        pass
    raise InputError("The thresholds cannot be read. Give them as 0.5,1.5 or, for one side, as baseline=0.5,1.5.")


def _bounds(given: Mapping[str, Any]) -> dict[str, float]:
    return {name: _number(bound) for name, bound in given.items()}


def _option(default: Any, read: Callable[[Any], Any], flag: str | None = None) -> Any:
    """`flag` is given where it is not the field's own name."""
    return field(default_factory=lambda: default, metadata={"read": read, "flag": flag})


@dataclass(frozen=True)
class Options:
    metrics: tuple[Metric, ...] = _option((), _metrics, "metric")  # empty where the evidence is to say
    task: TaskKind | None = _option(None, _word)
    positive: Class | None = _option(None, class_of)
    labels: tuple[Class, ...] = _option((), lambda given: tuple(map(class_of, items(given))))
    thresholds: Mapping[str, tuple[float, ...]] = _option({}, _thresholds)
    # A metric or role, and the keys or columns that hold it. Each side uses the first that it has.
    columns: Mapping[str, tuple[str, ...]] = _option({}, _columns, "column")
    where: Mapping[str, tuple[str, ...]] = _option({}, _where)  # a column, and the values of it to keep
    across: str | None = _option(None, lambda given: str(given.strip()) or None)
    steps_are_folds: bool = _option(False, _switch)
    design: Design | None = _option(None, lambda given: Design.parse(str(given)))
    slices: tuple[str, ...] = _option((), lambda given: tuple(items(given)), "slice")
    search_slices: bool = _option(False, _switch)
    margin: float = _option(0.0, _number)
    confidence: float = _option(0.95, _number)
    rule: Rule = _option("calibrated", str)
    seed: int = _option(0, operator.index)
    resamples: int = _option(9999, operator.index)
    at_least: Mapping[str, float] = _option({}, _bounds)
    at_most: Mapping[str, float] = _option({}, _bounds)
    unscored: Mapping[str, float] = _option({}, _bounds)
    accept: tuple[str, ...] = _option((), lambda given: tuple(map(_word, items(given))))
    data: str | None = _option(None, str)
    target: str | None = _option(None, str)
    env_manager: EnvManager = _option("local", _word)
    timeout: float = _option(900.0, _number)

    policy: Policy = field(default_factory=Policy)
    functions: Mapping[str, OwnMetric] = field(default_factory=dict)  # those that rules name, by their text
    within_a_data_set: bool = False  # the source is one of those that --across names
    for_a_ranking: bool = False  # which needs only one metric of each run
    progress: Progress = lambda steps, _description: steps

    @staticmethod
    def of(given: Mapping[str, Any], **others: Any) -> "Options":
        """From options as users write them. None is the default."""
        if unknown := given.keys() - _READERS.keys():
            known = listing([*_READERS, "policy", "tracking_uri"], 40)
            raise InputError(f"There is no option '{min(unknown)}'. Use: {known}.")
        read: dict[str, Any] = {}
        for name, value in given.items():
            try:
                read |= {} if value is None else {name: _READERS[name](value)}
            except (TypeError, AttributeError):
                raise InputError(f"The option {name} has the wrong type. See docs/reference.md for each.") from None
        options = Options(**read, **others)
        if options.across and (options.all_slices or options.search_slices):
            raise InputError("Data sets cannot be sliced. Judge one slice with --where, or leave out --across.")
        return options

    def __post_init__(self) -> None:
        if len({metric.name for metric in self.metrics}) < len(self.metrics):
            raise InputError("A metric is named twice. Give each --metric once.")
        if not all(map(isfinite, self.unscored.values())):
            raise InputError("--unscored has a value that is not a number. Give a finite one, as correct=0.")
        if self.task not in (None, *get_args(TaskKind)):
            raise InputError(f"There is no task '{self.task}'. Use one of: {listing(get_args(TaskKind))}.")
        if not (isfinite(self.margin) and self.margin >= 0):
            raise InputError(f"The margin is {self.margin}. Give a --margin of zero or more.")
        if not 0.5 <= self.confidence < 1:
            raise InputError(f"The confidence is {self.confidence}. Give one from 0.5 to below 1, as 0.95.")
        if self.rule not in get_args(Rule):
            raise InputError(f"There is no rule '{self.rule}'. Use calibrated or classic.")
        if self.seed < 0:
            raise InputError(f"The seed is {self.seed}. Give a whole number, zero or more.")
        if not 99 <= self.resamples <= MAX_RESAMPLES:
            raise InputError(f"--resamples is {self.resamples}. Give from 99 to {MAX_RESAMPLES:,}.")
        if unknown := set(self.accept) - CODES.keys():
            blocking = listing((code for code, each in CODES.items() if each.undermines != "never"), 30)
            raise InputError(f"There is no finding '{min(unknown)}' to accept. Use: {blocking}.")
        if self.env_manager not in get_args(EnvManager):
            raise InputError(f"There is no manager '{self.env_manager}'. Use one of: {listing(get_args(EnvManager))}.")
        if not 0 < self.timeout < 1e6:
            raise InputError(f"The timeout is {self.timeout:g}. Give it in seconds, above 0 and below a million.")
        if (self.data is None) != (self.target is None):
            raise InputError("--data and --target go together. Give the holdout file and its truth column.")

    @property
    def alpha(self) -> float:
        return round(1 - self.confidence, 15)  # so that 0.9 gives 0.1, and not a hair less

    @cached_property
    def rules(self) -> tuple[tuple[PolicyRule, Metric], ...]:
        """The policy's rules and the floors and ceilings, each with the metric that it speaks of."""
        rules = [
            *self.policy.rules,
            *(PolicyRule(name, at_least=bound) for name, bound in self.at_least.items()),
            *(PolicyRule(name, at_most=bound) for name, bound in self.at_most.items()),
        ]
        return tuple((rule, self._metric_of(rule, rules)) for rule in rules)

    def _metric_of(self, rule: PolicyRule, rules: list[PolicyRule]) -> Metric:
        if rule.metric in self.functions:
            return self.functions[rule.metric].as_metric()
        name, stated = split_direction(rule.metric)
        alike = [other.metric for other in rules if split_direction(other.metric)[0] == name]
        directed = [metric_named(text) for text in alike if split_direction(text)[1] is not None]
        functions = [own.as_metric() for own in self.functions.values()]
        named = (each for each in self.metrics if not each.undirected)
        known = next((each for each in (*named, *functions, *directed) if each.name == name), None)
        if known and stated not in (None, known.higher_is_better):
            raise InputError(f"A rule says {rule.metric}, but the metric is {known}. Give both one direction.")
        if known is None and rule.require is None and not is_metric(name):
            return Metric(name, higher_is_better=rule.at_least is not None)
        return known or metric_or_name(name)

    @cached_property
    def ruled(self) -> tuple[Metric, ...]:
        """The metrics that rules speak of."""
        return tuple({metric.name: metric for _, metric in reversed(self.rules)}.values())[::-1]

    @cached_property
    def bounded(self) -> tuple[Metric, ...]:
        """Those that have a floor or ceiling, for which one logged number will do."""
        return tuple(metric for rule, metric in self.rules if rule.require is None)

    @cached_property
    def all_slices(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.slices, *(rule.slice for rule in self.policy.rules if rule.slice)]))

    @cached_property
    def implied_metrics(self) -> tuple[Metric, ...]:
        """Unless metrics are listed, to name a built-in metric's key or column says that it is to be compared."""
        if self.metrics:
            return ()
        roles = (role for side in ROLES for role in _for_side(self.columns, side))
        return tuple(metric_named(role) for role in dict.fromkeys(roles) if is_metric(role))

    @property
    def choosing(self) -> list[str]:
        """The columns that choose or divide the rows, and so have no other role."""
        return [*self.where, *filter(None, [self.across])]

    def turned_off(self, role: str) -> bool:
        return role in self.columns and [name.lower() for name in self.columns[role]] == ["none"]

    def for_side(self, role: Role) -> "Options":
        """Leaves what was given for this side, or for both."""
        if not (self.thresholds or self.columns or self.where):
            return self
        cuts = self.thresholds.get(role, self.thresholds.get("both"))
        columns, where = _for_side(self.columns, role), _for_side(self.where, role)
        return replace(self, thresholds={} if cuts is None else {"both": cuts}, columns=columns, where=where)

    def read_as(self, reading: Reading) -> "Options":
        """These options, had that flag been given too."""
        if reading.flag == "column":
            role, _, name = reading.value.partition("=")
            return replace(self, columns={**self.columns, role: (name,)})
        if reading.flag == "metric":
            named = {metric.name: metric for metric in (*self.metrics, *self.ruled)}
            return replace(self, metrics=tuple(named.get(text) or _metric(text) for text in items(reading.value)))
        return replace(self, **{reading.flag: _READERS[reading.flag](reading.value)})


_READERS: dict[str, Callable[[Any], Any]] = {
    each.name: each.metadata["read"] for each in fields(Options) if each.metadata
}
FLAGS = {each.name: each.metadata["flag"] or each.name.replace("_", "-") for each in fields(Options) if each.metadata}
