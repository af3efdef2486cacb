"""scikit-learn negates losses. However they are named, the model with the smaller error must win."""

import mlflow
import numpy as np
import pytest
from sklearn import metrics as sk

import comparator
from comparator import InputError
from tests.support import FAR_BETTER, V12, codes, predictions, table

POOR, GOOD = predictions(errors=(1.0, 0.3))
LARGE, SMALL = np.array(V12["loss"]), np.array(V12["loss"]) - [1, 1.1, 1, 0.9, 1]


def test_a_negated_name_is_negated_in_predictions_too():
    verdict = comparator.compare(GOOD, POOR, metrics="neg_mean_squared_error")
    assert verdict.outcome == "worse"
    assert verdict.primary.candidate.value == pytest.approx(-sk.mean_squared_error(POOR.y_true, POOR.y_score))


def test_a_ranking_on_a_negated_name_is_led_by_the_smallest_error():
    assert comparator.rank({"poor": POOR, "good": GOOD}, metrics="neg_mean_squared_error").runs[0].name == "good"


def test_negated_scores_under_a_plain_name_are_turned_back():
    verdict = comparator.compare(table(test_rmse=-LARGE), table(test_rmse=-SMALL), metrics="rmse")
    assert verdict.outcome == "better"
    assert verdict.primary.candidate.value == pytest.approx(SMALL.mean())


def test_turning_back_is_said_and_the_only_metric_decides():
    verdict = comparator.compare(table(test_rmse=-LARGE), table(test_rmse=-SMALL))
    assert verdict.outcome == "better"
    assert "negated" in codes(verdict)


@pytest.mark.parametrize("name", ["rmse", "loss"])
def test_one_side_negated_is_refused(name):
    with pytest.raises(InputError, match="one may be negated"):
        comparator.compare(table({name: SMALL}), table({name: -LARGE}))


def test_a_loss_that_is_negative_in_some_folds_is_refused():
    with pytest.raises(InputError, match="only some folds"):
        comparator.compare(table(mse=LARGE), table(mse=SMALL * [1, 1, -1, 1, 1]))


def test_the_loss_of_a_cross_validate_dump_is_negated():
    verdict = comparator.compare(table(fit_time=LARGE, test_loss=-SMALL), table(fit_time=LARGE, test_loss=-LARGE))
    assert verdict.outcome == "worse"


def test_a_named_loss_is_turned_back_in_a_run(lab):
    def logged(values):
        with mlflow.start_run() as run:
            comparator.log_folds({"loss": values}, loss="neg_mean_squared_error", design="kfold")
        return run.info.run_id

    assert comparator.gate(logged(-SMALL), logged(-LARGE), design="kfold").gate.status == "failed"


def test_a_bare_loss_may_really_be_negative_so_it_is_asked_about():
    sides = table(loss=-SMALL), table(loss=-LARGE)
    with pytest.raises(InputError, match="--metric loss:max or --metric loss:min"):
        comparator.compare(*sides)
    assert comparator.compare(*sides, metrics="loss:min").outcome == "better"
    assert comparator.compare(*sides, metrics="loss:max").outcome == "worse"


def test_a_gate_does_not_rest_on_the_sign_of_a_second_metric():
    sides = table(kappa=V12["kappa"], loss=-LARGE), table(kappa=FAR_BETTER["kappa"], loss=-SMALL)
    assert comparator.compare(*sides).outcome == "better"
    assert comparator.gate(*sides, design="kfold").gate.status == "undecided"
    assert comparator.gate(*sides, design="kfold", metrics="kappa,loss:max").gate.passed


def test_a_likelihood_that_only_sounds_negated_keeps_its_sign():
    sides = table(neg_log_likelihood=LARGE), table(neg_log_likelihood=SMALL)
    assert comparator.compare(*sides, metrics="neg_log_likelihood:min").outcome == "better"


def test_cohens_kappa_is_a_guess_as_a_logged_key():
    unweighted = table(cohen_kappa=[sk.cohen_kappa_score(f.y_true, f.y_pred) for _, f in GOOD.groupby("fold")])
    with pytest.raises(InputError, match="--column kappa=cohen_kappa"):
        comparator.compare(unweighted, GOOD)
    assert comparator.gate(unweighted, GOOD, design="kfold").gate.status == "undecided"
    told = comparator.compare(unweighted, GOOD, metrics="cohen_kappa", columns={"cohen_kappa": "cohen_kappa"})
    assert told.outcome == "equivalent"
    assert "kappa-assumed" in codes(comparator.compare(unweighted, table(cohen_kappa=V12["kappa"])))
