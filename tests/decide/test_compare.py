import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import comparator
from comparator import InputError
from tests.support import FAR_BETTER, V12, V13, codes, table

MIRROR = {"better": "worse", "worse": "better"}


def with_changes(changes, **options):
    baseline = np.linspace(0.5, 0.7, len(changes))
    return comparator.compare(table(kappa=baseline), table(kappa=baseline + changes), **options)


@pytest.mark.parametrize(
    ("design", "added"), [("kfold", 1 / 9), ("2x5", 1 / 4), ("5x2", 1), ("shuffle:0.2", 0.25), ("independent", 0)]
)
def test_each_design_has_its_own_variance(design, added):
    changes = np.random.default_rng(1).normal(0.01, 0.02, 10)
    verdict = with_changes(changes, design=design, confidence=0.9)
    widening = {"2x5": 2.375, "shuffle:0.2": 2.375, "5x2": 8}.get(design, 1)
    expected = stats.t.interval(0.9, 9, changes.mean(), changes.std(ddof=1) * (0.1 + added * widening) ** 0.5)
    published = changes.mean() / (changes.std(ddof=1) * (0.1 + added) ** 0.5)
    assert verdict.primary.p_values.corrected_t == pytest.approx(2 * stats.t.sf(abs(published), 9))
    assert (verdict.primary.difference.low, verdict.primary.difference.high) == pytest.approx(expected)
    assert ("p-values-too-small" in codes(verdict)) == (design not in ("kfold", "independent"))
    assert ("same-test-rows" in codes(verdict)) == (design == "independent")


@pytest.mark.parametrize(
    ("mean", "margin", "outcome"),
    [
        (0.05, 0, "better"),
        (0.05, 0.03, "better"),
        (-0.05, 0.03, "worse"),
        (0.05, 0.05, "inconclusive"),
        (0.002, 0.01, "equivalent"),
    ],
)
@pytest.mark.parametrize("rule", ["calibrated", "classic"])
def test_four_outcomes(mean, margin, outcome, rule):
    assert (
        with_changes(mean + np.linspace(-0.002, 0.002, 8), margin=margin, design="kfold", rule=rule).outcome == outcome
    )


def test_a_lower_loss_is_better_and_the_margin_is_the_deciding_metrics_alone():
    verdict = comparator.compare(table(V12), table(FAR_BETTER), metrics=["loss", "kappa"], margin=0.5)
    assert [metric.outcome for metric in verdict.metrics.values()] == ["better", "better"]
    assert verdict.primary.difference.value < 0


def test_under_the_classic_rule_intervals_that_are_apart_decide():
    baseline, candidate = table(kappa=[0.50, 0.51, 0.52]), table(kappa=[0.60, 0.59, 0.58])
    assert comparator.compare(baseline, candidate, rule="classic").outcome == "better"
    assert comparator.compare(baseline, candidate, rule="classic", margin=0.05).outcome == "inconclusive"


@pytest.mark.parametrize("design", ["2x5", "shuffle:0.2"])
def test_the_classic_rule_is_refused_where_rows_are_reused(design):
    with pytest.raises(InputError, match="Leave out --rule classic"):
        with_changes(np.linspace(0, 0.1, 10), design=design, rule="classic")


def test_an_unknown_design_is_guessed_only_where_the_guess_cannot_matter():
    noise = np.linspace(-0.015, 0.015, 10)
    assert "design-assumed" in codes(with_changes(noise[:5]))
    assert with_changes(noise + 0.2).outcome == "better"
    assert with_changes(noise + 0.015, design="kfold").outcome == "better"
    with pytest.raises(InputError, match="--design kfold or --design 5x2"):
        with_changes(noise + 0.015)
    with pytest.raises(InputError, match="--design kfold"):
        with_changes(np.linspace(0.2, 0.21, 11))


def test_metrics_that_disagree_are_named():
    verdict = comparator.compare(
        table(V12), table(kappa=FAR_BETTER["kappa"], loss=np.add(V12["loss"], [1, 1.1, 1, 0.9, 1]))
    )
    assert verdict.summary == "candidate is better than baseline on kappa. On loss, though, it is worse."


def test_more_repeats_of_fold_scores_are_not_advised():
    advice = with_changes(0.018 + 0.01 * stats.zscore(np.arange(5.0), ddof=1)).findings[0]
    assert "More repeats are unlikely" in advice.message
    assert "predictions" in advice.remedy


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"margin": -1}, "zero or more"),
        ({"margin": float("nan")}, "zero or more"),
        ({"confidence": 95}, "as 0.95"),
        ({"rule": "loose"}, "calibrated or classic"),
        ({"design": "5x1"}, "not a design"),
        ({"design": "2x5"}, "There are 5 scores"),
        ({"metrics": ["lift"]}, "lift:max"),
        ({"metrics": ["auc"]}, "It has: kappa, loss"),
        ({"metrics": ["kappa", "kappa"]}, "twice"),
        ({"resamples": 10**9}, "--resamples"),
        ({"seed": -1}, "seed"),
        ({"margin": "0.1"}, "wrong type"),
        ({"confidense": 0.9}, "no option 'confidense'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        comparator.compare(table(V12), table(V13), **options)


def test_a_default_metric_that_only_one_side_has_is_an_error():
    with pytest.raises(InputError, match="candidate has no per-fold loss"):
        comparator.compare(table(V12), table(kappa=V13["kappa"]))


SCORES = st.lists(st.tuples(st.floats(-1, 1), st.floats(-1, 1)), min_size=2, max_size=12)


@given(SCORES, st.sampled_from(["calibrated", "classic"]), st.sampled_from([0, 0.1, 1]))
def test_swapping_the_sides_mirrors_the_verdict(pairs, rule, margin):
    first, second = (table(kappa=side) for side in np.array(pairs).T)
    there = comparator.compare(first, second, design="kfold", rule=rule, margin=margin)
    back = comparator.compare(second, first, design="kfold", rule=rule, margin=margin)
    assert back.outcome == MIRROR.get(there.outcome, there.outcome)
    assert back.primary.p_values == there.primary.p_values
    assert back.primary.difference.gain(False) == there.primary.difference.gain(True)


@given(SCORES)
def test_the_layout_does_not_matter(pairs):
    first, second = (table(kappa=side) for side in np.array(pairs).T)
    by_metric = second.melt("fold", var_name="metric")
    by_column = second.set_index("fold").T.add_prefix("Fold ").rename_axis("metric")
    verdicts = [comparator.compare(first, layout, design="kfold").metrics for layout in (second, by_metric, by_column)]
    assert verdicts[0] == verdicts[1] == verdicts[2]


@given(SCORES, st.randoms())
def test_row_order_and_fold_numbering_do_not_matter(pairs, random):
    first, second = (table(kappa=side) for side in np.array(pairs).T)
    shuffled = second.assign(fold=second.fold + 1).sample(frac=1, random_state=random.randrange(99))
    assert (
        comparator.compare(first, shuffled, design="kfold").metrics
        == comparator.compare(first, second, design="kfold").metrics
    )
