"""Verdicts, gates and rankings over many data sets."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import comparator
from comparator import InputError
from tests.support import amounts, better_by, codes, forecasts, table

RNG = np.random.default_rng(0)
LEVELS, GAINS = RNG.uniform(0.6, 0.85, 12), RNG.normal(0.03, 0.02, 12)
NAMES = [f"set {number:02}" for number in range(12)]
SCALES = 10.0 ** np.linspace(-2, 6, 12)
RATIOS = np.exp(RNG.normal(-0.1, 0.04, 12))


def by_set(means, metric="accuracy", folds=5, seed=0):
    """Fold scores with exactly these means."""
    noise = np.random.default_rng(seed).normal(0, 0.01, (len(means), folds))
    scores = np.asarray(means)[:, None] * (1 + noise - noise.mean(1, keepdims=True))
    return pd.concat(table({metric: row}).assign(dataset=name) for name, row in zip(NAMES, scores, strict=False))


OLD, NEW = by_set(LEVELS), by_set(LEVELS + GAINS, seed=1)


def across(baseline=OLD, candidate=NEW, verb="compare", **options):
    return getattr(comparator, verb)(baseline, candidate, across="dataset", **options)


def ends(estimate):
    return estimate.low, estimate.high


def test_settings_are_not_averaged_as_if_they_were_repeats():
    means = pd.DataFrame({"dataset": NAMES, "accuracy": LEVELS})
    sides = [pd.concat([means.assign(setting="tuned"), means.assign(setting="plain", accuracy=x)]) for x in (0.2, 0.5)]
    with pytest.raises(InputError, match="--where setting=tuned"):
        across(*sides)


def test_a_metric_that_one_data_set_lacks_still_guards_the_gate():
    old, new = OLD.assign(rmse=by_set(SCALES, "rmse").rmse), NEW.assign(rmse=by_set(2 * SCALES, "rmse", seed=1).rmse)
    verdict = across(old, new.assign(rmse=new.rmse.mask(new.dataset == NAMES[2])), "gate")
    assert verdict.gate.status == "failed"
    assert "data-sets-missing" in codes(verdict)


def test_a_gate_does_not_pass_on_the_data_sets_of_one_metric():
    others = [by_set(times * SCALES[:4], "rmse").assign(dataset=lambda rows: "r" + rows.dataset) for times in (1, 2)]
    verdict = across(pd.concat([OLD, others[0]]), pd.concat([NEW, others[1]]), "gate")
    assert verdict.gate.status == "undecided"


def test_where_tests_only_for_equality():
    with pytest.raises(InputError, match="only ="):
        comparator.compare(OLD, NEW, where={"dataset!": NAMES[0]})


def test_a_geometric_mean_is_no_data_set():
    sides = (pd.DataFrame({"dataset": [*NAMES, "Geomean"], "accuracy": [*x, 0.7]}) for x in (LEVELS, LEVELS + GAINS))
    assert len(across(*sides).data_sets) == 12


def test_the_series_of_a_panel_can_be_the_data_sets():
    assert len(comparator.compare(*forecasts(30, (9, 3), series=6), across="store").data_sets) == 6


def test_a_ranking_of_regressions_over_data_sets_is_on_rmse():
    sides = [side.assign(dataset=side.id % 6) for side in amounts()]
    assert comparator.rank(sides, across="dataset").metric == "rmse"


def test_where_picks_the_models_of_a_ranking(lab):
    long = pd.concat(side.assign(model=name) for name, side in (("a", OLD), ("b", NEW), ("c", OLD)))
    in_a_table = comparator.rank(long, across="dataset", where={"model": ["a", "b"]})
    assert [run.name for run in in_a_table.runs] == ["b", "a"]
    for name, gain in (("a", 0.0), ("b", 0.1), ("c", 0.2)):
        lab.run(better_by(gain), name=name, params={"model": name})
    assert [run.name for run in comparator.rank(experiment=lab.name, where={"model": ["a", "b"]}).runs] == ["b", "a"]


def test_each_data_set_is_one_unit():
    verdict = across()
    assert verdict.outcome == "better"
    assert ends(verdict.primary.difference) == pytest.approx(stats.ttest_1samp(GAINS, 0).confidence_interval())
    assert verdict.primary.p_values.wilcoxon == pytest.approx(stats.wilcoxon(GAINS).pvalue)
    assert verdict.primary.wins == (GAINS > 0).sum()
    assert str(verdict.design) == "12 data sets"


def test_wilcoxon_on_many_sets_is_that_of_published_studies():
    gains = np.random.default_rng(1).normal(0.01, 0.02, 60)
    sides = (pd.DataFrame({"dataset": range(60), "accuracy": 0.7 + change}) for change in (0, gains))
    assert across(*sides).primary.p_values.wilcoxon == pytest.approx(stats.wilcoxon(gains).pvalue)


def test_each_sets_own_verdict_is_that_of_where():
    for each in across().data_sets:
        alone = comparator.compare(OLD, NEW, where={"dataset": each.name})
        assert each.difference == alone.primary.difference
        assert each.outcome == alone.outcome


def test_a_large_sure_gain_on_one_set_does_not_carry_the_rest():
    verdict = across(candidate=by_set(LEVELS + np.array([0.12, *[-0.002] * 11])))
    assert verdict.data_sets[0].outcome == "better"
    assert verdict.outcome == "inconclusive"


@pytest.mark.parametrize(("metric", "sign"), [("rmse", 1), ("neg_root_mean_squared_error", -1)])
def test_errors_on_different_scales_give_a_relative_change(metric, sign):
    verdict = across(by_set(sign * SCALES, metric), by_set(sign * SCALES * RATIOS, metric), metrics=metric)
    expected = np.expm1(stats.ttest_1samp(np.log(RATIOS), 0).confidence_interval())
    assert verdict.outcome == "better"
    assert ends(verdict.primary.difference) == pytest.approx(sorted(sign * expected))
    assert verdict.primary.baseline.value == pytest.approx(sign * stats.gmean(SCALES))


def test_the_margin_of_a_relative_change_is_a_share():
    sides = by_set(SCALES, "rmse"), by_set(SCALES * RATIOS, "rmse")
    assert across(*sides, margin=0.03).summary.endswith("by more than 3%.")
    assert across(*sides, margin=0.2).outcome == "equivalent"


def test_an_error_of_zero_counts_as_the_largest_change():
    verdict = across(by_set(SCALES, "rmse"), by_set(SCALES * [0, *RATIOS[1:]], "rmse"))
    assert verdict.primary.difference.value == pytest.approx(stats.gmean([min(RATIOS[1:]), *RATIOS[1:]]) - 1)


@pytest.mark.long
def test_equal_recipes_are_seldom_called_better():
    rng, outcomes = np.random.default_rng(0), []
    for _ in range(200):
        sides = (pd.DataFrame({"dataset": NAMES[:6], "rmse": SCALES[:6] * rng.lognormal(0, 1, 6)}) for _ in range(2))
        outcomes.append(across(*sides, resamples=99).outcome)
    assert 0 < outcomes.count("better") <= 10


@pytest.mark.parametrize(
    "shape",
    [
        lambda wide: wide,
        lambda wide: wide.melt("dataset", var_name="model", value_name="accuracy"),
        lambda wide: pd.concat([wide, pd.DataFrame([{"dataset": "Average", "old": 0.7, "new": 0.9}])]),
    ],
    ids=["wide", "long", "with an average"],
)
def test_one_score_a_set_needs_no_flag(shape):
    shape(pd.DataFrame({"dataset": NAMES, "old": LEVELS, "new": LEVELS + GAINS})).to_csv("accuracy.csv", index=False)
    verdict = comparator.compare("accuracy.csv#old", "accuracy.csv#new")
    assert ends(verdict.primary.difference) == pytest.approx(ends(across().primary.difference))
    assert {each.outcome for each in verdict.data_sets} == {None}
    assert [run.name for run in comparator.rank("accuracy.csv").runs] == ["new", "old"]


def test_unnamed_runs_on_a_set_are_averaged_however_many_they_are():
    verdict = across(OLD.drop(columns="fold"), NEW.groupby("dataset").accuracy.mean().reset_index())
    assert ends(verdict.primary.difference) == pytest.approx(ends(across().primary.difference))


def test_many_scores_of_an_unknown_design_give_no_own_verdict():
    verdict = across(by_set(LEVELS, folds=30), by_set(LEVELS + GAINS, folds=30, seed=1))
    assert verdict.outcome == "better"
    assert {each.difference.low for each in verdict.data_sets} == {None}


def test_predictions_of_many_sets():
    parts = [
        [side.assign(dataset=name) for side in amounts(rows=100, seed=seed)] for seed, name in enumerate(NAMES[:4])
    ]
    old, new = (pd.concat(side) for side in zip(*parts, strict=True))
    errors = [[np.sqrt(((side.y_true - side.y_pred) ** 2).mean()) for side in pair] for pair in parts]
    expected = stats.gmean([after / before for before, after in errors]) - 1
    assert across(old, new).primary.difference.value == pytest.approx(expected)
    with pytest.raises(InputError, match="--across dataset"):
        comparator.compare(old, new)


def test_crashing_on_the_hard_sets_is_no_way_to_win():
    crashed = NEW.assign(accuracy=NEW.accuracy.mask(NEW.dataset > NAMES[6]))
    verdict = across(candidate=crashed)
    assert verdict.outcome == "inconclusive"
    assert "data-sets-missing" in codes(verdict)


def test_a_set_that_one_side_lacks_keeps_a_gate_undecided():
    assert across(verb="gate").gate.status == "passed"
    assert across(candidate=NEW[NEW.dataset != NAMES[0]], verb="gate").gate.status == "undecided"


def test_a_ranking_compares_pairs_directly():
    sides = {"old": OLD, "new": NEW, "twin": by_set(LEVELS + GAINS + RNG.normal(0, 0.01, 12))}
    ranking = comparator.rank(sides, across="dataset")
    assert {run.name for run in ranking.runs if run.contender} == {"new", "twin"}
    direct = across(sides[ranking.runs[0].name], OLD, confidence=0.975)
    assert ranking.runs[-1].distance == direct.primary.difference


def test_a_run_on_the_easy_sets_alone_does_not_lead():
    easy = OLD[OLD.dataset.isin(np.array(NAMES)[np.argsort(LEVELS)[-8:]])]
    assert comparator.rank({"easy": easy, "new": NEW}, across="dataset").runs[0].name == "new"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"across": "fold"}, "not data sets"),
        ({"across": "site"}, "no column 'site'"),
        ({"across": "dataset", "where": {"dataset": NAMES[0]}}, "it takes two"),
        ({"across": "dataset", "slices": "fold"}, "cannot be sliced"),
        ({"across": "dataset", "rule": "classic"}, "classic"),
        ({"where": {"dataset": "other"}}, "No row"),
    ],
)
def test_what_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        comparator.compare(OLD, NEW, **options)


def log_one_run(lab, scores, **facts):
    lab.run({"accuracy": scores}, **facts)


def log_one_value(lab, scores, **facts):
    lab.run(points=[("accuracy", np.mean(scores), 0)], **facts)


def log_a_run_a_fold(lab, scores, params, tags):
    for fold, score in enumerate(scores):
        lab.run(points=[("accuracy", score, 0)], params={**params, "fold": fold}, tags=tags)


@pytest.mark.parametrize("log", [log_one_run, log_one_value, log_a_run_a_fold])
def test_runs_with_the_data_set_as_a_parameter(lab, command, log):
    for model, side in {"old": OLD, "new": NEW}.items():
        for name in NAMES[:4]:
            log(lab, list(side.accuracy[side.dataset == name]), params={"dataset": name}, tags={"model": model})
    sources = [f"search:tags.model = '{model}'" for model in ("old", "new")]
    assert command("compare", *sources, "--across", "dataset").status == 0
    stored = comparator.load_verdict(lab.verdicts()[0].info.run_id)
    assert ends(stored.primary.difference) == pytest.approx(stats.ttest_1samp(GAINS[:4], 0).confidence_interval())
    assert "plots/data_sets.png" in stored.files
    assert comparator.rank(experiment=lab.name, across="dataset").runs[0].name == "new"
    if log is not log_one_value:
        with pytest.raises(InputError, match="--across dataset"):
            comparator.compare(*sources)
        assert comparator.compare(*sources, where={"dataset": NAMES[1]}).primary.gain == pytest.approx(GAINS[1])


def test_a_parent_with_a_child_for_each_data_set(lab):
    parents = [lab.run(), lab.run()]
    for parent, means in zip(parents, (LEVELS, LEVELS + GAINS), strict=True):
        for name, mean in zip(NAMES[:3], means, strict=False):
            lab.run(points=[("accuracy", mean, 0)], tags={"dataset": name}, parent=parent)
    assert across(*parents).primary.gain == pytest.approx(GAINS[:3].mean())
