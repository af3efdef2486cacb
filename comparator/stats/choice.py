"""The one place where a method is chosen, from the design and the evidence."""

from comparator.evidence.pairing import Pairs
from comparator.metrics.metric import Metric
from comparator.options import Options
from comparator.stats.classic import ClassicMethod
from comparator.stats.folds import FoldMethod
from comparator.stats.method import Method
from comparator.stats.rows import RowMethod


def choose_method(pairs: Pairs, metric: Metric, options: Options) -> Method:
    rows, scores = pairs.rows, pairs.scores.get(metric.name)
    if scores and options.rule == "classic":
        return ClassicMethod(metric, options, *scores, pairs.design_of_scores)
    if rows and metric.name in rows.metrics:
        return RowMethod(metric, options, rows.baseline, rows.candidate, rows.structure)
    return FoldMethod(metric, options, *pairs.scores[metric.name], pairs.design_of_scores)
