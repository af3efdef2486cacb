"""The metrics that `track_cv` is asked for: ours, the user's own, and any other that scikit-learn can score."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from sklearn.metrics import get_scorer, get_scorer_names

from comparator.errors import InputError
from comparator.evidence.forms import Forms
from comparator.evidence.missing_metric import cannot_give
from comparator.evidence.scored import as_defined
from comparator.evidence.task import Task
from comparator.metrics.catalogue import BY_TASK, KAPPA, LOSS, METRICS
from comparator.metrics.metric import Metric
from comparator.metrics.names import built_in, is_metric, metric_named, says_negated, split_direction
from comparator.metrics.own import OwnMetric, parameters_of
from comparator.secrecy import loggable_value
from comparator.text import items, listing

Scorer = Callable[[Any, Any, Any], Any]
_KEYWORD = re.compile(r"(\w+)=((?:'[^']*'|\{[^}]*\}|[^,)])*)")
_OF_CLASS_1 = re.compile(r"average=.?binary|likelihood_ratio")


@dataclass
class Scorers:
    chosen: list[Metric] = field(default_factory=list)  # each named for its key in MLflow
    others: dict[str, Scorer] = field(default_factory=dict)  # scikit-learn's, which need the fitted model
    definitions: dict[str, str] = field(default_factory=dict)  # of those others
    # Negated losses under plain names. The caller gets them as `cross_validate` gives them, but they are logged plain.
    negated: set[str] = field(default_factory=set)
    loss: Metric | None = None

    @staticmethod
    def of(metrics: Any, loss: str | None) -> "Scorers":
        scorers = Scorers(loss=None if loss is None else _loss_named(str(loss)))
        if isinstance(metrics, Mapping):
            named = list(metrics.items())
        else:
            listed = sorted(metrics) if isinstance(metrics, set) else items(() if metrics is None else metrics)
            named = [(None, metric) for metric in listed]
        for key, metric in named:
            scorers._add(key, metric)
        return scorers

    def _add(self, key: str | None, given: Any) -> None:
        scorer = None
        if isinstance(given, OwnMetric):
            metric = given.as_metric()
        elif isinstance(given, str) and not is_metric(given) and given in get_scorer_names():
            metric, scorer = Metric(given, True), get_scorer(given)
        elif isinstance(given, str) and is_metric(split_direction(given)[0]):
            metric = metric_named(given)
        elif callable(given) and parameters_of(given)[:1] == ["y_true"]:
            raise InputError("A metric's function is no scorer. Wrap it in comparator.OwnMetric, or in make_scorer.")
        elif callable(given):
            metric, scorer = Metric("score", True), given
        else:
            raise InputError(
                f"There is no metric {given!r}. Give one of scikit-learn's scorers, a comparator.OwnMetric, "
                f"or one of: {listing(METRICS, 50)}."
            )
        key = re.sub(r"[^\w/. -]|^\W", "_", str(key or metric.name))[:200]
        if key == "fold" or key in (other.name for other in self.chosen):
            raise InputError(f"The name {key} is taken. Give each metric its own, as metrics={{'name': ...}}.")
        if scorer:
            self.others[key], self.definitions[key] = scorer, _definition(scorer)
        if not says_negated(key) and (metric.sign < 0 or "greater_is_better=False" in self.definitions.get(key, "")):
            self.negated.add(key)
            metric = metric.negated() if metric.sign < 0 else Metric(key, False)
        self.chosen.append(metric.called(key))

    def check(self, task: Task, weighted: bool) -> None:
        for key, definition in self.definitions.items():
            if weighted:
                raise InputError(f"{key} cannot be weighted. Wrap its function in comparator.OwnMetric.")
            if task.positive not in (None, 1) and _OF_CLASS_1.search(definition) and "pos_label" not in definition:
                raise InputError(
                    f"{key} speaks of the class 1, and the positive class is {task.positive}. "
                    "Wrap its function in comparator.OwnMetric, or give make_scorer a pos_label."
                )

    def by_fold(self, folds: Sequence[Mapping[str, Any]]) -> dict[str, list[float]]:
        """What the other scorers gave. One that gives a dict stands for each of its keys."""
        scores = {}
        for key in list(self.others):
            if not isinstance(folds[0][key], Mapping):
                scores[key] = [float(fold[key]) * (-1 if key in self.negated else 1) for fold in folds]
                continue
            inner = {name: [float(fold[key][name]) for fold in folds] for name in folds[0][key]}
            place = [metric.name for metric in self.chosen].index(key)
            self.chosen[place : place + 1] = [Metric(name, True) for name in inner]
            self.others |= dict.fromkeys(inner, self.others[key])
            scores |= inner
        return scores

    @property
    def judge_outputs_as_numbers(self) -> bool:
        return any(metric.standard_name and metric.needs == "score" for metric in self.chosen)

    @property
    def named(self) -> tuple[Metric, ...]:
        """All that the user asked for, and that so says something of the task."""
        asks_for_loss = self.loss and LOSS.name not in (metric.name for metric in self.chosen)
        return (*self.chosen, self.loss.called(LOSS.name)) if self.loss and asks_for_loss else tuple(self.chosen)

    def loss_of(self, forms: Forms) -> str | None:
        if self.loss:
            return self.loss.name
        wanted = forms.task.kind in KAPPA.tasks or any(metric.standard_name == LOSS.name for metric in self.chosen)
        return ("log_loss" if forms.task.kind == "classes" else "mse") if wanted else None

    def from_predictions(self, forms: Forms) -> list[Metric]:
        """Those asked for, or else the task's. Ordinal and binary runs always have kappa and loss."""
        kind = forms.task.kind
        usual = () if self.chosen else BY_TASK[kind]
        always = (KAPPA, LOSS) if kind in KAPPA.tasks else ()
        metrics: dict[str, Metric] = {}
        for metric in (*self.chosen, *usual, *always, *self.named):
            metrics.setdefault(metric.name, as_defined(metric, self.loss_of(forms)).for_task(kind))
        computed = [metric for name, metric in metrics.items() if name not in self.others]
        for metric in computed:
            if not forms.gives(metric) and metric.name in (asked.name for asked in self.named):
                raise _cannot_score(metric, forms)
        return [metric for metric in computed if forms.gives(metric)]


