"""The one place where a method is chosen, from the design and the evidence."""

from comparator.evidence.pairs import Pairs
from comparator.metrics.metric import Metric
from comparator.options import Options
from comparator.stats.classic import ClassicMethod
from comparator.stats.data_sets import DataSetMethod
from comparator.stats.examples import ExampleMethod
from comparator.stats.folds import FoldMethod
from comparator.stats.method import Method
from comparator.stats.rows import RowMethod
from comparator.stats.seeds import SeedMethod
from comparator.stats.time import FEWEST_WINDOWS, BacktestMethod, TimeMethod, WindowsMethod


def choose_method(pairs: Pairs, metric: Metric, options: Options) -> Method:
    if sets := pairs.data_sets:
        # Data sets may each define it in their own way, as they do `loss`, or lack it.
        each = {
            name: choose_method(own, defined, options)
            for name, own in sets.each.items()
            for defined in own.metrics
            if defined.name == metric.name
        }
        return DataSetMethod.of(metric, options, each, sets.unknown)
    if examples := pairs.examples:
        joined = examples.joined
        return ExampleMethod(metric, options, joined.structure, *examples.scores[metric.name], joined.weight)
    rows, scores = pairs.rows, pairs.scores.get(metric.name)
    if scores and pairs.design.paired and options.rule == "classic":
        return ClassicMethod(metric, options, *scores, pairs.design_of_scores)
    if rows and metric.name in rows.metrics:
        by_rows = TimeMethod if rows.structure.timeline else RowMethod
        return by_rows(metric, options, rows.structure, rows.baseline, rows.candidate)
    if not pairs.design.paired:
        return SeedMethod(metric, options, *pairs.scores[metric.name])
    return over_folds(pairs, metric, options)


def over_folds(pairs: Pairs, metric: Metric, options: Options) -> FoldMethod:
    design = pairs.design_of_scores
    in_time = BacktestMethod if (design.count or 0) >= FEWEST_WINDOWS else WindowsMethod
    by_folds = in_time if design.kind == "time" else FoldMethod
    return by_folds(metric, options, *pairs.scores[metric.name], design)
