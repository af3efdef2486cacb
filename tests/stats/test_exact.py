from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import comparator
from comparator.stats.exact import sign_flip, wilcoxon
from tests.support import table


def enumerated(sizes, signs):
    """The share of all signings whose sum is as far from zero, in exact arithmetic."""
    seen = abs(sum(size * sign for size, sign in zip(sizes, signs, strict=True)))
    sums = [sum(map(Fraction.__mul__, sizes, each)) for each in product((1, -1), repeat=len(sizes))]
    return sum(abs(total) >= seen for total in sums) / len(sums)


@given(st.lists(st.tuples(st.integers(50, 62), st.integers(50, 62)), min_size=2, max_size=9))
def test_exact_tests_match_enumeration_through_ties_and_rounding(hundredths):
    baseline, candidate = np.array(hundredths).T
    changes = [int(change) for change in candidate - baseline if change]
    signs = [1 if change > 0 else -1 for change in changes]
    ranks = [Fraction(rank) for rank in stats.rankdata(np.abs(changes))]
    verdict = comparator.compare(table(kappa=baseline / 100), table(kappa=candidate / 100), design="kfold")
    assert verdict.primary.p_values.wilcoxon == pytest.approx(enumerated(ranks, signs))
    assert verdict.primary.p_values.permutation == pytest.approx(enumerated([Fraction(abs(c)) for c in changes], signs))


def test_forty_folds_are_exact():
    test = sign_flip(np.array([1.0] * 27 + [-1.0] * 13), 99, 0)
    assert test.method == "exact"
    assert test.p == pytest.approx(stats.binomtest(27, 40).pvalue)


@pytest.mark.parametrize(("wins", "losses"), [(38, 22), (2050, 1950)])
def test_sampled_permutation_is_near_the_binomial(wins, losses):
    test = sign_flip(np.array([1.0] * wins + [-1.0] * losses), 99_999, 0)
    assert test.p == pytest.approx(stats.binomtest(wins, wins + losses).pvalue, abs=0.006)


def test_a_few_large_terms_are_not_drowned_by_the_normal_approximation():
    assert sign_flip(np.array([1.0] * 4 + [1e-6, -1e-6] * 5000), 99_999, 0).p >= 0.06


def test_sampled_permutation_is_never_zero():
    assert sign_flip(np.arange(1.0, 61), 999, 0).p == 1 / 1000


def test_wilcoxon_on_very_many_scores_matches_scipy():
    values = np.random.default_rng(0).normal(0.05, 1, 800).round(1)
    assert wilcoxon(values) == pytest.approx(stats.wilcoxon(values, method="approx").pvalue)
