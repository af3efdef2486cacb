"""The one place where a method is chosen, from the design and the evidence."""

from comparator.evidence.pairs import Pairs
from comparator.metrics.metric import Metric
from comparator.options import Options
from comparator.stats.classic import ClassicMethod
from comparator.stats.examples import ExampleMethod
from comparator.stats.folds import FoldMethod
from comparator.stats.method import Method
from comparator.stats.rows import RowMethod
from comparator.stats.seeds import SeedMethod


def choose_method(pairs: Pairs, metric: Metric, options: Options) -> Method:
    if examples := pairs.examples:
        joined = examples.joined
        return ExampleMethod(metric, options, *examples.scores[metric.name], joined.structure, joined.weight)
    rows, scores = pairs.rows, pairs.scores.get(metric.name)
    if scores and pairs.design.paired and options.rule == "classic":
        return ClassicMethod(metric, options, *scores, pairs.design_of_scores)
    if rows and metric.name in rows.metrics:
        return RowMethod(metric, options, rows.baseline, rows.candidate, rows.structure)
    if not pairs.design.paired:
        return SeedMethod(metric, options, *pairs.scores[metric.name])
    return FoldMethod(metric, options, *pairs.scores[metric.name], pairs.design_of_scores)
