"""Pair two sides on each of many data sets. Every set is a comparison of its own, and counts once."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import inf, isfinite

from comparator.errors import InputError, LacksEvidence
from comparator.evidence.design import Design
from comparator.evidence.findings import Finding, finding, one_of_each_kind
from comparator.evidence.lining_up import LinedUp
from comparator.evidence.pairs import DataSetPairs, Pairs
from comparator.evidence.side import DataSets, Evidence
from comparator.metrics.catalogue import METRICS
from comparator.metrics.metric import Metric
from comparator.options import Options
from comparator.text import counted, listing

Pair = Callable[[Sequence[Evidence], Options], Pairs]

# These bear on a set's own interval alone. Its noise, of whatever kind, shows in how much the sets differ.
_OF_OWN_INTERVALS = {"pairing-assumed", "paired-by-position", "numbering-differs", "same-test-rows", "seed-differs"}
_OF_OWN_INTERVALS |= {"seeds-averaged", "same-splits", "predictions-one-side"}


def pair_data_sets(lined_up: LinedUp, options: Options, pair: Pair) -> Pairs:
    sides = lined_up.sides
    sets = [_data_sets(side) for side in sides]
    options = replace(options, across=sets[0].column)
    held = [[*own.read, *own.unread] for own in sets]
    shared = [name for name in held[0] if name in held[-1]]
    each, failed = dict[str, Pairs](), dict[str, str]()
    for name in shared:
        try:
            each[name] = pair([_on(side, name) for side in sides], options)
        except LacksEvidence:
            raise
        except InputError as error:
            failed[name] = str(error)
    if failed and not each:  # the cause is then not any one set's
        raise InputError(next(iter(failed.values())))
    if len(each) < 2:
        why = next(iter(failed.values()), f"Give each two or more {sets[0].column} values, with the same names.")
        raise InputError(f"Only {counted(len(each), 'data set')} can be judged, and it takes two. {why}")
    if not (metrics := _shared_metrics(each)):
        return _on_one_metric(
            pair_data_sets(lined_up, replace(options, metrics=(_commonest_metric(each),)), pair), each
        )
    on_some = _logged_on_some(each, metrics)
    # Where only one side has a score, leaving the set out would reward a model for crashing on the hard ones.
    unknown = [name for name in failed if any(_can_be_read(side, name, options, pair) for side in sides)]
    first = next(iter(each.values()))
    made = [guess for own in (*(s.guesses for s in sides), *(p.guesses for p in each.values())) for guess in own]
    guesses = {guess.choices: guess for guess in made if guess.subject not in ("design", "group", "time")}
    design = Design("independent", len(each))
    return Pairs(
        lined_up=lined_up,
        baseline=sides[0].side,
        candidate=sides[-1].side,
        task=None,
        metrics=(*metrics, *on_some),
        scores={},
        numbers={**_worst_numbers(each, options), **sides[-1].numbers},
        rows=None,
        weighted=first.weighted,
        design=design,
        design_of_scores=design,
        basis="stated",
        pairing="stated",
        guesses=tuple(guesses.values()),
        findings=(
            *lined_up.findings,
            *_missing(sides, held, failed, unknown),
            *_unguarded(each, on_some),
            *_of_the_sets(each),
        ),
        data_sets=DataSetPairs(sets[0].column, each, len(unknown)),
    )


def _data_sets(side: Evidence) -> DataSets:
    if side.data_sets is None:
        raise InputError(
            f"{side.name} is of one data set, and the other side of many. Choose one of those with --where."
        )
    return side.data_sets


def _on(side: Evidence, name: str) -> Evidence:
    """What a run recorded of its task holds for each data set in its table."""
    sets = _data_sets(side)
    if name in sets.unread:
        raise InputError(sets.unread[name])
    own = sets.read[name].renamed(side.name)
    task = own.task if own.task.kinds else side.task
    return replace(own, task=task, chosen=own.chosen or side.chosen, tracked=own.tracked or side.tracked)


def _can_be_read(side: Evidence, name: str, options: Options, pair: Pair) -> bool:
    try:
        pair([_on(side, name)], options)
    except InputError:
        return False
    return True


def _worst_numbers(each: Mapping[str, Pairs], options: Options) -> dict[str, float]:
    """A bound on a number that each set's run logged once must hold on every set."""

    def excess(name: str, value: float) -> float:
        rules = [rule for rule, metric in options.rules if metric.name == name]
        over = [value - rule.at_most for rule in rules if rule.at_most is not None]
        under = [rule.at_least - value for rule in rules if rule.at_least is not None]
        return max(*over, *under, -inf) if isfinite(value) else inf

    everywhere = set.intersection(*(set(pairs.numbers) for pairs in each.values()))
    return {
        name: max((pairs.numbers[name] for pairs in each.values()), key=partial(excess, name)) for name in everywhere
    }