def _definition(scorer: Scorer) -> str:
    """What tells two runs' scorers apart. It is logged, so it holds no secret."""
    text = str(getattr(scorer, "__name__", scorer))
    text = _KEYWORD.sub(lambda found: f"{found[1]}={loggable_value(found[1], found[2])}", text)
    code = getattr(getattr(scorer, "_score_func", scorer), "__code__", None)
    if code and code.co_name == "<lambda>":  # it has no name, so the names and numbers that it uses stand for it
        used = code.co_names, [each for each in code.co_consts if isinstance(each, int | float | str)]
        text = text.replace("<lambda>", f"<lambda {sha256(repr(used).encode()).hexdigest()[:8]}>")
    return text[:200]


def _loss_named(name: str) -> Metric:
    metric = built_in(name)
    if metric is None or not metric.is_loss or metric.formula is None:
        losses = (metric.name for metric in METRICS.values() if metric.is_loss and metric.formula)
        raise InputError(f"There is no loss '{name}'. Use one of: {listing(losses)}.")
    return metric


def _cannot_score(metric: Metric, forms: Forms) -> InputError:
    if metric.of_series and forms.read.time is None:
        return InputError(f"{metric.name} needs each row's time. Give time=, or splits that go forward.")
    if metric.formula and forms.task.kind in metric.tasks:
        name = metric.standard_name or metric.name
        return InputError(f"{name} needs probabilities, and the estimator has no predict_proba. Choose another metric.")
    return cannot_give(forms, metric)
