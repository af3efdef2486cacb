"""Which per-example scores are compared, which way each points, and what is missing from them."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from comparator.errors import InputError, LacksEvidence
from comparator.evidence.examples import Examples, Joined, Score
from comparator.evidence.findings import Finding, finding
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.side import Evidence
from comparator.evidence.signs import all_negative
from comparator.evidence.units import check_units
from comparator.metrics.metric import Metric, mean_score
from comparator.metrics.names import built_in, says_negated, words
from comparator.options import ROLES, Options
from comparator.text import counted, listing


@dataclass(frozen=True)
class ExamplePairs:
    joined: Joined
    metrics: tuple[Metric, ...]  # the first decides
    scores: dict[str, tuple[Score, Score]]
    guesses: tuple[Guess, ...]
    findings: tuple[Finding, ...]


def usual_metrics(examples: Examples) -> list[Metric]:
    return [Metric(name, True, undirected=True) for name in examples.usual]


def column_of(metric: Metric, examples: Examples, options: Options) -> str | None:
    """By its name, by another spelling, or as `latency` stands for `latency_ms` and `tokens` for `total_tokens`."""
    columns = list(examples.scores)
    for name in options.columns.get(metric.name, (metric.name,)):
        known, parts = built_in(name), set(words(name))
        for fitting in (
            [column for column in columns if column == name],
            [column for column in columns if words(column) == words(name)],
            [c for c in columns if known and built_in(c) == known and says_negated(c) == says_negated(name)],
            [column for column in columns if parts == set(words(column)) - {"total", "ms", "score"}],
        ):
            if len(fitting) == 1:
                return fitting[0]
    return None


def pair_examples(sides: Sequence[Evidence], joined: Joined, options: Options) -> ExamplePairs:
    findings = list(_check_scorers(sides, joined))
    metrics, scores, doubtful = [], {}, []
    for wanted, columns in _columns(sides, joined, options, findings):
        own = [joined.score(side, column) for side, column in enumerate(columns)]
        own = [score.filled(options.unscored[wanted.name]) for score in own] if wanted.name in options.unscored else own
        direction, is_sure = _direction(wanted, joined.sides[0].directions[columns[0]], own)
        metric = Metric(wanted.name, direction, "score", mean_score, bounds=_bounds(own), is_mean=True)
        metrics.append(metric)
        doubtful += [] if is_sure else [metric]
        scores[metric.name] = own[0], own[-1]
        findings += _check_scale(sides, metric, own)
    if unknown := options.unscored.keys() - scores.keys():
        raise InputError(f"--unscored names {min(unknown)}, which is not compared. Use one of: {listing(scores)}.")
    first, last = scores[metrics[0].name]
    if not (first.scored & last.scored).any():
        raise LacksEvidence(
            f"No example has a {metrics[0].name} on every side. Check the scorer and the model's errors."
        )
    if not options.metrics:
        _check_not_the_truth(metrics[0].name, joined)
    findings += _check_complete(sides, metrics, scores, joined)
    guesses = tuple(_direction_guess(metric, metrics) for metric in doubtful)
    return ExamplePairs(joined, tuple(metrics), scores, guesses, tuple(findings))


def _columns(
    sides: Sequence[Evidence], joined: Joined, options: Options, findings: list[Finding]
) -> list[tuple[Metric, list[str]]]:
    """Each metric that every side has, with its column in each."""
    usual = () if options.metrics else (metric for side in joined.sides for metric in usual_metrics(side))
    found: dict[tuple[str | None, ...], list[Metric]] = {}  # rules may spell one column in several ways
    features, by_side = [], [options.for_side(role) for role in ROLES[-len(sides) :]]
    stated = (*options.implied_metrics, *options.ruled)
    for metric in (*options.metrics, *usual, *stated):
        columns = tuple(column_of(metric, side, own) for side, own in zip(joined.sides, by_side, strict=True))
        is_named = metric in (*options.metrics, *stated)
        if None not in columns and not is_named and _is_a_feature(joined, list(filter(None, columns))):
            features.append(metric.name)
        elif None not in columns:
            alike = found.get(columns, [])
            as_stated = {each.name: each for each in (*alike, metric) if each in stated}
            found[columns] = list(as_stated.values()) or alike or [metric]
        elif is_named and not (metric in options.bounded and metric.name in sides[-1].numbers):
            place = columns.index(None)
            raise _missing(metric.name, sides[place], joined.sides[place], ruled=metric in options.ruled)
        elif not is_named:
            lacking = sides[columns.index(None)].name
            findings.append(finding("scorers-differ", f"{lacking} has no {metric.name}, so it is not compared."))
    if features and not found:
        raise InputError(
            f"{listing(dict.fromkeys(features))} is the same on both sides, and nothing says that it is a score. "
            f"Save a score for each example or, if it is one, state {Reading('metric', f'{features[0]}:max')}."
        )
    if not found:
        raise _missing(joined.sides[0].usual[0], sides[-1], joined.sides[-1])
    return [(metric, list(filter(None, columns))) for columns, alike in found.items() for metric in alike]


def _is_a_feature(joined: Joined, columns: list[str]) -> bool:
    """A number of unknown meaning that no model changes."""
    own = [side.scores[column].values for side, column in zip(joined.sides, columns, strict=True)]
    is_unknown = joined.sides[0].directions[columns[0]] is None and columns[0] not in ("score", "value")
    return is_unknown and len(own) > 1 and np.array_equal(own[0], own[1])


def _missing(name: str, side: Evidence, examples: Examples, ruled: bool = False) -> InputError:
    choose = f"Choose a score that both sides have, as {Reading('metric', examples.usual[0])}."
    return InputError(
        f"{side.name} has no score named {name}. It has: {listing(examples.scores, 30)}. "
        + ("Score it, or correct the rule that speaks of it." if ruled else choose)
    )


def _direction(metric: Metric, usual: bool | None, scores: Sequence[Score]) -> tuple[bool, bool]:
    """Whether higher is better, and whether that is known."""
    if metric.direction_stated:
        return metric.higher_is_better, True
    usual = metric.higher_is_better if metric.standard_name else usual  # whatever the column is called
    is_negated = any(all_negative(score.values) for score in scores)
    return usual is not False, usual is True or (usual is False and not is_negated)


def _direction_guess(doubtful: Metric, metrics: Sequence[Metric]) -> Guess:
    turned = [replace(metric, higher_is_better=metric.higher_is_better != (metric is doubtful)) for metric in metrics]
    taken, other = (Reading("metric", ",".join(map(str, each))) for each in (metrics, turned))
    return Guess("direction", f"It is not known whether a higher {doubtful.name} is better.", taken, (other,))


def _bounds(scores: Sequence[Score]) -> tuple[float, float]:
    return (0.0, 1.0) if all(score.values.min() >= 0 and score.values.max() <= 1 for score in scores) else (-inf, inf)


def _check_not_the_truth(name: str, joined: Joined) -> None:
    """A column named `score` may be the truth, beside a prediction whose name says nothing."""
    first, last = joined.sides[0], joined.sides[-1]

    def differs(column: str) -> bool:
        return column in last.scores and not np.array_equal(first.scores[column].values, last.scores[column].values)

    unknown = [column for column in first.scores if first.directions[column] is None and column not in first.usual]
    is_vague = set(words(name)) <= {"score", "rating", "grade"}
    if is_vague and name in first.scores and not differs(name) and (other := next(filter(differs, unknown), None)):
        raise LacksEvidence(
            f"{name} is the same on both sides, and {other} is not. If they are the truth and the prediction, state "
            f"--column y_true={name} --column y_score={other}; otherwise choose a score with --metric."
        )


def _check_scorers(sides: Sequence[Evidence], joined: Joined) -> Iterator[Finding]:
    if len({side.scorers for side in joined.sides} - {None}) > 1:
        yield finding("scorers-differ", f"{sides[0].name} and {sides[-1].name} were not scored by the same scorers.")


def _check_scale(sides: Sequence[Evidence], metric: Metric, scores: Sequence[Score]) -> Iterator[Finding]:
    seen = {side.name: own.values[own.share > 0] for side, own in zip(sides, scores, strict=True) if own.share.any()}
    if len(seen) < 2:
        return
    within = [name for name, values in seen.items() if np.abs(values).max() <= 1]
    beyond = [name for name, values in seen.items() if np.mean(np.abs(values) > 1) > 0.25]
    if within and beyond and metric.higher_is_better:
        yield finding(
            "miscoded", f"{within[0]}'s {metric.name} is never above 1, and {beyond[0]}'s is on another scale."
        )
    else:
        yield from check_units(seen, replace(metric, bounds=(-inf, inf)))


def _check_complete(
    sides: Sequence[Evidence], metrics: Sequence[Metric], scores: Mapping[str, tuple[Score, Score]], joined: Joined
) -> Iterator[Finding]:
    unit, total = joined.sides[0].unit, joined.structure.rows
    nowhere = {name: ~(old.scored | new.scored) & (len(sides) == 2) for name, (old, new) in scores.items()}
    if lacking := [name for name, mask in nowhere.items() if mask.any()]:
        count = int(np.any(list(nowhere.values()), axis=0).sum())
        yield finding("passed-over", f"Neither side has {listing(lacking)} for {counted(count, unit)}.")
    for place, side in enumerate(sides):
        missing = {name: pair[place].incomplete & ~nowhere[name] for name, pair in scores.items()}
        if affected := [metric for metric in metrics if missing[metric.name].any()]:
            count = int(np.any(list(missing.values()), axis=0).sum())
            worst = ",".join(f"{metric.name}={_worst(metric, scores[metric.name]):g}" for metric in affected)
            yield finding(
                "unscored",
                f"{side.name} crashed or has no score on {count:,} of {counted(total, unit)}. The intervals allow for "
                "the best and the worst that those could have scored.",
                f"Score them, or say what they count as, such as --unscored {shlex.quote(worst)}.",
            )


def _worst(metric: Metric, scores: Sequence[Score]) -> float:
    low, high = score_range(metric, scores)
    return low if metric.higher_is_better else high


def score_range(metric: Metric, scores: Sequence[Score]) -> tuple[float, float]:
    """The least and the most that an example is taken to be able to score."""
    if np.isfinite(metric.bounds).all():
        return metric.bounds
    seen = np.concatenate([side.values[side.share > 0] for side in scores])
    return (float(seen.min()), float(seen.max())) if len(seen) else (0.0, 0.0)
