"""Each data set's own verdict, which stands beside the one over all of them."""

from dataclasses import replace

from comparator.evidence.claims import MOST_GUESSED
from comparator.evidence.pairs import Pairs
from comparator.results.breakdown import DataSet
from comparator.results.comparison import OverDataSets
from comparator.stats.data_sets import DataSetMethod
from comparator.stats.method import Method


def each_data_set(method: Method, pairs: Pairs) -> tuple[DataSet, ...]:
    if not (isinstance(method, DataSetMethod) and pairs.data_sets):
        return ()
    found = []
    for name, own in method.own.items():
        design, basis = pairs.data_sets.each[name].design, pairs.data_sets.each[name].basis
        own = replace(own, options=replace(own.options, margin=0.0)) if method.relative else own
        # One score has no spread, and many of an unknown design have none that can be trusted.
        is_judged = basis != "assumed" or 1 < (design.count or 0) <= MOST_GUESSED
        difference = own.difference() if is_judged else replace(own.difference(), low=None, high=None)
        baseline, candidate = own.summary("baseline").value or 0.0, own.summary("candidate").value or 0.0
        found.append(DataSet(name, own.outcome() if is_judged else None, baseline, candidate, difference))
    return tuple(found)


def over_data_sets(method: Method) -> OverDataSets | None:
    if not isinstance(method, DataSetMethod):
        return None
    gains = method.gains
    return OverDataSets(int((gains > 0).sum()), int((gains == 0).sum()), int((gains < 0).sum()), method.relative)
