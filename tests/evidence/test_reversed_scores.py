"""A baseline whose scores run backwards would let any candidate pass."""

import numpy as np
import pandas as pd
import pytest

import comparator
from comparator import InputError
from tests.support import codes


def sides(truth, skill=1.5):
    rng, table = np.random.default_rng(0), pd.DataFrame({"id": range(len(truth)), "y_true": truth.astype(int)})
    return [table.assign(y_score=each * truth + rng.normal(size=len(truth))) for each in (-skill, 0.6)]


@pytest.mark.parametrize(("rows", "cycle"), [(30_000, 2), (150_000, 2), (90_000, 5), (50_000, 500)])
def test_they_are_refused_however_rare_or_regular_the_positives_are(rows, cycle):
    with pytest.raises(InputError, match="run against the truth"):
        comparator.compare(*sides(np.arange(rows) % cycle == 0), metrics="auc")


def test_with_too_few_positives_to_refuse_them_a_gate_waits():
    old, new = sides(np.arange(4000) % 500 == 0)
    gate = comparator.gate(old, new.assign(y_score=new.y_score + 5 * new.y_true), metrics="auc").gate
    assert [check.finding for check in gate.rules if check.status != "passed"] == ["miscoded"]


def test_rows_in_a_cycle_still_give_curves():
    truth = np.arange(150_000) % 2 == 0
    assert comparator.compare(*sides(truth, skill=-1), metrics="auc").curves.prevalence == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("folds", [10, 400])
def test_a_model_that_gives_its_training_rows_share_is_not_reversed(folds):
    truth, fold = np.arange(400) < 30, np.arange(400) * folds // 400
    prior = np.array([truth[fold != own].mean() for own in fold])
    _, good = sides(truth)
    verdict = comparator.compare(good.assign(fold=fold, y_score=prior), good.assign(fold=fold), metrics="auc")
    assert "miscoded" not in codes(verdict)
