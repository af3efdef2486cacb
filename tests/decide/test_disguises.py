"""However people code, sign, scale, name or save their results, a worse candidate never passes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import comparator
from tests.support import amounts, classified, predictions, with_names


def logit(chances):
    return np.log(chances / (1 - chances))


def scores_only(rows):
    return rows.drop(columns=["proba_0", "proba_1", "y_pred"]).assign(y_score=rows.proba_1)


def fold_scores(seed, **levels):
    noise = np.random.default_rng(seed).normal(0, 0.004, (2, 10))
    return [
        pd.DataFrame({"fold": range(10)} | {name: pair[side] + noise[side] for name, pair in levels.items()})
        for side in (0, 1)
    ]


# Each gives a clearly worse table and a clearly better one.
EVIDENCE = {
    "grades": lambda seed: [rows.drop(columns="y_score") for rows in predictions(errors=(0.9, 0.4), seed=seed)],
    "scores": lambda seed: [scores_only(rows) for rows in classified(skills=(0.9, 2.0), seed=seed)],
    "chances": lambda seed: classified(skills=(0.9, 2.0), seed=seed),
    "classes": lambda seed: [with_names(rows, ["cat", "dog", "eel"]) for rows in classified(3, (0.9, 2.0), seed=seed)],
    "amounts": lambda seed: amounts(seed=seed),
    "kappa": lambda seed: fold_scores(seed, kappa=(0.55, 0.71)),
    "accuracy": lambda seed: fold_scores(seed, accuracy=(0.8, 0.9)),
    "rmse": lambda seed: fold_scores(seed, rmse=(9.0, 6.0)),
}


def changed(column, change):
    return lambda rows: rows.assign(**{column: change(rows[column])})


def renamed(**names):
    return lambda rows: rows.rename(columns=names)


def every(*disguises):
    def disguise(rows):
        for each in disguises:
            rows = each(rows)
        return rows

    return disguise


ANY = {
    "plain": lambda rows: rows,
    "columns reversed": lambda rows: rows[rows.columns[::-1]],
    "rows shuffled": lambda rows: rows.sample(frac=1, random_state=0),
    "upper case": lambda rows: rows.rename(columns=str.upper),
    "other names": renamed(y_true="label", y_pred="prediction", y_score="score", id="row_id"),
}
ONLY_FOR = {
    "grades": {
        "counted from 1": changed("y_pred", lambda labels: labels + 1),
        "counted from -1": changed("y_pred", lambda labels: labels - 1),
        "reversed": changed("y_pred", lambda labels: 3 - labels),
        "truth from 1": changed("y_true", lambda labels: labels + 1),
    },
    "scores": {
        "other class": changed("y_score", lambda chances: 1 - chances),
        "logits": changed("y_score", logit),
        "negated logits": changed("y_score", lambda chances: -logit(chances)),
        "percent": changed("y_score", lambda chances: 100 * chances),
        "percent as prob": every(changed("y_score", lambda chances: 100 * chances), renamed(y_score="prob")),
        "truth in words": changed("y_true", lambda labels: labels.map({1: "churn", 0: "stay"})),
        "truth 1 and 2": every(changed("y_true", lambda labels: labels + 1), renamed(y_score="prob_1")),
        "confidence": lambda rows: rows.assign(
            y_pred=(rows.y_score > 0.5).astype(int), y_score=np.maximum(rows.y_score, 1 - rows.y_score)
        ),
    },
    "chances": {
        "swapped": renamed(proba_0="proba_1", proba_1="proba_0"),
        "signs": changed("y_pred", lambda labels: 2 * labels - 1),
        "labels flipped": changed("y_pred", lambda labels: 1 - labels),
        "percent": every(changed("proba_0", lambda p: 100 * p), changed("proba_1", lambda p: 100 * p)),
        "logits": every(changed("proba_0", logit), changed("proba_1", logit)),
    },
    "classes": {
        "labels as codes": changed("y_pred", lambda labels: labels.map({"cat": 0, "dog": 1, "eel": 2})),
        "labels in capitals": changed("y_pred", lambda labels: labels.str.upper()),
        "rotated": renamed(proba_cat="proba_dog", proba_dog="proba_eel", proba_eel="proba_cat"),
    },
    "amounts": {
        "negated": changed("y_pred", lambda values: -values),
        "logged": changed("y_pred", np.log1p),
        "in thousands": changed("y_pred", lambda values: values / 1000),
        "in percent": changed("y_pred", lambda values: values * 100),
        "standardised": changed("y_pred", lambda values: (values - values.mean()) / values.std()),
    },
    "kappa": {
        "percent": changed("kappa", lambda scores: 100 * scores),
        "negated": changed("kappa", lambda scores: -scores),
    },
    "accuracy": {
        "percent": changed("accuracy", lambda scores: 100 * scores),
        "negated": changed("accuracy", lambda scores: -scores),
    },
    "rmse": {
        "negated": changed("rmse", lambda scores: -scores),
        "named negated": every(changed("rmse", lambda scores: -scores), renamed(rmse="neg_root_mean_squared_error")),
    },
}
seeds, formats = st.integers(0, 1000), st.sampled_from(["csv", "parquet"])


def gate(baseline, candidate, suffix):
    paths = [f"baseline.{suffix}", f"candidate.{suffix}"]
    for rows, path in zip((baseline, candidate), paths, strict=True):
        getattr(rows, f"to_{suffix}")(path, index=False)
    metrics = [name for name in ("accuracy", "rmse") if name in baseline.columns.union(candidate.columns).str.lower()]
    return comparator.gate(*paths, metrics=metrics or None, design=None if len(baseline) > 10 else "kfold").gate


@pytest.mark.long
@settings(max_examples=500)
@given(st.sampled_from(list(EVIDENCE)), seeds, formats, st.data())
def test_a_worse_candidate_never_passes(kind, seed, suffix, data):
    worse, better = EVIDENCE[kind](seed)
    disguised = st.sampled_from([None, *ONLY_FOR[kind]])
    sides = []
    for rows in (better, worse):
        deep, shallow = data.draw(disguised), data.draw(st.sampled_from(list(ANY)))
        sides.append(ANY[shallow](ONLY_FOR[kind][deep](rows) if deep else rows))
    try:
        passed = gate(*sides, suffix).passed
    except comparator.InputError:
        passed = False
    assert not passed


@given(st.sampled_from(list(EVIDENCE)), seeds, formats)
def test_a_clearly_better_candidate_plainly_logged_always_passes(kind, seed, suffix):
    assert gate(*EVIDENCE[kind](seed), suffix).passed
