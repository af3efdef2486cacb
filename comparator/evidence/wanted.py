"""Which metrics to compare: those that were named, or else those that the evidence suggests."""

from collections.abc import Sequence
from dataclasses import dataclass

from comparator.evidence.side import Evidence
from comparator.metrics.catalogue import BY_TASK, KAPPA, LOSS
from comparator.metrics.metric import Metric
from comparator.metrics.names import built_in, find_among, measure_alike, metric_named, stem
from comparator.metrics.rows import TaskKind
from comparator.options import Options

USUAL = (KAPPA, LOSS)
_LIKELIEST = ["auc", "accuracy", "balanced_accuracy", "macro_f1", "f1", "weighted_f1", "mcc", "average_precision"]
_LIKELIEST += ["kappa_unweighted", "rmse", "mse", "mae", "r2", "mase", "wape", "mape"]


@dataclass(frozen=True)
class Wanted:
    metric: Metric
    required: bool  # a default is compared only if it is there
    ruled: bool = False  # a rule speaks of it, so no other will do


def wanted_metrics(sides: Sequence[Evidence], task: TaskKind | None, options: Options) -> list[Wanted]:
    """The deciding metric first. Those that only rules speak of come last."""
    chosen = shared_choice(sides)
    metrics = list(options.metrics or chosen or _defaults(sides, task))
    metrics += [each for each in options.implied_metrics if not find_among(each, metrics)]
    required = {metric.name for metric in options.metrics or chosen[:1]}
    in_rules = set()
    for ruled in options.ruled:
        listed = find_among(ruled, metrics)
        metrics += [] if listed else [ruled]
        in_rules.add((listed or ruled).name)
    directed = {metric.name: metric for metric in options.ruled if metric.direction_stated}
    # Only per-example scores can do without a direction, so here a bare name is refused.
    metrics = [directed.get(each.name) or metric_named(each.name) if each.undirected else each for each in metrics]
    return [Wanted(metric, metric.name in required | in_rules, metric.name in in_rules) for metric in metrics]


def shared_choice(sides: Sequence[Evidence]) -> tuple[Metric, ...]:
    """The metrics that every side gave its helper, in the baseline's order."""

    def everywhere(metric: Metric) -> bool:
        return all(any(measure_alike(metric, other) for other in side.chosen) for side in sides)

    return tuple(filter(everywhere, sides[0].chosen))


def logged_by_hand(side: Evidence, metric: Metric) -> bool:
    return not side.tracked and bool(side.logged_as(metric) or metric.name in map(stem, side.available))


def _defaults(sides: Sequence[Evidence], task: TaskKind | None) -> tuple[Metric, ...]:
    by_hand = [side for side in sides if not side.tracked]
    has_usual = any(side.logged_as(metric) for side in by_hand for metric in USUAL)
    if task in (None, *KAPPA.tasks) and (has_usual or any(KAPPA in side.chosen for side in sides)):
        return (*USUAL, *_beside_a_loss(sides))
    if task is None and (shared := _logged_by_all(sides)):
        return shared
    offered = {built_in(key) for side in by_hand if side.logged for key in side.available} - {None}
    if len(offered) == 1:
        return tuple(filter(None, offered))
    return BY_TASK[task] if task else USUAL


def _logged_by_all(sides: Sequence[Evidence]) -> tuple[Metric, ...]:
    """With no rows to show the task, the metrics themselves suggest which decides."""

    def standing(metric: Metric) -> int:
        return _LIKELIEST.index(metric.standard_name) if metric.standard_name in _LIKELIEST else len(_LIKELIEST)

    shared = [each.metric for each in sides[0].logged if all(side.logged_as(each.metric) for side in sides)]
    return tuple(sorted(shared, key=standing))


def _beside_a_loss(sides: Sequence[Evidence]) -> list[Metric]:
    """With no kappa, the loss decides. The scores that were logged beside it must then not get worse unseen."""
    if any(side.logged_as(KAPPA) or not side.logged for side in sides):
        return []
    others = (each.metric for each in sides[0].logged if each.metric not in USUAL and not each.metric.is_loss)
    return [metric for metric in others if all(side.logged_as(metric) for side in sides)]
