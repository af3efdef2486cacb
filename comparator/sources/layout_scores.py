"""From a layout to evidence: choose the key of each metric, and load its scores."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace

from comparator.errors import InputError
from comparator.evidence.findings import finding
from comparator.evidence.fold_scores import FoldScores, arrange
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.side import Evidence, Logged, Side
from comparator.evidence.wanted import USUAL
from comparator.metrics.catalogue import BY_TASK, KAPPA, LOSS
from comparator.metrics.directions import is_cost, is_measure, says_its_direction, usual_direction
from comparator.metrics.metric import Metric
from comparator.metrics.names import TRAINING, built_in, is_vague_kappa, says_negated, stem, words
from comparator.options import Options
from comparator.sources.layout import Layout, named_keys, names_a_loss, sought
from comparator.text import listing


def read_layout(layout: Layout, side: Side, options: Options) -> Evidence:
    chosen = _choose(layout, side.name, options)
    is_settled = options.metrics or (chosen and (KAPPA in chosen or layout.recorded or options.for_a_ranking))
    unlisted = {} if is_settled else {m: key for m, key in _by_name_alone(layout).items() if key not in chosen.values()}
    guesses = [_direction_guess(metric) for metric in unlisted if not (chosen or layout.by_scikit_learn)]
    if not (is_settled or chosen or unlisted) and (key := _only_key(layout)):
        higher, lower = (Metric(key, direction, direction_stated=True) for direction in (True, False))
        reason = f"It is not known whether a higher {key} is better."
        guesses.append(Guess("direction", reason, Reading("metric", str(higher)), (Reading("metric", str(lower)),)))
        unlisted = {higher: key}
    guesses += _rows_guesses(layout, chosen, options)
    chosen |= unlisted
    scores = _arranged(layout, chosen, side.name, options)
    chosen = {metric: key for metric, key in chosen.items() if key in scores}
    logged, loss = [], side.loss
    for metric, key in chosen.items():
        meaning = layout.scorers.get(key, key)
        told = (layout.recorded and layout.recorded.tracked) or named_keys([key], metric, options)
        logged.append(
            Logged(
                metric,
                scores[key],
                says_negated=says_negated(meaning),
                by_scikit_learn=layout.by_scikit_learn,
                vague_key=key if is_vague_kappa(meaning) and not told else None,
            )
        )
        if metric.standard_name == LOSS.name and names_a_loss(meaning):
            loss = stem(meaning)
    unused = [key for key in layout.keys if key not in chosen.values()]
    keys = {metric.name: key for metric, key in chosen.items()}
    return Evidence(
        side=replace(side, layout=layout.description, keys=keys, loss=loss),
        logged=tuple(logged),
        available=tuple(layout.keys),
        chosen=tuple(metric for metric in layout.usual if metric in chosen),
        guesses=tuple(guesses),
        origin=layout.origin,
        parameters=layout.parameters,
        passed_over=(*layout.passed_over, *_reasons(unused)),
        findings=tuple(replace(each, message=f"{side.name}: {each.message}") for each in layout.findings),
    )


def _arranged(layout: Layout, chosen: dict[Metric, str], name: str, options: Options) -> dict[str, FoldScores]:
    """A gap in a score that nobody asked for, such as an undefined R², does not stop a verdict on the others."""
    asked = [key for metric, key in chosen.items() if metric in (*sought(options), *options.ruled) or layout.recorded]
    together = layout.load(list(dict.fromkeys(asked)))  # they may share their last epoch
    scores, failures = {}, {}
    for key in dict.fromkeys(chosen.values()):
        try:
            loaded = together[key] if key in together else layout.load([key])[key]
            scores[key] = arrange(f"{name}'s {key}", loaded, options.design, fewest=1 if options.across else 2)
        except InputError as error:
            if key in asked or type(error) is not InputError:
                raise
            failures[key] = error
    if failures and not scores:
        raise next(iter(failures.values()))
    layout.findings += [finding("unscored", f"{key} is not compared.", str(error)) for key, error in failures.items()]
    return scores


def _choose(layout: Layout, name: str, options: Options) -> dict[Metric, str]:
    """The key of each metric that is wanted or, with none named, that could turn out to be."""
    recorded = layout.recorded
    first = options.metrics or (
        recorded.chosen if recorded and (recorded.chosen or recorded.tracked) else layout.usual or USUAL
    )
    chosen: dict[Metric, str] = {}
    for metric in (*first, *options.implied_metrics, *options.ruled):
        keys = layout.candidates(metric, options)
        if len(keys) > 1:
            flags = " or ".join(f"--column {shlex.quote(f'{metric.name}={key}')}" for key in keys[:12])
            raise InputError(
                f"In {name}, {metric.name} could be any of {listing(keys)}. For one side, start the "
                f"role with baseline. or candidate. Choose with {flags}."
            )
        if keys and metric.name not in (other.name for other in chosen):
            chosen[metric] = keys[0]
        if chosen and options.for_a_ranking and not recorded:
            return chosen
    if options.metrics:
        return chosen

    others = [*BY_TASK[options.task]] if options.task else []
    if recorded or KAPPA not in chosen:
        others += [*USUAL, *filter(None, (built_in(layout.scorers.get(key, key)) for key in layout.keys))]
    for metric in others:
        keys = layout.candidates(metric, options)
        keys = [key for key in keys if "test" in words(key)] if len(keys) == 2 and not recorded else keys
        if len(keys) == 1 and metric.standard_name not in (other.standard_name for other in chosen):
            chosen[metric] = keys[0]
    return chosen


def _by_name_alone(layout: Layout) -> dict[Metric, str]:
    """The scores that are not built in, but whose names say which way is better."""
    found = {}
    for key in (key for key in layout.keys if is_measure(key) and not is_cost(key) and TRAINING.isdisjoint(words(key))):
        is_vague, higher = stem(key) in ("testscore", "score"), usual_direction(key)
        is_directed = (is_vague and layout.by_scikit_learn) or (higher is not None and says_its_direction(key))
        if built_in(key) or not is_directed:
            continue
        try:
            values = [value for _, value in layout.load([key])[key]]
        except InputError:
            continue  # it holds words, or epochs
        # No scorer of scikit-learn's passes 1, and an error below 0 is negated: someone has turned these round.
        is_as_named = max(values) <= 1 if is_vague else higher or min(values) >= 0
        if is_as_named:
            found[Metric("score" if is_vague else key, is_vague or bool(higher), direction_stated=True)] = key
    return found


def _only_key(layout: Layout) -> str | None:
    keys = [key for key in layout.keys if TRAINING.isdisjoint(words(key)) and not is_cost(key)]
    return keys[0] if len(keys) == 1 and not built_in(keys[0]) else None


def _rows_guesses(layout: Layout, chosen: dict[Metric, str], options: Options) -> Iterator[Guess]:
    """A score on test rows is taken before the same score on validation rows."""
    for metric, key in chosen.items():
        if others := [other for other in layout.candidates(metric, options) if other != key]:
            taken, *rest = (Reading("column", f"{metric.name}={each}") for each in (key, *others))
            yield Guess("metric", f"{metric.name} could be {key} or {listing(others)}.", taken, tuple(rest))


def _direction_guess(metric: Metric) -> Guess:
    return Guess("direction", f"Only its name says which way {metric.name} is better.", Reading("metric", str(metric)))


def _reasons(keys: Iterable[str]) -> list[str]:
    return [f"{key}: {'a training score' if TRAINING.intersection(words(key)) else 'not asked for'}." for key in keys]
