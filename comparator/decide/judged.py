"""Pairs with the method of each metric: what verdicts, gates and rankings are all made from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from comparator.decide.slices import SliceMethod, slice_methods
from comparator.decide.weak_slices import SliceSearch, search_slices
from comparator.errors import InputError, LacksEvidence
from comparator.evidence.guesses import Guess, Reading
from comparator.evidence.lining_up import line_up
from comparator.evidence.pairing import read_pairs
from comparator.evidence.pairs import Pairs
from comparator.evidence.side import Evidence
from comparator.options import Options
from comparator.stats.choice import choose_method
from comparator.stats.method import Method
from comparator.stats.spread import Outcome

MAX_METRICS = 200
_OR_IN_TIME = " If they are a backtest's windows, state --design time."


@dataclass(frozen=True)
class Judged:
    pairs: Pairs
    options: Options
    read_again: Callable[[Options], Sequence[Evidence]] | None = None

    @cached_property
    def methods(self) -> dict[str, Method]:
        if (count := len(self.pairs.metrics)) > MAX_METRICS:
            raise InputError(f"That makes {count:,} metrics; the limit is {MAX_METRICS}. Choose some with --metric.")
        deciding, *others = self.pairs.metrics
        # The margin is in the deciding metric's units.
        no_margin = replace(self.options, margin=0.0) if self.options.margin else self.options
        return {
            deciding.name: choose_method(self.pairs, deciding, self.options),
            **{metric.name: choose_method(self.pairs, metric, no_margin) for metric in others},
        }

    @property
    def deciding(self) -> Method:
        return self.methods[self.pairs.metrics[0].name]

    @cached_property
    def slices(self) -> list[SliceMethod]:
        return slice_methods(self.pairs, self.options)

    @cached_property
    def search(self) -> SliceSearch:
        if not self.options.search_slices:
            return SliceSearch()
        calibrated = self if self.options.rule == "calibrated" else self.with_options(rule="calibrated")
        return search_slices(calibrated.deciding, self.pairs)

    def with_options(self, **changes: Any) -> "Judged":
        return Judged(self.pairs, replace(self.options, **changes))

    def under(self, reading: Reading) -> "Judged | None":
        """The same evidence read another way. None where it cannot be read so, which rules that reading out."""
        options = self.options.read_as(reading)
        try:
            if reading.needs_the_source and self.read_again is None:
                return None
            again = self.read_again if reading.needs_the_source else None
            pairs = read_pairs(line_up(again(options), options.design) if again else self.pairs.lined_up, options)
        except InputError:
            return None
        same_units = pairs.metrics[0].name == self.pairs.metrics[0].name
        return Judged(pairs, replace(options, rule="calibrated", margin=options.margin if same_units else 0.0))

    def other_readings(self, guesses: Sequence[Guess]) -> Iterator[tuple[Guess, Reading, "Judged"]]:
        for guess in guesses:
            for reading in guess.others:
                if other := self.under(reading):
                    # Other groups can only hide weak slices, and their column may have been the one to search.
                    yield guess, reading, other.with_options(search_slices=False) if guess.subject == "group" else other

    def checked_outcome(self) -> Outcome:
        """The deciding metric's outcome, unless it hangs on a guess."""
        outcome = self.deciding.outcome()
        # Groups and time change only the interval, so neither can reverse an outcome.
        guesses = [guess for guess in self.pairs.guesses if guess.subject not in ("group", "time")]
        if outcome in _OPPOSITE or any(guess.subject == "design" for guess in guesses):
            for guess, reading, other in self.other_readings(guesses):
                # The promise itself rests on the design, so there any other answer counts.
                answer = other.deciding.outcome()
                matters = answer != outcome if guess.subject == "design" else answer == _OPPOSITE.get(outcome)
                if matters:
                    in_time = _OR_IN_TIME if guess.subject == "design" else ""
                    raise LacksEvidence(
                        f"{guess.reason} The answer depends on which: {outcome} on {self.deciding.metric.name}, or "
                        f"{answer} on {other.deciding.metric.name}. State {guess.taken} or {reading}.{in_time}"
                    )
        return outcome


_OPPOSITE: dict[Outcome, Outcome] = {"better": "worse", "worse": "better"}
