"""Who competes in a ranking, and on which metric."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from comparator.decide.explain import OF_SERIES
from comparator.decide.judged import Judged
from comparator.errors import InputError, LacksEvidence
from comparator.evidence.example_scores import usual_metrics
from comparator.evidence.findings import CODES
from comparator.evidence.forms import Forms
from comparator.evidence.guesses import Guess
from comparator.evidence.missing_metric import to_choose
from comparator.evidence.pairing import pair
from comparator.evidence.side import Evidence
from comparator.evidence.task import settle_kind, settle_task
from comparator.evidence.wanted import USUAL, logged_by_hand, wanted_metrics
from comparator.metrics.catalogue import KAPPA
from comparator.metrics.metric import Metric
from comparator.options import Options
from comparator.results.ranking import Skipped
from comparator.stats.spread import Estimate
from comparator.text import listing

_MOST_KINDS = 12  # ways of describing splits that are tried against each other


@dataclass(frozen=True)
class Competitor:
    evidence: Evidence
    metric: Metric  # with the direction that the evidence gave it
    score: Estimate
    splits: Hashable  # equal for runs that say the same of their rows and splits


def common_ground(runs: Sequence[Evidence], options: Options) -> tuple[Options, Guess | None]:
    """The options with one task and one metric for all runs, and any guess that the task rests on."""
    digests = [run.rows_digest() for run in runs]
    usual_rows = next((digest for digest, _ in Counter(filter(None, digests)).most_common(1)), None)
    alike = [run for run, digest in zip(runs, digests, strict=True) if digest == usual_rows]
    task, guess = settle_kind(alike, options)
    options = replace(options, task=task)
    return replace(options, metrics=options.metrics[:1] or (_default_metric(runs, options),)), guess


def _default_metric(runs: Sequence[Evidence], options: Options) -> Metric:
    """Of those that would decide for some run, the one that most runs have."""
    offers = [_offered(run, options) for run in runs]
    firsts = [offered[0] for offered in offers if offered]
    if not firsts or (KAPPA in firsts and any(logged_by_hand(run, KAPPA) for run in runs)):
        return USUAL[0]
    have = Counter(metric.standard_name or metric.name for offered in offers for metric in offered)
    lead = Counter(firsts)
    return min(lead, key=lambda metric: (-have[metric.standard_name or metric.name], -lead[metric], metric.name))


def _offered(run: Evidence, options: Options) -> list[Metric]:
    if run.data_sets:
        return _offered(next(iter(run.data_sets.read.values())), options)
    if run.examples:
        return usual_metrics(run.examples)
    try:
        task, _ = settle_task([run], options)
    except InputError:
        return []  # it is left out later, with the reason
    forms = Forms.of(run.predictions, run.name, task) if run.predictions and task else None
    wanted = (each.metric for each in wanted_metrics([run], options.task or (task.kind if task else None), options))
    return [metric for metric in wanted if run.logged_as(metric) or (forms and forms.gives(metric))]


def scored(runs: Sequence[Evidence], options: Options, skipped: list[Skipped]) -> list[Competitor]:
    """Each run with its own score. Those that have none are added to `skipped`."""
    (metric,) = options.metrics
    if runs and not any(run.logged_as(metric) or run.predictions or run.examples or run.data_sets for run in runs):
        have = listing(dict.fromkeys(key for run in runs for key in run.available), 30)
        advice = to_choose(key for run in runs for key in run.available)
        raise InputError(f"No run has {metric.name} by fold. They have: {have}. {advice}")
    field, doubt, shared = [], None, _shared_data_sets(runs)
    for run in (runs[number] for number in options.progress(range(len(runs)), "Scoring")):
        try:
            alone = Judged(pair([_on(shared, run)], options), options)
        except InputError as error:
            doubt = error if isinstance(error, LacksEvidence) else doubt
            skipped.append(Skipped(run.name, str(error)))
            continue
        if doubtful := next(
            (guess for guess in alone.pairs.guesses if guess.subject == "direction" and guess.others), None
        ):
            raise LacksEvidence(f"{doubtful.reason} State {doubtful.choices}.")
        score = alone.deciding.summary("candidate").estimate(options.alpha)
        if score.value is None:
            remedy = OF_SERIES if metric.of_series else CODES["undefined"].remedy
            skipped.append(Skipped(run.name, f"{metric.name} is undefined on the rows of {run.name}. {remedy}"))
            continue
        said = (*sorted(run.fingerprints.items()), *sorted(run.split_parameters.items()))
        splits = (alone.pairs.design, said, run.rows_digest(), run.side.loss, run.weighting)
        field.append(Competitor(run, alone.deciding.metric, score, splits))
    if doubt and len(field) < 2:
        raise doubt
    return field


def _shared_data_sets(runs: Sequence[Evidence]) -> set[str]:
    """Own scores can be set side by side only on the same data sets. A run with few must not take them from all."""
    held = sorted((set(run.data_sets.read) for run in runs if run.data_sets), key=len, reverse=True)
    shared = held[0] if held else set()
    for own in held:
        shared = shared & own if len(shared & own) >= max(len(held[0]) / 2, 2) else shared
    return shared


def _on(shared: set[str], run: Evidence) -> Evidence:
    if run.data_sets is None:
        return run
    if lacking := sorted(shared - run.data_sets.read.keys()):
        raise InputError(f"It has no score on {listing(lacking, 5)}. Score it on every data set.")
    read = {name: own for name, own in run.data_sets.read.items() if name in shared}
    return replace(run, data_sets=replace(run.data_sets, read=read, unread={}))


def comparable(
    field: list[Competitor], against: Evidence | None, options: Options, skipped: list[Skipped]
) -> list[Competitor]:
    """Those split as the baseline was or, with no baseline, the largest group that can be compared."""
    sizes = Counter(each.splits for each in field)
    typical = {each.splits: each.evidence for each in reversed(field)}
    kinds = sorted(typical, key=lambda kind: (-sizes[kind], typical[kind].name))

    def gather(first: Evidence) -> _Group:
        # A run that says nothing of its splits pairs with any, so each newcomer must pair with all before it.
        group = _Group([first], set())
        for kind in kinds:
            if _refusal(group.members, typical[kind], options):
                group.refused.add(kind)
            elif typical[kind] is not first and len(group.members) < _MOST_KINDS:
                group.members.append(typical[kind])
        return group

    if len(kinds) < 2 and not against:
        return field
    starts = [against] if against else [typical[kind] for kind in kinds[:_MOST_KINDS]]
    largest = min(map(gather, starts), key=lambda group: sum(sizes[kind] for kind in group.refused))
    for each in field:
        if each.splits in largest.refused:
            skipped.append(Skipped(each.evidence.name, _refusal(largest.members, each.evidence, options) or ""))
    return [each for each in field if each.splits not in largest.refused]


@dataclass(frozen=True)
class _Group:
    members: list[Evidence]
    refused: set[Hashable]


def _refusal(members: list[Evidence], run: Evidence, options: Options) -> str | None:
    try:
        for member in members:
            pair([member, run], options)
    except InputError as error:
        return str(error)
    return None
