from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk

from comparator.evidence.scale import Scale
from comparator.metrics.catalogue import METRICS
from comparator.metrics.rows import Rows

ORACLES = {
    "kappa": lambda r: sk.cohen_kappa_score(r.truth, r.label, labels=r.scale.labels, weights="quadratic"),
    "kappa_linear": lambda r: sk.cohen_kappa_score(r.truth, r.label, labels=r.scale.labels, weights="linear"),
    "kappa_unweighted": lambda r: sk.cohen_kappa_score(r.truth, r.label),
    "accuracy": lambda r: sk.accuracy_score(r.truth, r.label),
    "balanced_accuracy": lambda r: sk.balanced_accuracy_score(r.truth, r.label),
    "macro_f1": lambda r: sk.f1_score(r.truth, r.label, average="macro"),
    "mcc": lambda r: sk.matthews_corrcoef(r.truth, r.label),
    "auc": lambda r: sk.roc_auc_score(r.truth, positive_or_all(r), multi_class="ovr"),
    "log_loss": lambda r: sk.log_loss(r.truth, r.probabilities),
    "brier": lambda r: sk.brier_score_loss(r.truth, positive_or_all(r)),
    "mse": lambda r: sk.mean_squared_error(r.target, r.score),
    "rmse": lambda r: sk.root_mean_squared_error(r.target, r.score),
    "mae": lambda r: sk.mean_absolute_error(r.target, r.score),
    "r2": lambda r: sk.r2_score(r.target, r.score),
}
every_metric = pytest.mark.parametrize("name", METRICS)
every_size = pytest.mark.parametrize("classes", [2, 5])


def positive_or_all(rows):
    return rows.probabilities[:, 1] if rows.probabilities.shape[1] == 2 else rows.probabilities


def sample(classes, size=3000):
    rng = np.random.default_rng(classes)
    truth = rng.choice(classes, size, p=np.arange(1, classes + 1) / sum(range(classes + 1)))
    votes = 1 + rng.integers(0, 5, (size, classes)) + 2 * np.eye(classes)[truth]  # few values, so many ties
    chances = votes / votes.sum(1, keepdims=True)
    forms = {"label": chances.argmax(1), "score": chances @ np.arange(classes), "probabilities": chances}
    return Rows.of(Scale(tuple(range(classes))), truth=truth, target=truth, **forms)


@every_metric
@every_size
def test_value_matches_scikit_learn(name, classes):
    rows = sample(classes)
    assert METRICS[name](rows)[0] == pytest.approx(ORACLES[name](rows), rel=1e-12)


@every_metric
@every_size
def test_influence_matches_leaving_a_row_out_of_scikit_learn(name, classes):
    rows = sample(classes)
    whole, without = ORACLES[name](rows), partial(np.delete, np.arange(len(rows)))
    jackknife = [(len(rows) - 1) * (whole - ORACLES[name](rows.take(without(row)))) for row in range(6)]
    assert METRICS[name](rows)[1][:6] == pytest.approx(jackknife, rel=0.02, abs=0.003)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if metric.of_table])
@pytest.mark.parametrize("label", [[0, 3, 3, 1, 4, 0], [1] * 6])
def test_absent_classes_and_constant_predictions(name, label):
    rows = Rows.of(Scale((0, 1, 2, 3, 4)), truth=np.array([0, 1, 3, 3, 1, 0]), label=np.array(label))
    value, influence = METRICS[name](rows)
    assert value == pytest.approx(ORACLES[name](rows))
    assert np.isfinite(influence).all()
