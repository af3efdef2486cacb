"""The metrics that `track_cv` is asked for: ours, the user's own, and any other that scikit-learn can score."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sklearn.metrics import get_scorer, get_scorer_names

from comparator.errors import InputError
from comparator.evidence.comparable import cannot_give
from comparator.evidence.forms import Forms
from comparator.evidence.scored import as_defined
from comparator.metrics.catalogue import BY_TASK, KAPPA, LOSS, METRICS
from comparator.metrics.metric import Metric
from comparator.metrics.names import built_in, is_metric, metric_named, split_direction
from comparator.metrics.own import OwnMetric
from comparator.text import items, listing

Scorer = Callable[[Any, Any, Any], float]


@dataclass
class Scorers:
    chosen: list[Metric] = field(default_factory=list)  # each named for its key in MLflow
    others: dict[str, Scorer] = field(default_factory=dict)  # scikit-learn's, which need the fitted model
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
        self.chosen.append(metric.called(key))
        self.others |= {key: scorer} if scorer else {}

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


def _loss_named(name: str) -> Metric:
    metric = built_in(name)
    if metric is None or not metric.is_loss or metric.formula is None:
        losses = (metric.name for metric in METRICS.values() if metric.is_loss and metric.formula)
        raise InputError(f"There is no loss '{name}'. Use one of: {listing(losses)}.")
    return metric


def _cannot_score(metric: Metric, forms: Forms) -> InputError:
    if metric.formula and forms.task.kind in metric.tasks:
        name = metric.standard_name or metric.name
        return InputError(f"{name} needs probabilities, and the estimator has no predict_proba. Choose another metric.")
    return cannot_give(forms, metric)
