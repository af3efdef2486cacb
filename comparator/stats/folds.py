"""Judge one metric from paired fold scores."""

import numpy as np
from scipy.special import stdtrit

from comparator.arrays import Floats
from comparator.evidence.design import Design
from comparator.options import Settings
from comparator.results.comparison import Chance, Comparison, OverFolds, PValues
from comparator.stats.exact import rounding_error, sign_flip, snap, wilcoxon
from comparator.stats.spread import Estimate, Outcome, Spread, gap, outcome_of


def fold_outcome(
    baseline: Floats, candidate: Floats, higher_is_better: bool, design: Design, settings: Settings
) -> tuple[Estimate, Outcome]:
    """The interval of the difference, and the outcome under the calibrated rule."""
    differences, tolerance = _differences(baseline, candidate)
    if np.ptp(differences):
        method = "corrected t" if design.overlap else "paired t"
        difference = Spread.of_mean(differences, design.overlap).estimate(settings.alpha, method)
    else:
        difference = _constant(float(differences[0]), len(differences), settings.alpha)
    # A change that equals the margin but for rounding does not exceed it.
    outcome = outcome_of(*difference.gain(higher_is_better), settings.margin + tolerance)
    return difference, outcome if differences.any() else "equivalent"


def compare_folds(
    baseline: Floats, candidate: Floats, higher_is_better: bool, design: Design, settings: Settings
) -> Comparison:
    differences, tolerance = _differences(baseline, candidate)
    gains = differences if higher_is_better else -differences
    own = [Spread.of_mean(scores).estimate(settings.alpha, "t") for scores in (baseline, candidate)]
    spread = Spread.of_mean(differences, design.overlap)
    varies = bool(np.ptp(differences))
    difference, outcome = fold_outcome(baseline, candidate, higher_is_better, design, settings)
    if settings.rule == "classic" and differences.any():
        outcome = _classic(gains, gap(*own) - tolerance, settings, tolerance)
    permutation = sign_flip(differences, settings.resamples, settings.seed, tolerance)
    corrected_t = spread.p_value() if varies else None if differences.any() else 1.0
    return Comparison(
        higher_is_better=higher_is_better,
        outcome=outcome,
        evidence="folds",
        baseline=own[0],
        candidate=own[1],
        difference=difference,
        wins=int((gains > 0).sum()),
        intervals_overlap=gap(*own) <= tolerance,
        p_values=PValues(wilcoxon(differences), permutation.p, corrected_t),
        over_folds=OverFolds(tuple(baseline.tolist()), tuple(candidate.tolist()), own[0], own[1], difference),
        chance=Chance.of(permutation),
        detectable=settings.margin + spread.detectable(settings.alpha) if varies else None,
        more_folds=_more_scores(differences, design, settings) if outcome == "inconclusive" else None,
    )


def _differences(baseline: Floats, candidate: Floats) -> tuple[Floats, float]:
    tolerance = rounding_error(baseline, candidate)
    return snap(candidate - baseline, tolerance), tolerance


def _constant(value: float, count: int, alpha: float) -> Estimate:
    """Equal differences have no spread. The exact test rejects every other value, or none at all."""
    bound = value if 2.0 ** (1 - count) <= alpha else None
    return Estimate(value, bound, bound, "exact test")


def _classic(gains: Floats, distance: float, settings: Settings, tolerance: float) -> Outcome:
    """Intervals that are apart decide; otherwise the permutation test does."""

    def positive(values: Floats) -> bool:
        values = snap(values, tolerance)
        test = sign_flip(values, settings.resamples, settings.seed, tolerance)
        return bool(values.mean() > 0) and test.p <= settings.alpha

    margin = settings.margin
    leading = gains if gains.mean() > 0 else -gains
    if distance > margin or positive(leading - margin):
        return "better" if gains.mean() > 0 else "worse"
    return "equivalent" if positive(margin + gains) and positive(margin - gains) else "inconclusive"


def _more_scores(differences: Floats, design: Design, settings: Settings) -> int | None:
    """How many more scores would decide, were their mean and spread to stay. None if no number would."""
    seen = Spread.of_mean(differences)
    room = abs(abs(seen.value) - settings.margin)
    step = design.folds if design.kind in ("kfold", "repeated") and design.folds else 1
    counts = len(differences) + step * np.arange(1, 101)
    errors = seen.error * np.sqrt(len(differences) * (1 / counts + design.overlap))
    enough = -stdtrit(counts - 1, settings.alpha / 2) * errors < room
    if seen.error <= 1e-9 * room:  # with no spread, it is for the exact test to decide
        enough &= 2.0 ** (1 - counts) <= settings.alpha
    return int(counts[enough][0]) - len(differences) if enough.any() else None
