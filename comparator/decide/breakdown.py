"""What a verdict keeps of the rows, for the plots that fit its task."""

import numpy as np

from comparator.arrays import Array
from comparator.evidence.pairs import Pairs, RowPairs
from comparator.evidence.timeline import as_text
from comparator.metrics import kappa
from comparator.metrics.catalogue import KAPPA_POWERS
from comparator.metrics.metric import confusion_counts
from comparator.metrics.ranking import Thresholds
from comparator.metrics.regression import errors
from comparator.metrics.rows import Rows
from comparator.results.breakdown import (
    Band,
    Confusion,
    Curve,
    Curves,
    Matrices,
    Matrix,
    OverTime,
    Residuals,
    as_series,
)
from comparator.stats.method import Method

MOST_DRAWN = 30
MOST_CONFUSIONS = 12
_CURVE_POINTS, _MOST_BANDS, _ROWS_A_BAND, _HISTOGRAM_BINS = 60, 20, 25, 31
_MOST_PERIODS = 60


def matrices(pairs: Pairs) -> Matrices | None:
    rows = pairs.rows
    if not (rows and len(rows.baseline.label) and len(rows.candidate.label)) or len(rows.baseline.classes) > MOST_DRAWN:
        return None
    before, after = _tables(rows.baseline, rows), _tables(rows.candidate, rows)
    kappas = (metric.standard_name for metric in pairs.metrics if metric.name in rows.metrics)
    power = next((KAPPA_POWERS[name] for name in kappas if name in KAPPA_POWERS), None)
    change = None
    if power is not None and np.isfinite(kappa.kappa(np.concatenate([before, after]), power)).all():
        change = _matrix(_kappa_lost(before, power) - _kappa_lost(after, power))
    labels = tuple(map(str, rows.baseline.classes))
    return Matrices(labels, _matrix(before.mean(0)), _matrix(after.mean(0)), power, change)


def _tables(side: Rows, rows: RowPairs) -> Array:
    return np.array([confusion_counts(side.take(part)) for part in rows.structure.of_side(len(side)).each_repeat])


def _kappa_lost(tables: Array, power: int) -> Array:
    cost = kappa.weights(tables.shape[-1], power)
    return np.asarray((cost * tables / kappa.weighted(kappa.expected(tables), cost)[:, None, None]).mean(0))


def _matrix(table: Array) -> Matrix:
    return tuple(map(tuple, table.tolist()))


def confusions(rows: RowPairs | None) -> tuple[Confusion, ...]:
    if not (rows and rows.baseline.task == "classes" and len(rows.baseline.label) and len(rows.candidate.label)):
        return ()
    before, after = (
        confusion_counts(side) * rows.structure.rows / len(side) for side in (rows.baseline, rows.candidate)
    )
    sizes = np.abs(after - before)
    np.fill_diagonal(sizes, 0)
    true, called = np.nonzero(sizes)
    largest = np.argsort(-sizes[true, called], kind="stable")[:MOST_CONFUSIONS]
    names = rows.baseline.classes
    return tuple(
        Confusion(str(names[row]), str(names[column]), float(before[row, column]), float(after[row, column]))
        for row, column in zip(true[largest], called[largest], strict=True)
    )


def curves(rows: RowPairs | None) -> Curves | None:
    if not (rows and rows.baseline.task == "binary" and len(rows.baseline.ranking) and len(rows.candidate.ranking)):
        return None
    before, after = rows.baseline.sample(), rows.candidate.sample()
    prevalence = before.mean(before.truth == 1)
    return Curves(_curve(before), _curve(after), prevalence) if 0 < prevalence < 1 else None


def _curve(rows: Rows) -> Curve:
    at = Thresholds.of(rows.truth == 1, rows.places, rows)
    flags_some = at.flagged[::-1] > 0
    recall, alarms, precision = (each[::-1][flags_some] for each in (at.recall, at.false_alarms, at.precision))
    travelled = recall + alarms
    places = np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], _CURVE_POINTS)))
    return Curve(as_series(recall[places]), as_series(alarms[places]), as_series(precision[places]))


def residuals(rows: RowPairs | None) -> Residuals | None:
    if not (rows and rows.baseline.task == "regression"):
        return None
    sides = [side.sample() for side in (rows.baseline, rows.candidate)]
    before, after = (side if side.weights is None else side.take(side.weight > 0) for side in sides)
    if not len(before):
        return None
    limit = max(_quantile(np.abs(errors(side)), 0.99, side) for side in (before, after)) or 1.0
    return Residuals(_band(before, limit), _band(after, limit), limit)


def _band(rows: Rows, limit: float) -> Band:
    rising = rows.take(np.argsort(rows.score, kind="stable"))
    weight = np.ones(len(rows)) if rising.weights is None else rising.weight
    count = min(max(len(rows) // _ROWS_A_BAND, 1), _MOST_BANDS)
    # Rows with one prediction share a bin, or their order in the file would show as a pattern.
    below = (np.cumsum(weight) - weight)[np.searchsorted(rising.score, rising.score)]
    place = (below / weight.sum() * count).astype(int)
    bins = [rising.take(place == number) for number in np.unique(place)]
    shares, _ = np.histogram(np.clip(-errors(rising), -limit, limit), _HISTOGRAM_BINS, (-limit, limit), weights=weight)
    return Band(
        predicted=as_series(np.array([part.mean(part.score) for part in bins])),
        mean=as_series(np.array([-part.mean(errors(part)) for part in bins])),
        low=as_series(np.array([_quantile(-errors(part), 0.1, part) for part in bins])),
        high=as_series(np.array([_quantile(-errors(part), 0.9, part) for part in bins])),
        histogram=as_series(shares / shares.sum()),
    )


def _quantile(values: Array, share: float, rows: Rows) -> float:
    return float(np.quantile(values, share, weights=rows.weights, method="inverted_cdf"))


def over_time(method: Method) -> OverTime | None:
    periods = method.over_time(_MOST_PERIODS)
    if periods is None or not np.isfinite(periods.changes).all():
        return None
    return OverTime(tuple(as_text(periods.starts)), tuple(periods.sizes.tolist()), tuple(periods.changes.tolist()))
