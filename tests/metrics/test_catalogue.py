"""What must hold for every metric, under every name."""

import numpy as np
import pandas as pd
import pytest

import comparator
from comparator.metrics.catalogue import LOSSES, METRICS
from comparator.metrics.names import _HIGHER, _LOWER
from tests.metrics.test_metrics import ORACLES, sample

NAMES = {alias: name for name in METRICS for alias in (name, *(_HIGHER | _LOWER)[name].split())}
NAMES |= {f"neg_{name}": name for name in LOSSES}
ROWS = sample(5, 400)
GOOD = pd.DataFrame({"id": range(400), "fold": np.arange(400) % 5, "y_true": ROWS.truth, "y_pred": ROWS.label})
GOOD = GOOD.assign(**{f"proba_{k}": ROWS.probabilities[:, k] for k in range(5)})
POOR = GOOD[::-1].assign(**{name: GOOD[name].to_numpy() for name in ("id", "fold", "y_true")})


@pytest.mark.parametrize("name", NAMES)
def test_a_name_means_the_same_in_scikit_learn_fold_scores_and_predictions(name):
    from_rows = comparator.compare(POOR, GOOD, metrics=name).primary
    sign = -1 if name.startswith("neg_") else 1
    assert from_rows.candidate.value == pytest.approx(sign * ORACLES[NAMES[name]](ROWS))
    folds = from_rows.over_folds
    tables = (pd.DataFrame({"fold": range(5), name: s}) for s in (folds.baseline_scores, folds.candidate_scores))
    assert from_rows.gain > 0
    assert comparator.compare(*tables, metrics=name).primary.gain > 0


@pytest.mark.parametrize("name", METRICS)
def test_swapping_the_sides_mirrors_and_row_order_does_not_matter(name):
    there = comparator.compare(POOR, GOOD, metrics=name).primary
    back = comparator.compare(GOOD.sample(frac=1, random_state=0), POOR, metrics=name).primary
    assert back.difference.gain(False) == there.difference.gain(True)