def _shared_metrics(each: Mapping[str, Pairs]) -> tuple[Metric, ...]:
    offered = [{metric.name for metric in pairs.metrics} for pairs in each.values()]
    return tuple(m for m in next(iter(each.values())).metrics if all(m.name in names for names in offered))


def _logged_on_some(each: Mapping[str, Pairs], shared: tuple[Metric, ...]) -> tuple[Metric, ...]:
    """A logged score that some sets lack is judged on the others, so that it cannot get worse unseen."""
    known = {metric.name for metric in shared}
    counts = Counter(m for pairs in each.values() if not pairs.rows for m in pairs.metrics if m.name not in known)
    return tuple(metric for metric, count in counts.items() if count > 1)


def _unguarded(each: Mapping[str, Pairs], metrics: tuple[Metric, ...]) -> Iterator[Finding]:
    for metric in metrics:
        lacking = {name: pairs for name, pairs in each.items() if metric not in pairs.metrics}
        one_sided = [name for name, own in lacking.items() if any(s.logged_as(metric) for s in own.lined_up.sides)]
        if one_sided:
            yield finding("data-sets-missing", f"Only one side has {metric.name} on {listing(one_sided, 5)}.")
        else:
            yield finding("passed-over", f"No side has {metric.name} on {listing(lacking, 5)}.")


def _on_one_metric(pairs: Pairs, each: Mapping[str, Pairs]) -> Pairs:
    """Nobody chose that metric, so nobody chose to leave out the sets that have only others."""
    left_out = [name for name in each if pairs.data_sets and name not in pairs.data_sets.each]
    if not left_out:
        return pairs
    message = f"{listing(left_out, 5)} have other metrics than {pairs.metrics[0].name}, and are left out."
    found = finding("data-sets-missing", message, "Judge each kind of data set by itself, with --metric.")
    return replace(pairs, findings=(*pairs.findings, found))


def _commonest_metric(each: Mapping[str, Pairs]) -> Metric:
    """Where the sets share none. Any predictions of classes give accuracy."""
    if all(pairs.task and pairs.task.kind != "regression" for pairs in each.values()):
        return METRICS["accuracy"]
    return Counter(metric for pairs in each.values() for metric in pairs.metrics).most_common(1)[0][0]


def _missing(
    sides: Sequence[Evidence], held: Sequence[list[str]], failed: Mapping[str, str], unknown: list[str]
) -> Iterator[Finding]:
    for side, own, others in zip(sides, held, reversed(held), strict=True):
        if lacking := [name for name in others if name not in own]:
            message = (
                f"{side.name} lacks {counted(len(lacking), 'data set')} ({listing(lacking, 5)}), which are left out."
            )
            yield finding("data-sets-missing", message)
    if unknown:
        yield finding(
            "data-sets-missing",
            f"The sides cannot be compared on {listing(unknown, 5)}, so the interval allows there for the largest "
            f"change seen, either way. {failed[unknown[0]]}",
        )
    if neither := [name for name in failed if name not in unknown]:
        yield finding("passed-over", f"No side can be judged on {listing(neither, 5)}. {failed[neither[0]]}")


def _of_the_sets(each: Mapping[str, Pairs]) -> list[Finding]:
    named = (
        replace(found, message=f"On {name}: {found.message}")
        for name, pairs in each.items()
        for found in pairs.findings
        if found.code not in _OF_OWN_INTERVALS
    )
    return one_of_each_kind(named, "There is more of this kind.")
