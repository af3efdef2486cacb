"""The one owner of the task: what kind it is, from all that the user, the helpers and the predictions say."""

from collections.abc import Sequence
from dataclasses import dataclass

from comparator.errors import InputError
from comparator.evidence.classes import classes_of, shared_scale
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.scale import Scale
from comparator.evidence.side import Evidence, TaskClaim
from comparator.evidence.wanted import logged_by_hand, shared_choice
from comparator.evidence.whole_numbers import plausible_tasks
from comparator.metrics.catalogue import KAPPA
from comparator.metrics.rows import Class, TaskKind
from comparator.options import Options

_IN_WORDS = {"ordinal": "ordered grades", "classes": "unordered classes", "regression": "amounts"}
# Ordinal is what whole numbers are taken for when nothing shows otherwise, so any other view has more behind it.
_MOST_TELLING_FIRST: tuple[TaskKind, ...] = ("classes", "regression", "ordinal")


@dataclass(frozen=True)
class Task:
    kind: TaskKind
    scale: Scale  # empty for a regression, and where there are no predictions
    positive: Class | None = None
    labels_stated: bool = False


def settle_task(sides: Sequence[Evidence], options: Options) -> tuple[Task | None, list[Guess]]:
    kind, guess = settle_kind(sides, options)
    if kind is None:
        return None, []
    scale, positive, positive_guess = shared_scale(kind, sides, options)
    return Task(kind, scale, positive, bool(options.labels)), [each for each in (guess, positive_guess) if each]


def settle_kind(sides: Sequence[Evidence], options: Options) -> tuple[TaskKind | None, Guess | None]:
    claim = possible_kinds(sides, options)
    if not claim.kinds:
        return None, None
    truths = [side.predictions.truth for side in sides if side.predictions]
    whole_numbers = any(not (truth.words or truth.is_continuous) for truth in truths)
    # A lone ordinal reading is one that a model itself shows, by cutting its scores into the grades.
    plain = claim.kinds in (("binary",), ("ordinal",)) or (len(claim.kinds) == 1 and not whole_numbers)
    if claim.stated or plain:
        return claim.kinds[0], None
    taken, *others = (Reading("task", kind) for kind in claim.kinds)
    readings = " or ".join(_IN_WORDS[kind] for kind in claim.kinds)
    reason = f"The truth is whole numbers, which {'could be' if others else 'look like'} {readings}."
    picks_the_metrics = not (options.metrics or shared_choice(sides))
    return claim.kinds[0], Guess("task", reason, taken, tuple(others) if picks_the_metrics else ())


def possible_kinds(sides: Sequence[Evidence], options: Options) -> TaskClaim:
    if stated := _stated(sides, options):
        return TaskClaim((stated,), stated=True)
    read = [side.predictions for side in sides if side.predictions]
    recorded = [side.task.kinds for side in sides if side.task.kinds]
    if not (read or recorded):
        return TaskClaim()
    if ("binary",) in recorded:
        return TaskClaim(("binary",))
    if any(each.truth.is_continuous for each in read):
        return TaskClaim(("regression",))
    classes = classes_of(read)
    if classes and len(classes) <= 2 and not recorded:
        return TaskClaim(("binary",))
    if any(each.truth.words for each in read):
        return TaskClaim(("classes",))

    unrecorded = [side.predictions for side in sides if side.predictions and not (side.task.kinds or side.tracked)]
    plausible = _combined([*recorded, *map(plausible_tasks, unrecorded)])
    # A metric that the user named, or a kappa that they logged, says what the numbers are.
    implied = [*options.metrics, *shared_choice(sides), *options.ruled]
    implied += [KAPPA for side in sides if logged_by_hand(side, KAPPA)]
    fitting = [kind for kind in _MOST_TELLING_FIRST if all(kind in metric.tasks for metric in implied)]
    kinds = [kind for kind in plausible if kind in fitting] or fitting[:1] or plausible
    return TaskClaim(tuple(kinds), stated=len(fitting) == 1)


def _stated(sides: Sequence[Evidence], options: Options) -> TaskKind | None:
    if options.task:
        return options.task
    if options.positive is not None:
        return "binary"
    if options.labels:
        return _of_an_order(options.labels)
    told = {side.name: side.task.kinds[0] for side in sides if side.task.stated}
    if len(set(told.values())) > 1:
        each = " and ".join(f"{name} as {kind}" for name, kind in told.items())
        raise InputError(f"The tasks differ: the helpers logged {each}. Choose with --task.")
    if told:
        return next(iter(told.values()))
    # Version 1 of track_cv recorded an order for any labels, so that yields to a helper that saw signs of none.
    doubted = any(side.task.kinds[:1] in (("classes",), ("regression",)) for side in sides)
    witnesses = [side for side in sides if not (side.task.kinds or (side.tracked and doubted))]
    orders = [side.predictions.scale for side in witnesses if side.predictions]
    if order := next(filter(None, orders), None):
        return _of_an_order(order.labels)
    return "ordinal" if any(side.predictions and len(side.predictions.thresholds or ()) > 1 for side in sides) else None


def _of_an_order(labels: Sequence[Class]) -> TaskKind:
    return "ordinal" if len(labels) > 2 else "binary"


def _combined(views: Sequence[Sequence[TaskKind]]) -> list[TaskKind]:
    """What every side allows or, where they share nothing, what any does."""
    shared = [kind for kind in _MOST_TELLING_FIRST if all(kind in view for view in views)]
    allowed = shared or [kind for kind in _MOST_TELLING_FIRST if any(kind in view for view in views)]
    favourites = {view[0] for view in views}
    return sorted(allowed, key=lambda kind: kind not in favourites)
