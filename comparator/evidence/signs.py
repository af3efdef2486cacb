"""scikit-learn negates losses, so that higher is always better. This is the one place that turns them back."""

from dataclasses import dataclass, replace

from comparator.arrays import Floats
from comparator.errors import InputError
from comparator.evidence.fold_scores import FoldScores
from comparator.evidence.side import Logged
from comparator.metrics.metric import Metric
from comparator.metrics.names import says_negated


@dataclass(frozen=True)
class Signed:
    """Fold scores with the sign that their metric has."""

    scores: FoldScores
    turned_back: bool = False  # though no name said that they were negated
    by_scikit_learn: bool = False


def with_sign(logged: Logged, metric: Metric, side: str) -> Signed:
    values = logged.scores.values
    if not metric.is_loss:
        return Signed(logged.scores)
    if metric.standard_name:
        announced = logged.says_negated
        may_be_negated = announced or never_negative(metric) or not metric.direction_stated
    else:  # neg_log_likelihood:min means what it says
        announced = logged.says_negated and not says_negated(metric.name)
        may_be_negated = announced or logged.by_scikit_learn
    negated = may_be_negated and all_negative(values)
    if never_negative(metric) and values.min() < 0 < values.max():
        raise InputError(f"{side}'s {metric.name} is negative in only some folds, which it cannot be. Log it again.")
    scores = replace(logged.scores, values=values * metric.sign * (-1 if negated else 1) + 0.0)
    return Signed(scores, negated and not announced and metric.sign > 0, logged.by_scikit_learn)


def all_negative(values: Floats) -> bool:
    """Some may be zero."""
    return bool(values.min() < 0 and values.max() <= 0)


def never_negative(metric: Metric) -> bool:
    return 0 in metric.bounds
