"""Runs of MLflow's own evaluators, and logged models."""

import re
import shlex

import mlflow
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import comparator
from tests.support import codes

on_mlflow_3 = pytest.mark.skipif(mlflow.__version__.startswith("2."), reason="It came with MLflow 3")
COUNT = 16


@pytest.fixture(autouse=True)
def _one_worker(monkeypatch):
    monkeypatch.setenv("MLFLOW_GENAI_EVAL_MAX_WORKERS", "1")
    monkeypatch.setenv("MLFLOW_GENAI_EVAL_PREDICT_RATE_LIMIT", "0")
    mlflow.tracing.reset()  # or traces go on to an earlier test's store


def evaluate(right, *, live=True, crashes=(), padding="", strict=False, **options):
    """An application that gets the first `right` questions right."""
    from mlflow.genai import scorer

    def answer(context, n):
        if n in crashes:
            raise RuntimeError("overloaded")
        return str(n) if n < right else "?"

    @scorer
    def exact(outputs, expectations):
        return outputs == expectations["answer"]

    @scorer
    def concise(outputs):
        return "yes"

    data = [
        {"inputs": {"context": padding, "n": n}, "expectations": {"answer": str(n)}, "tags": {"parity": str(n % 2)}}
        | ({} if live else {"outputs": answer(padding, n)})
        for n in range(COUNT)
    ]
    scorers = [exact, concise] if strict else [exact]
    return mlflow.genai.evaluate(data=data, scorers=scorers, predict_fn=answer if live else None, **options).run_id


@on_mlflow_3
@pytest.mark.parametrize(("live", "padding"), [(True, ""), (False, "a long context " * 100)])
def test_evaluations_pair_by_their_inputs(any_lab, live, padding):
    old, new = evaluate(4, live=live, padding=padding), evaluate(15, padding=padding)
    verdict = comparator.gate(old, new, slices="parity")
    assert verdict.primary.baseline.value == 4 / COUNT
    assert verdict.primary.over_examples.better == 11
    assert verdict.gate.passed
    assert [part.rows for part in verdict.slices] == [8, 8]


@on_mlflow_3
def test_crashes_and_other_scorers_block_and_latency_is_a_metric(lab):
    old, crashing, stricter = evaluate(2), evaluate(16, crashes=[15]), evaluate(16, strict=True)
    assert comparator.compare(old, crashing).primary.over_examples.candidate_unscored == 1
    assert "--unscored exact=0" in str(comparator.gate(old, crashing))
    assert comparator.gate(
        old, crashing, unscored={"exact": 0}, at_most={"latency_ms": 60_000}, accept="unscored"
    ).gate.passed
    assert "--accept scorers-differ" in str(comparator.gate(old, stricter, metrics="exact"))
    assert not comparator.compare(old, stricter, metrics="latency").primary.higher_is_better


@on_mlflow_3
def test_traces_that_are_scored_again_count_only_their_new_feedback(lab):
    def exact(outputs):
        return True

    first = evaluate(4)
    again = mlflow.genai.evaluate(data=mlflow.search_traces(run_id=first), scorers=[mlflow.genai.scorer(exact)]).run_id
    assert comparator.compare(first, again).primary.difference.value == 1 - 4 / COUNT


@on_mlflow_3
def test_a_registered_application_is_promoted_on_its_evaluation(lab):
    lab.client.create_registered_model(lab.name)
    for right in (3, 15):
        model = mlflow.create_external_model(name="app")
        lab.client.create_model_version(lab.name, f"models:/{model.model_id}")
        evaluate(right, model_id=model.model_id)
    lab.client.set_registered_model_alias(lab.name, "champion", "1")
    assert comparator.gate(f"models:/{lab.name}@champion", f"models:/{lab.name}/2", promote=True).gate.passed
    assert lab.champion() == 2


@pytest.mark.skipif(not mlflow.__version__.startswith("2."), reason="MLflow 3 reads them")
def test_mlflow_2_says_that_traces_need_3(lab):
    with pytest.raises(comparator.InputError, match="need MLflow 3"):
        comparator.inspect(lab.run(tags={"mlflow.runType": "genai_evaluate"}))


@pytest.fixture
def holdout():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 2)), columns=["weak", "strong"])
    return frame.assign(sick=(frame.strong + rng.normal(0, 0.5, 300) > 0).astype(int))


def logged_and_evaluated(holdout, strength, per_row):
    model = LogisticRegression().fit(holdout[["weak", "strong"]], holdout.sick)
    model.coef_ = np.array([[1.0, strength]])
    hit = mlflow.metrics.make_metric(
        eval_fn=lambda predictions, targets: mlflow.metrics.MetricValue(scores=list(1.0 * (predictions == targets))),
        greater_is_better=True,
        name="hit",
    )
    with mlflow.start_run() as training:
        logged = mlflow.sklearn.log_model(model, "model", pip_requirements=[])
    with mlflow.start_run() as evaluation:
        result = mlflow.models.evaluate(
            logged.model_uri,
            holdout.sample(frac=1, random_state=strength),
            targets="sick",
            model_type="classifier",
            extra_metrics=[hit] * per_row,
            evaluator_config={"log_model_explainability": False},
        )
    return training.info.run_id, logged.model_uri, evaluation.info.run_id, result.metrics


@pytest.mark.slow
def test_an_evaluation_is_read_from_its_table(lab, holdout):
    _, models, runs, totals = zip(*(logged_and_evaluated(holdout, each, True) for each in (1, 9)), strict=True)
    for sides, metric in ((runs, "accuracy"), (models, "accuracy"), (runs, "hit")):
        verdict = comparator.gate(*sides, metrics=metric)
        assert verdict.primary.baseline.value == pytest.approx(totals[0]["accuracy_score"])
        assert verdict.gate.passed


@pytest.mark.slow
def test_with_only_totals_the_message_gives_a_command_that_works(lab, holdout, command):
    trainings, models, runs, totals = zip(*(logged_and_evaluated(holdout, each, False) for each in (1, 9)), strict=True)
    holdout.to_parquet("holdout.parquet")
    advice = re.search("comparator (compare .*)", command("compare", *runs).err)[1]
    assert models[0] in advice
    assert command(*shlex.split(advice.replace("OTHER_MODEL", models[1]).replace("COLUMN", "sick"))).status == 0

    verdict = comparator.compare(*(f"runs:/{run}/model" for run in trainings), data="holdout.parquet", target="sick")
    assert verdict.metrics["auc"].candidate.value == pytest.approx(totals[1]["roc_auc"])
    assert "overlap-unchecked" in codes(verdict)


@on_mlflow_3
def test_logged_models_of_one_run_have_their_own_scores(lab):
    with mlflow.start_run() as run:
        models = [mlflow.create_external_model(name=name, source_run_id=run.info.run_id) for name in ("weak", "strong")]
        lab.client.log_outputs(
            run.info.run_id, [mlflow.entities.LoggedModelOutput(each.model_id, 0) for each in models]
        )
        for model, level in zip(models, (0.5, 0.8), strict=True):
            for fold in range(5):
                mlflow.log_metric("cv_kappa", level + fold / 100, step=fold, model_id=model.model_id)
    verdict = comparator.compare(f"models:/{models[0].model_id}", f"runs:/{run.info.run_id}/strong")
    assert verdict.primary.difference.value == pytest.approx(0.3)
