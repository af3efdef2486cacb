"""Whether one of thousands of segments is worse, at a level that allows for them all."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from comparator.arrays import Array
from comparator.stats.method import MethodOnRows
from comparator.stats.spread import NORMAL_FREEDOM, Estimate, Spread

_MOST_SKEW = 4.0  # beyond this, one wild row has made the estimate


def skew_of(gains: Array) -> float:
    """`gains` has one for each independent unit."""
    centred = (gains - gains.mean()) / (gains.std() or 1.0)
    return float(np.clip(np.mean(centred**3), 0, _MOST_SKEW))


@dataclass(frozen=True)
class SegmentTest:
    alpha: float
    skew: float  # of all the gains, where the rare large ones are the candidate's

    def if_worse(self, part: MethodOnRows) -> Estimate | None:
        if not self._beyond_swaps(part.structure.by_unit(part.row_gains())):
            return None
        change, structure = part.change(), part.structure
        # The swaps allow for the tails of the rows, but not for how little a few seeds or periods tell.
        estimate = (change if structure.has_seeds or structure.timeline else _normal(change)).estimate(self.alpha)
        return estimate if estimate.gain(part.metric.higher_is_better)[1] < -part.options.margin else None

    def _beyond_swaps(self, gains: Array) -> bool:
        """The sum against its spread under random signs, which a few rows cannot carry far.

        A small segment may also lack the baseline's rare large errors by chance. Half of Johnson's correction allows
        for that, since this ratio is less sensitive to skew than t is.
        """
        far = -float(ndtri(self.alpha / 2))
        far += self.skew * (2 * far**2 + 1) / 12 / len(gains) ** 0.5
        return bool(-gains.sum() > far * float(gains @ gains) ** 0.5)


def _normal(change: Spread) -> Spread:
    return replace(change, freedom=NORMAL_FREEDOM, skew=0.0, extremes=tuple(map(_normal, change.extremes)))
