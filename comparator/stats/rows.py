"""Judge one metric from paired predictions."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, isfinite, log

import numpy as np

from comparator.arrays import Array
from comparator.evidence.joining import Structure
from comparator.metrics.catalogue import Metric
from comparator.metrics.rows import Rows
from comparator.options import Settings
from comparator.results.comparison import Chance, Comparison, PValues
from comparator.stats import resampling
from comparator.stats import swaps as row_tests
from comparator.stats.exact import Permutation, sign_flip
from comparator.stats.noise import Noise, allowance, from_influence
from comparator.stats.spread import Estimate, Outcome, gap, outcome_of

OWN_METRIC_DRAWS = 999  # each one calls the user's function
_UNDEFINED = Estimate(None, None, None, "undefined")


@dataclass(frozen=True)
class RowJudge:
    """Each part is computed only when asked for: slices and rankings seldom need the permutation test."""

    baseline: Rows
    candidate: Rows
    structure: Structure
    metric: Metric
    higher_is_better: bool
    settings: Settings

    @cached_property
    def _measured(self) -> list[tuple[Array, Array]]:
        """Values by repeat and influences, for the baseline, the candidate and their difference."""
        sides = []
        for rows in (self.baseline, self.candidate):
            values, influence = zip(*(self.metric(rows.take(p)) for p in self.structure.each_repeat), strict=True)
            sides.append((np.array(values), influence[0][None] if len(values) == 1 else np.array(influence)))
        before, after = sides[0], sides[1] if self._differing else sides[0]  # else any difference is rounding
        return [*sides, (after[0] - before[0], after[1] - before[1])]

    @cached_property
    def _differing(self) -> int:
        rows = row_tests.differing(self.baseline, self.candidate, self.metric)
        return int(np.count_nonzero(self.structure.by_unit(rows.reshape(self.structure.repeats, -1).max(0))))

    @cached_property
    def _bootstrapped(self) -> list[Noise]:
        sides, settings = (self.baseline, self.candidate), self.settings
        return resampling.bootstrap(sides, self.metric, self.structure, self._draws, settings.seed, settings.progress)

    @property
    def _draws(self) -> int:
        draws = self.settings.resamples if self.metric.has_influence else min(self.settings.resamples, OWN_METRIC_DRAWS)
        return max(draws, min(ceil(4 / self.settings.alpha), 1_000_000))  # enough for p to reach alpha

    def _noise(self, which: int) -> Noise:
        known = self.metric.has_influence
        noise = from_influence(*self._measured[which], self.structure) if known else self._bootstrapped[which]
        return replace(noise, rows=noise.rows * self._allowance)

    @cached_property
    def _allowance(self) -> float:
        return allowance((self.baseline, self.candidate), self.metric) if self.structure.folds > 1 else 1.0

    @cached_property
    def noise(self) -> Noise:
        return self._noise(2)

    def value(self, which: int) -> float | None:
        """Of the baseline (0), the candidate (1) or their difference (2)."""
        value = float(self._measured[which][0].mean()) + 0.0
        return value if isfinite(value) else None

    def estimate(self, which: int) -> Estimate:
        value = self.value(which)
        if value is None:
            return _UNDEFINED
        spread = (self.noise if which == 2 else self._noise(which)).spread(value)
        unit = "rows" if self.structure.group is None else "groups"
        if self.structure.units < 2 or not isfinite(spread.error):
            return Estimate(value, None, None, "undefined")
        if spread.error > 1e-14 * max(abs(value), 1e-30):
            folds = self.structure.folds * self.structure.repeats > 1
            return spread.estimate(
                self.settings.alpha, f"{unit} plus excess between folds" if folds else f"paired {unit}"
            )
        return Estimate(value, value - self.unseen, value + self.unseen, "rule of three")

    @cached_property
    def unseen(self) -> float:
        """What errors too rare to have shown in these rows could still cost: about four rows gone badly wrong."""
        weights = [float(np.ptp(influence)) for _, influence in self._measured[:2] if influence.size]
        for rows in (self.baseline, self.candidate):
            # Near-perfect models show no large errors, so see what giving each row its opposite's truth costs.
            sample = rows.sample()
            sample = sample.take(np.argsort(sample.target if len(sample.target) else sample.truth, kind="stable"))
            upended = replace(sample, truth=sample.truth[::-1], target=sample.target[::-1])
            weights.append(abs(self.metric.value(upended) - self.metric.value(sample)))
        weight = max(filter(isfinite, weights), default=0.0) or 1.0
        return -log(self.settings.alpha / 2) / self.structure.units * weight

    @cached_property
    def difference(self) -> Estimate:
        return self.estimate(2)

    @property
    def varies(self) -> bool:
        return self.difference.method not in ("undefined", "rule of three")

    @cached_property
    def permutation(self) -> Permutation:
        sides, structure, seed = (self.baseline, self.candidate), self.structure, self.settings.seed
        if not self._differing:
            return Permutation(1.0, "exact", np.zeros(1))
        if not self.metric.has_influence:
            return resampling.swap_rows(sides, self.metric, structure, self._draws, seed, self.settings.progress)
        plain = structure.repeats == 1 and structure.group is None
        if plain and self.metric.of_table and len(self.baseline.scale.labels) <= row_tests.MOST_CLASSES:
            return row_tests.swap_in_table(*sides, self.metric.of_table, self._draws, seed)
        # To first order, swapping a row flips the sign of its part in the difference; for a mean, exactly.
        values, influence = self._measured[2]
        parts = influence.mean(0)
        parts += values.mean()
        parts = structure.by_unit(parts)
        parts *= structure.units / structure.rows
        parts[np.abs(parts) < 1e-12 * np.abs(parts).max()] = 0
        test = sign_flip(parts, self._draws, seed)
        exact = self.metric.is_mean or test.method == "normal approximation"
        p = max(test.p, 2.0 ** (1 - min(self._differing, 1000)))
        return replace(test, p=p, method=test.method if exact else "first order")

    @cached_property
    def outcome(self) -> Outcome:
        if self.difference.value is None:
            return "inconclusive"
        if not self._differing:
            return "equivalent"
        outcome = outcome_of(*self.difference.gain(self.higher_is_better), self.settings.margin)
        unconfirmed = outcome in ("better", "worse") and self.permutation.p > self.settings.alpha
        return "inconclusive" if unconfirmed else outcome

    def comparison(self, over_folds: Comparison | None) -> Comparison:
        defined = self.difference.value is not None
        varies = self.varies
        p_values = over_folds.p_values if over_folds else PValues()
        open_question = varies and self.outcome == "inconclusive"
        structure, alpha = self.structure, self.settings.alpha
        more_rows = self._times_needed("rows") if open_question else None
        more_repeats = self._times_needed("repeats") if open_question and structure.folds > 1 else None
        return Comparison(
            higher_is_better=self.higher_is_better,
            outcome=self.outcome,
            evidence="rows",
            baseline=self.estimate(0),
            candidate=self.estimate(1),
            difference=self.difference,
            wins=over_folds.wins if over_folds else None,
            intervals_overlap=over_folds.intervals_overlap if over_folds else self._overlap(),
            p_values=replace(p_values, row_permutation=self.permutation.p if defined else None),
            over_folds=over_folds.over_folds if over_folds else None,
            chance=Chance.of(self.permutation) if defined else None,
            detectable=self.settings.margin + self.noise.spread(0).detectable(alpha) if varies else None,
            unseen=self.unseen if varies else None,
            more_rows=ceil((more_rows - 1) * structure.rows) if more_rows else None,
            more_folds=ceil((more_repeats - 1) * structure.repeats) * structure.folds if more_repeats else None,
        )

    def _overlap(self) -> bool | None:
        own = self.estimate(0), self.estimate(1)
        return None if None in (own[0].low, own[1].low) else gap(*own) <= 0

    def _times_needed(self, what: str) -> float | None:
        """By what factor the rows, or the repeats, must grow to decide, were the change to hold."""
        room = abs(abs(self.difference.value or 0.0) - self.settings.margin)
        for times in np.geomspace(1.1, 100, 48).tolist():
            if self.noise.with_more(**{what: times}).spread(0).half_width(self.settings.alpha) < room:
                return float(times)
        return None
