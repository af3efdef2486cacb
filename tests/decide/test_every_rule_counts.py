"""No rule of a gate may vanish on its way from the policy to the checks."""

import numpy as np
import pandas as pd
import pytest

import comparator
from tests.support import RECORDED, better_by

RNG = np.random.default_rng(0)
OLD, NEW = (
    pd.DataFrame({"id": range(400), "correct": RNG.random(400) < right, "latency_ms": RNG.normal(mean, 5, 400)})
    for right, mean in ((0.5, 500), (0.8, 520))
)


@pytest.mark.parametrize("rule", [{"at_most": 50}, {"require": "not_worse", "margin": 5}])
def test_two_spellings_of_one_score_keep_both_rules(rule):
    verdict = comparator.gate(OLD, NEW, policy={"rules": [{"metric": "latency", **rule}]}, at_most={"latency_ms": 1000})
    assert [check.metric for check in verdict.gate.rules if check.status == "failed"][:1] == ["latency"]


@pytest.mark.parametrize(("slowest", "status"), [(40, "passed"), (500, "failed")])
def test_a_ceiling_on_a_logged_number_holds_on_every_data_set(lab, slowest, status):
    for model, gain in (("old", 0), ("new", 0.1)):
        for number, latency in enumerate((30, slowest, 30, 30)):
            facts = {"params": {"dataset": f"d{number}", "model": model}, "tags": RECORDED}
            lab.run(better_by(gain + number / 1000), points=[("latency_ms", latency, 0)], **facts)
    sides = (f"search:params.model = '{model}'" for model in ("old", "new"))
    assert comparator.gate(*sides, across="dataset", at_most={"latency_ms": 50}).gate.status == status


def test_a_floor_counts_the_data_sets_that_scored_nothing():
    old = pd.DataFrame({"dataset": list("abcdefghij"), "reward": [*range(200, 207), 0, 0, 0]})
    new = old.assign(reward=old.reward * RNG.normal(1.5, 0.01, 10))
    floor = comparator.gate(old, new, across="dataset", metrics="reward:max", at_least={"reward": 280}).gate.rules[-1]
    assert floor.estimate.value == pytest.approx(new.reward.mean())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at_most": {"latency": 1}}, "comparator.gate"),
        ({"search_slices": "false"}, "wrong type"),
        ({"unscored": {"correct": np.nan}}, "finite"),
    ],
)
def test_an_option_that_would_not_do_what_it_says_is_refused(options, message):
    with pytest.raises(comparator.InputError, match=message):
        comparator.compare(OLD, NEW, **options)
