"""The classes that the sides share, their order, and which of two is the positive one."""

from collections.abc import Sequence

import numpy as np

from comparator.errors import InputError
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.predictions import Predictions
from comparator.evidence.scale import MAX_CLASSES, Scale
from comparator.evidence.side import Evidence
from comparator.metrics.rows import Class, TaskKind
from comparator.options import Options
from comparator.text import listing, numbers_first

_PLAINLY_POSITIVE = {("0", "1"), ("-1", "1"), ("no", "yes"), ("n", "y"), ("negative", "positive"), ("neg", "pos")}


def is_plainly_positive(*labels: Class) -> bool:
    """Whether these are two classes, of which everyone takes the second for the positive one."""
    return tuple(str(label).lower() for label in labels) in _PLAINLY_POSITIVE


def classes_of(sides: Sequence[Predictions]) -> set[Class] | None:
    """Every class that is true or predicted. None if there are too many."""
    if any(side.truth.classes is None for side in sides):
        return None
    true = {label for side in sides for label in side.truth.classes or ()}
    classes = true.union(*(side.probability_classes for side in sides))
    spellings = {str(label).casefold() for label in true}
    for side in sides:
        if side.predicted is None or side.predicted.is_continuous:
            continue
        called = side.predicted.classes or ()
        # A class that is never true still counts, unless it is a slip: another case, or words for numbers.
        if side.truth.words and not true.isdisjoint(called):
            classes.update(label for label in called if str(label).casefold() not in spellings)
        elif not (side.truth.words or side.predicted.words):
            classes.update(called)
    return classes if len(classes) <= MAX_CLASSES else None


def shared_scale(
    kind: TaskKind, sides: Sequence[Evidence], options: Options
) -> tuple[Scale, Class | None, Guess | None]:
    """The scale and, for two classes, the positive one with any doubt about it."""
    read = [side.predictions for side in sides if side.predictions]
    if kind == "regression" or not read:
        recorded = next((side.task.positive for side in sides if side.task.positive is not None), None)
        stated = _stated_positive(sides, options)
        return Scale(()), None if kind != "binary" else recorded if stated is None else stated, None
    if kind == "ordinal":
        return _in_order(sides, read, options), None, None
    recorded_classes = {label for each in read if each.scale for label in each.scale.labels}
    scale = Scale(tuple(sorted(options.labels or _found(read) | recorded_classes, key=numbers_first)))
    if kind == "classes":
        return scale, None, None

    if len(scale) > 2:
        raise InputError(
            f"A binary task has two classes, and these rows have {listing(scale.labels)}. "
            "Leave out --positive, and state --task classes or --task ordinal."
        )
    positive, guess = _positive(scale, sides, read, options)
    if positive not in scale.labels and len(scale) == 2:
        raise InputError(f"There is no class '{positive}'. Give --positive one of: {listing(scale.labels)}.")
    return Scale((*(label for label in scale.labels if label != positive), positive)), positive, guess


def _found(read: Sequence[Predictions]) -> set[Class]:
    classes = classes_of(read)
    if classes is None:
        raise InputError(
            f"The truth is continuous, or has more than {MAX_CLASSES:,} classes, the limit. "
            "For amounts, state --task regression."
        )
    return classes


def _in_order(sides: Sequence[Evidence], read: Sequence[Predictions], options: Options) -> Scale:
    if options.labels:
        return Scale(options.labels)
    orders = [*(each.scale for each in read), *(Scale(side.task.order) for side in sides)]
    recorded = list(dict.fromkeys(filter(None, orders)))
    if len(recorded) > 1:
        scales = " and ".join(f"({listing(scale.labels)})" for scale in recorded)
        raise InputError(f"The sides record different scales, {scales}. State one with --labels.")
    scale = recorded[0] if recorded else Scale.spanning(_found(read))
    if not (recorded or scale.evenly_spaced or len(scale) <= 2):
        raise InputError(
            f"The order of {listing(scale.labels)} is unknown. Give it from lowest to highest, "
            "as --labels LOWEST,...,HIGHEST, or state --task classes."
        )
    return scale


def _stated_positive(sides: Sequence[Evidence], options: Options) -> Class | None:
    if options.positive is not None or options.labels:
        return options.labels[-1] if options.positive is None else options.positive
    told = {side.name: side.task.positive for side in sides if side.task.positive_stated}
    if len(set(told.values())) > 1:
        each = " and ".join(f"{label} in {name}" for name, label in told.items())
        raise InputError(f"The positive class is {each}. Choose with --positive.")
    return next(iter(told.values()), None)


def _positive(
    scale: Scale, sides: Sequence[Evidence], read: Sequence[Predictions], options: Options
) -> tuple[Class, Guess | None]:
    stated = _stated_positive(sides, options)
    if options.positive is None and is_plainly_positive(*options.labels[::-1]):
        stated = None  # labels such as yes,no were hardly meant to make "no" the positive class
    if stated is not None:
        return stated, None
    if len(scale) == 1:
        return (1 if scale.labels == (0,) else scale.labels[0]), None
    low, high = scale.labels
    if is_plainly_positive(low, high):
        return high, None
    taken, why = _likelier(low, high, read) if isinstance(high, str) else (high, "the higher")
    other = low if taken == high else high
    reason = f"Nothing says which class is positive; {taken} is {why}."
    return taken, Guess("positive class", reason, Reading("positive", str(taken)), (Reading("positive", str(other)),))


def _likelier(low: Class, high: Class, read: Sequence[Predictions]) -> tuple[Class, str]:
    named = {each.probability_classes for each in read if len(each.probability_classes) == 1}
    if len(named) == 1:
        return named.pop()[0], "the one whose probability is given"
    leanings = []
    for each in (each.sample for each in read if not (each.scale or each.probability_classes)):
        scores = each.score if each.probabilities is None else each.probabilities[:, 0]
        is_high = Scale((low, high)).encode(each.truth, "The truth")
        if scores is not None and np.ptp(scores) and np.ptp(is_high):
            leanings.append(np.corrcoef(scores, is_high)[0, 1])
    if leanings:
        return (high if sum(leanings) >= 0 else low), "the one that the scores rise with"
    share_high = Scale((low, high)).encode(read[0].truth, "The truth").mean()
    return (high if share_high <= 0.5 else low), "the rarer"
