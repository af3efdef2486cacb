"""Judge one metric from paired predictions."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, copysign, isfinite
from typing import Self

import numpy as np

from comparator.arrays import Array, spread_out
from comparator.metrics.rows import Rows
from comparator.options import MAX_RESAMPLES, ROLES, Role
from comparator.stats import altered_rows, swaps
from comparator.stats.allowance import Likeness, allowance, for_labels_alone
from comparator.stats.exact import Permutation, least_p, sign_flip
from comparator.stats.method import MOST_TIMES, MethodOnRows, More, least
from comparator.stats.noise import Influences, Noise, Quantity
from comparator.stats.resampling import Resampler
from comparator.stats.row_losses import plain_error, row_losses
from comparator.stats.spread import Outcome, Spread
from comparator.stats.training import Pull

RESAMPLED_DRAWS = 999  # each one computes the metric afresh
_PULLED_ROWS = 20_000  # enough to measure training's part
_LEFT_OUT_PARTS = 100
_ONE_CLASS = 0.95
_FEW_DIFFERING = 6  # fewer cannot pass a permutation test at 95%, nor show how large a row's change can be


@dataclass(frozen=True)
class RowMethod(MethodOnRows):
    """Each part is computed only when asked for: slices and rankings seldom need the permutation test."""

    baseline: Rows
    candidate: Rows

    def where(self, chosen: Array) -> Self:
        baseline, candidate = (side.take(np.resize(chosen, len(side))) for side in (self.baseline, self.candidate))
        return replace(self, baseline=baseline, candidate=candidate, structure=self.structure.where(chosen))

    def row_gains(self) -> Array:
        """Where the metric cannot say, the row's error does."""
        if self.metric.has_influence and isfinite(self._influences["change"].value):
            gains = self._parts_by_row()
            return gains if self.metric.higher_is_better else np.negative(gains, out=gains)
        old, new = (
            row_losses(side, self.metric.needs, self.structure.rows) for side in (self.baseline, self.candidate)
        )
        return np.asarray(old - new, dtype=float)

    def on_segment(self, chosen: Array) -> Self:
        """Kappa, F1 and AUC say nothing of rows that are all of one class, however wrong they are."""
        if self.metric.needs in ("label", "ranking") and self.metric.standard_name != "accuracy":
            truth = self.baseline.truth[: len(chosen)][chosen]
            if np.bincount(truth).max() >= _ONE_CLASS * len(truth):
                return self._on_plain_errors.where(chosen)
        return self.where(chosen)

    @cached_property
    def _on_plain_errors(self) -> Self:
        """The same rows, judged by how far off each is."""
        form = self.metric.needs
        baseline, candidate = (
            Rows("regression", target=np.zeros(len(side)), score=row_losses(side, form, len(side)), weight=side.weight)
            for side in (self.baseline, self.candidate)
        )
        metric, options = plain_error(self.baseline, form), replace(self.options, margin=0.0)
        return replace(self, metric=metric, options=options, baseline=baseline, candidate=candidate)

    def by_seed(self) -> tuple[Array, Array] | None:
        scores = self._influences["baseline"].by_repeat, self._influences["candidate"].by_repeat
        return scores if self.structure.has_seeds and np.isfinite(np.concatenate(scores)).all() else None

    def summary(self, side: Role) -> Spread:
        return replace(self._spread(side), bounds=self.metric.bounds)

    def level(self) -> Spread:
        """A recall or a precision may rest on a handful of rows, and show too little spread."""
        own = self.summary("candidate")
        return replace(own, rare_error=max(own.rare_error, self._one_row(self.candidate)))

    def change(self) -> Spread:
        return self._change

    @cached_property
    def _change(self) -> Spread:
        change = self._spread("change")
        if change.varies and self.structure.folds > 1:
            change = replace(change, skew=copysign(self._likeness.skew, change.value or 0.0))
        if change.varies and self._few_differ:
            return self._with_unseen_errors(change)
        if self.metric.of_own_calls and change.varies:  # the sides then share no rows to be paired on
            return replace(change, rare_error=self._one_disputed_call, bounds=(-1.0, 1.0))
        return change

    @property
    def _few_differ(self) -> bool:
        return self.metric.needs == "label" and 0 < self._differing_units < _FEW_DIFFERING

    def harm(self) -> Spread:
        """To rule harm out, the interval must also cover large errors too rare to have shown."""
        change = self.change()
        return self._with_unseen_errors(change) if change.varies and not self._few_differ else change

    def _with_unseen_errors(self, change: Spread) -> Spread:
        cost = max(self._rare_error, self._one_disputed_call if self.metric.of_own_calls else 0.0)
        return replace(change, rare_error=cost, method=f"{change.method}, and unseen errors")

    def test(self) -> Permutation | None:
        return self._permutation

    def p_values(self) -> dict[str, float | None]:
        return {"row_permutation": None if self.change().value is None else self._permutation.p}

    def confirmed(self) -> bool:
        return self._permutation.p <= self.options.alpha

    def outcome(self) -> Outcome:
        if self.change().value is None:
            return "inconclusive"
        if not self._differing_units:
            return "equivalent"
        return super().outcome()

    def more_needed(self) -> More:
        structure = self.structure
        if not self.change().varies:
            return More()
        noise, rare_error = self._noise("change"), self.change().rare_error
        rows = self._times_needed(
            lambda times: replace(noise.with_more_rows(times, structure).spread(0), rare_error=rare_error / times)
        )
        repeats = least(range(1, MOST_TIMES), self._settled_by_repeats) if structure.count > 1 else None
        return More(
            rows=ceil((rows - 1) * structure.rows) if rows else None,
            folds=repeats * structure.folds if repeats else None,
        )

    def _settled_by_repeats(self, more: int) -> bool:
        """The rows stay, so only training moves the change."""
        then = self._noise("change").with_more_repeats(1 + more / self.structure.repeats)
        return self._settles(replace(then.spread(0), rare_error=self.change().rare_error), drift=then.training**0.5)

    @cached_property
    def _influences(self) -> dict[Quantity, Influences]:
        before = Influences.of(self.baseline, self.metric, self.structure)
        lone_side = self.candidate is self.baseline
        after = before if lone_side else Influences.of(self.candidate, self.metric, self.structure)
        old, new = (before.averaged(), after.averaged()) if self.structure.has_seeds else (before, after)
        change = (new if self._differing_units else old).minus(old)  # else any difference is rounding
        return {"baseline": before, "candidate": after, "change": change}

    @cached_property
    def _differing(self) -> Array:
        """The rows on which the sides differ in any repeat."""
        rows = swaps.differing(*swaps.equally_long(self.baseline, self.candidate), self.metric)
        return np.asarray(rows.reshape(self.structure.repeats, -1).max(0))

    @cached_property
    def _differing_units(self) -> int:
        return int(np.count_nonzero(self.structure.by_unit(self._differing)))

    @cached_property
    def _draws(self) -> int:
        asked = self.options.resamples if self.metric.has_influence else min(self.options.resamples, RESAMPLED_DRAWS)
        return max(asked, min(ceil(4 / self.options.alpha), MAX_RESAMPLES))  # enough for p to reach alpha

    @cached_property
    def _resampler(self) -> Resampler:
        return Resampler(self.baseline, self.candidate, self.metric, self.structure, self._draws, self.options)

    @cached_property
    def _allowance(self) -> float:
        return allowance((self.baseline, self.candidate), self.metric) if self.structure.folds > 1 else 1.0

    @cached_property
    def _allowance_for_change(self) -> float:
        if self.structure.folds == 1 or not self._differing_units:
            return self._allowance
        return max(self._allowance, self._through_training()) + self._likeness.allowance

    def _through_training(self) -> float:
        rows = self.structure.rows
        chosen = spread_out(rows, _PULLED_ROWS if self.metric.has_influence else rows)
        sides = self.baseline.take(chosen), self.candidate.take(chosen)
        pull = Pull.on_change(*sides, self.metric)
        if pull is None:
            return for_labels_alone(sides, self.metric)
        if self.metric.has_influence:
            return pull.factor(self._influences["change"].by_row[:, chosen].mean(0))
        part = np.arange(rows) % _LEFT_OUT_PARTS
        return pull.summed(part).factor(self._totals("change", part))

    @cached_property
    def _likeness(self) -> Likeness:
        own = self._drawn("baseline").rows, self._drawn("candidate").rows
        return Likeness.of(own, self._drawn("change").rows, self.structure.units)

    def _totals(self, of: Quantity, part: Array) -> Array:
        """The sum of the influences in each part of one repeat's rows."""
        if self.metric.has_influence:
            return np.bincount(part, self._influences[of].by_row.mean(0))
        if (key := part.tobytes()) not in self._left_out:
            self._left_out[key] = self._resampler.totals(part)
        return self._left_out[key][of]

    @cached_property
    def _left_out(self) -> dict[bytes, dict[Quantity, Array]]:
        return {}

    @cached_property
    def _noises(self) -> dict[Quantity, Noise]:
        """Filled as each is first asked for."""
        return {}

    @cached_property
    def _drawn_noises(self) -> dict[Quantity, Noise]:
        return {}

    def _drawn(self, of: Quantity) -> Noise:
        """Were the rows, or groups, independent draws."""
        if of not in self._drawn_noises:
            known = self.metric.has_influence
            self._drawn_noises[of] = self._influences[of].noise(self.structure) if known else self._resampler.noises[of]
        return self._drawn_noises[of]

    def _sampled(self, of: Quantity) -> Noise:
        """As the rows really depend on each other."""
        return self._drawn(of)

    def _noise(self, of: Quantity) -> Noise:
        if of not in self._noises:
            noise = self._sampled(of)
            if of == "change" and self.structure.has_seeds and self._differing_units:
                sides = (self._noise("baseline"), self.baseline), (self._noise("candidate"), self.candidate)
                noise = noise.with_seeds([(own, len(rows) // self.structure.rows) for own, rows in sides])
            factor = self._allowance_for_change if of == "change" else self._allowance
            self._noises[of] = replace(noise, rows=noise.rows * factor)
        return self._noises[of]

    def _spread(self, of: Quantity) -> Spread:
        value, structure = self._influences[of].value, self.structure
        if not isfinite(value):
            return Spread.undefined()
        spread = self._noise(of).spread(value)
        if structure.units < 2 or not isfinite(spread.error):
            return Spread.undefined(value)
        sizes = (abs(self._influences[side].value) for side in ROLES if of in (side, "change"))
        if spread.error <= 1e-14 * max(*sizes, 1e-30):  # it is only rounding
            return Spread(value, method="rule of three", rare_error=max(self._rare_error, self._one_row_of_either))
        unit = "rows" if structure.group is None else "groups"
        if structure.has_seeds:
            return replace(spread, method=f"{unit} and seeds")
        return replace(spread, method=f"{unit} plus excess between folds" if structure.count > 1 else f"paired {unit}")

    @cached_property
    def _rare_error(self) -> float:
        """What one row gone badly wrong would cost."""
        own = (self._influences["baseline"].by_row, self._influences["candidate"].by_row)
        costs = [float(np.ptp(influence)) for influence in own if influence.size]
        for rows, side in zip((self.baseline, self.candidate), ROLES, strict=True):
            # Near-perfect models show no large errors, so see what giving each row its opposite's truth costs.
            sample = rows.sample()
            is_one_repeat = len(sample) == len(rows) == self.structure.rows
            value = self._influences[side].value if is_one_repeat else self.metric.value(sample)
            costs.append(abs(self.metric.value(altered_rows.with_truth_upended(sample)) - value))
            if self.metric.needs == "label" and (mended := altered_rows.with_one_label_mended(sample)):
                # Nor does a model that never calls a class show what one right call would be worth.
                costs.append(abs(self.metric.value(mended) - value) * len(sample))
        return (max(filter(isfinite, costs), default=0.0) or 1.0) / self.structure.units

    def _one_row(self, side: Rows) -> float:
        """The most that one row of a rare class, or one more call of it, could move a side's score."""
        rows = side.take(slice(self.structure.rows))
        return self._most_moved(rows, list(altered_rows.with_one_row_changed(rows, self.metric.needs)))

    @cached_property
    def _one_disputed_call(self) -> float:
        """The same, of the classes that the sides call differently. The others cancel out of the change."""
        sides = [side.take(slice(self.structure.rows)) for side in (self.baseline, self.candidate)]
        disputed = np.union1d(*(side.label[self._differing] for side in sides))
        return max(self._most_moved(side, list(altered_rows.with_one_more_call(side, disputed))) for side in sides)

    def _most_moved(self, rows: Rows, changed: list[Rows]) -> float:
        value = self.metric.value(rows) if changed else 0.0
        return max(filter(isfinite, (abs(self.metric.value(each) - value) for each in changed)), default=0.0)

    @cached_property
    def _one_row_of_either(self) -> float:
        return max(self._one_row(self.baseline), self._one_row(self.candidate))

    @cached_property
    def _permutation(self) -> Permutation:
        structure, seed, weights = self.structure, self.options.seed, self.baseline.weights
        if not self._differing_units:
            return Permutation(1.0, "exact", np.zeros(1))
        if not self.metric.has_influence:
            return self._resampler.permutation()
        rows_count_alike = structure.repeats == 1 and structure.group is None and weights is None
        if rows_count_alike and self.metric.of_table and len(self.baseline.classes) <= swaps.MOST_CLASSES:
            return swaps.swap_in_table(self.baseline, self.candidate, self.metric.of_table, self._draws, seed)
        # To first order, swapping a row flips the sign of its part in the difference; for a mean, exactly.
        test = sign_flip(self._parts_of_the_change(), self._draws, seed)
        exact = self.metric.is_mean or test.method == "normal approximation"
        p = max(test.p, least_p(self._differing_units))
        return replace(test, p=p, method=test.method if exact else "first order")

    def _parts_by_row(self) -> Array:
        change, weights = self._influences["change"], self.baseline.weights
        parts = change.by_row.mean(0)
        parts += change.value if weights is None else change.value * weights[: len(parts)] / weights.mean()
        return np.asarray(parts)

    def _parts_of_the_change(self) -> Array:
        """One for each independent unit. Their mean is the change."""
        structure = self.structure
        parts = structure.by_unit(self._parts_by_row())
        parts *= structure.units / structure.rows
        parts[np.abs(parts) < 1e-12 * np.abs(parts).max()] = 0
        return np.asarray(parts)
