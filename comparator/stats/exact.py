"""Two-sided tests on paired differences."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtr

from comparator.arrays import Array, Floats

EXACT_PERMUTATION = 40
EXACT_WILCOXON = 500
SAMPLED_SIGNS = 256
_SMALLEST = float(np.finfo(float).tiny)

Drawn = Literal["exact", "sampled", "normal approximation", "first order"]


@dataclass(frozen=True)
class Permutation:
    p: float
    method: Drawn
    null: Floats  # all values of the statistic under chance, or a sample of them


def rounding_error(*scores: Floats) -> float:
    """How far apart two differences of these scores can be through rounding alone."""
    largest = max(max(float(values.max()), -float(values.min())) for values in scores)
    # Frameworks that train in single precision log its values widened to double.
    samples = (values[:1000] for values in scores)
    single = largest < 2**20 and any((x == x.astype(np.float32)).all() and (x % 1).any() for x in samples)
    epsilon = float(np.finfo(np.float32 if single else np.float64).eps)
    return max(4 * epsilon * largest, 1e-100)  # the floor keeps squares from underflowing


def snap(differences: Floats, tolerance: float) -> Floats:
    """Make sizes that agree to within `tolerance` equal, and those that near zero, zero."""
    order = np.argsort(np.abs(differences))
    sizes = np.abs(differences)[order]
    starts = np.diff(sizes, prepend=0.0) > tolerance
    snapped = np.empty_like(sizes)
    snapped[order] = np.maximum.accumulate(np.where(starts, sizes, 0.0))
    return np.asarray(np.sign(differences) * snapped + 0.0)


def wilcoxon(differences: Floats, most_exact: int = EXACT_WILCOXON) -> float:
    """Signed-rank p-value with zeros dropped and ties given their mean rank."""
    values = differences[differences != 0]
    _, tie, counts = np.unique(np.abs(values), return_inverse=True, return_counts=True)
    ranks = (2 * np.cumsum(counts) - counts + 1)[tie]  # doubled, so that mean ranks are whole
    smaller = int(min(ranks[values > 0].sum(), ranks[values < 0].sum()))
    if len(values) > most_exact:
        tail = ndtr((2 * smaller - ranks.sum()) / np.linalg.norm(ranks))
    else:
        chances = np.zeros(smaller + 1)
        chances[0] = 1.0
        for rank in ranks:
            chances[rank:] += chances[:-rank].copy()
            chances /= 2
        tail = chances.sum()
    return float(min(1.0, max(2 * tail, _SMALLEST)))


def sign_flip(differences: Floats, resamples: int, seed: int, tolerance: float = 0.0) -> Permutation:
    """Permutation test of the mean difference, flipping each difference's sign."""
    sizes = differences[differences != 0]
    np.abs(sizes, out=sizes)
    reach = abs(differences.sum()) - len(sizes) * tolerance - 1e-12 * sizes.sum()
    if len(sizes) > EXACT_PERMUTATION:
        null = _sampled_sums(sizes, resamples, np.random.default_rng(seed))
        method: Drawn = "sampled" if len(sizes) <= SAMPLED_SIGNS else "normal approximation"
        return Permutation(sampled_p(null, reach), method, null / len(differences))

    # Meet in the middle: for each signing of one half, count the other half's that reach far enough.
    sizes.sort()
    middle = (len(sizes) + 1) // 2
    left, right = (np.sort(_signed_sums(half)) for half in (sizes[:middle], sizes[middle:]))
    beyond = (len(right) - np.searchsorted(right, reach - left)).sum()
    p = min(1.0, 2 * float(beyond) / 2 ** len(sizes))
    if len(sizes) <= 12:
        return Permutation(p, "exact", np.add.outer(left, right).ravel() / len(differences))
    rng = np.random.default_rng(seed)
    return Permutation(p, "exact", (rng.choice(left, 4096) + rng.choice(right, 4096)) / len(differences))


def least_p(differences: int) -> float:
    """The smallest two-sided p-value that an exact test on so many differences can give."""
    return 2.0 ** (1 - min(differences, 1000))


def fewest_for(alpha: float) -> int:
    """How many differences it takes for that p-value to reach alpha."""
    return int(np.ceil(1 - np.log2(alpha)))


def sampled_p(null: Floats, reach: float) -> float:
    """Counts the observed arrangement as a draw, so it is never zero; and undefined draws against us."""
    return (len(null) - int((np.abs(null) < reach).sum()) + 1) / (len(null) + 1)


def _signed_sums(sizes: Array) -> Floats:
    """Under every choice of signs. Leading axes hold many sets of sizes at once."""
    sums = np.zeros((*sizes.shape[:-1], 1))
    for size in sizes.T:
        sums = np.concatenate([sums - size[..., None], sums + size[..., None]], axis=-1)
    return sums


def _sampled_sums(sizes: Floats, draws: int, rng: np.random.Generator) -> Floats:
    """Draw signs for the largest terms. The rest, none of which can dominate, sum to a normal."""
    cut = max(len(sizes) - SAMPLED_SIGNS, 0)
    sizes.partition(cut)
    sums = rng.normal(0, np.linalg.norm(sizes[:cut]), draws)
    largest = np.sort(sizes[cut:])
    eights, rest = np.split(largest, [len(largest) // 8 * 8])
    for signed in (*_signed_sums(eights.reshape(-1, 8)), _signed_sums(rest)):
        sums += signed.take(rng.integers(0, len(signed), draws))
    return sums
