"""Which rows the candidate fixed and broke, and those on which it lost most."""

from collections.abc import Sequence

import numpy as np

from comparator.arrays import Array
from comparator.evidence.examples import Joined
from comparator.evidence.pairs import Pairs
from comparator.metrics.rows import Form, Rows
from comparator.results.breakdown import Cell, ChangedRows, Predicted, WorsenedRow, as_series
from comparator.stats.examples import ExampleMethod
from comparator.stats.method import Method, MethodOnRows
from comparator.stats.row_losses import over_repeats, row_losses
from comparator.text import without_credentials

MOST_KEPT = 50
_LONGEST_ID = 200


def changed_rows(method: Method, pairs: Pairs) -> ChangedRows | None:
    if isinstance(method, ExampleMethod) and pairs.examples:
        return _of_examples(method, pairs.examples.joined)
    if not (pairs.rows and (read := pairs.lined_up.sides[0].predictions)):
        return None
    sides, count = (pairs.rows.baseline, pairs.rows.candidate), pairs.rows.structure.rows
    forms: tuple[Form, ...] = (method.metric.needs, "label", "score", "probabilities", "ranking")
    form = next((form for form in forms if all(len(side.predicted(form)) for side in sides)), None)
    if form is None:
        return None
    before, after = (row_losses(side, form, count) for side in sides)
    losses = after - before
    by_labels = all(len(side.label) for side in sides)
    fixed, broken = _flips(*sides, count) if by_labels else (int((losses < 0).sum()), int((losses > 0).sum()))
    # Among the rows that got worse, the deciding metric says which cost it most.
    if method.metric.follows_mse:
        costs = losses * (before + after) * (1 if sides[0].weights is None else sides[0].weight[:count])
    else:
        costs = -method.row_gains() if isinstance(method, MethodOnRows) else losses
    worst = _largest(np.where(losses > 0, costs, -np.inf))
    truth = [read.truth.at(row) for row in worst]
    rows = zip(read.names(worst), truth, *(_predictions(side, form, worst, count) for side in sides), strict=True)
    worsened = tuple(WorsenedRow(_shown(name), *cells) for name, *cells in rows)
    return ChangedRows(fixed, broken, by_labels, _kind(sides[0], form), worsened)


def _flips(baseline: Rows, candidate: Rows, count: int) -> tuple[int, int]:
    """With repeats, a row counts by the share of them in which it flipped."""
    before, after = (over_repeats(side.label != side.truth, count) for side in (baseline, candidate))
    after -= before
    return round(-float(after[after < 0].sum(dtype=float))), round(float(after[after > 0].sum(dtype=float)))


def _largest(losses: Array) -> Array:
    """Ties go to the earlier row."""
    kept = min(MOST_KEPT, len(losses))
    least = np.partition(losses, -kept)[-kept]
    rows = np.concatenate([np.flatnonzero(losses > least), np.flatnonzero(losses == least)[:kept]])
    rows = rows[np.isfinite(losses[rows])]
    return np.asarray(rows[np.argsort(-losses[rows], kind="stable")][:kept])


def _kind(side: Rows, form: Form) -> Predicted:
    if form == "label":
        return "label"
    return "score" if side.predicted(form).ndim == 1 else "probability of the truth"


def _predictions(side: Rows, form: Form, rows: Array, count: int) -> Sequence[Cell]:
    """Over repeats, the commonest label or the mean."""
    places = rows[:, None] + np.arange(0, len(side), count)
    values = side.predicted(form)
    if form == "label":
        return [side.classes[np.bincount(own).argmax()] for own in values[places]]
    return as_series((values[places] if values.ndim == 1 else values[places, side.truth[places]]).mean(1))


def _of_examples(method: ExampleMethod, joined: Joined) -> ChangedRows:
    gains, scores = method.row_gains(), (method.baseline, method.candidate)
    worst = _largest(np.where(gains < 0, -gains, -np.inf))
    before, after = (as_series(score.values[:, worst].mean(0)) for score in scores)
    names = joined.sides[0].names(np.searchsorted(joined.places[0], worst))
    worsened = tuple(WorsenedRow(_shown(name), None, *own) for name, *own in zip(names, before, after, strict=True))
    pass_fail = all(np.isin(score.values, (0, 1)).all() for score in scores)
    return ChangedRows(int((gains > 0).sum()), int((gains < 0).sum()), pass_fail, "score", worsened)


def _shown(row_id: str) -> str:
    """An ID may be a signed address."""
    return without_credentials(row_id[: 10 * _LONGEST_ID])[:_LONGEST_ID]
