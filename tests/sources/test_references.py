import contextlib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import comparator
from comparator import InputError
from comparator.evidence.design import Design
from comparator.evidence.fold_scores import Fold
from comparator.metrics.names import metric_named
from comparator.sources.fold_names import label_of, split_name
from tests.support import V12, V13


def test_every_way_to_name_a_run(any_lab):
    name, model = f'it\'s "50%" #1 {any_lab.name}', any_lab.name
    run = any_lab.run(V13, name=name)
    any_lab.run(V12, name=name.replace("%", "x"))
    any_lab.client.create_registered_model(model)
    any_lab.client.create_model_version(model, f"runs:/{run}/model", run)
    any_lab.client.set_registered_model_alias(model, "champion", "1")
    address = f"https://mlflow.example/#/experiments/1/runs/{run}"
    for source in (
        run,
        run[:10],
        name,
        f"runs:/{run}",
        address,
        f"{address}/model-metrics?x=1",
        f"models:/{model}/1",
        f"models:/{model}@champion",
    ):
        assert comparator.inspect(source)["source"]["run_id"] == run

    for source, message in [
        (f"models:/{model}x/1", "no registered model"),
        (f"models:/{model}/2", "no version 2"),
        (f"models:/{model}@best", "one of: champion"),
        (f"models:/{model}/Production", "models:/NAME/VERSION"),
        (f"runs:/{run}/folds.csv", "no artifact folds.csv"),
        ("results/absent.csv", "no file results/absent.csv"),
    ]:
        with pytest.raises(InputError, match=message):
            comparator.inspect(source)
    with pytest.raises(InputError, match="against itself"):
        comparator.compare(f"models:/{model}@champion", run)


def test_an_ambiguous_name_or_prefix_lists_its_matches(lab):
    run = lab.run(V12, name="ridge")
    for text in ("ridge", run[:6]):
        other = lab.run(V13, name=text)
        with pytest.raises(InputError, match="matches 2 runs") as error:
            comparator.inspect(text)
        assert all(each in str(error.value) for each in (run, other))


def test_namesakes_are_told_apart(lab):
    verdict = comparator.compare(lab.run(V12, name="ridge"), lab.run(V13, name="ridge"))
    assert verdict.summary.startswith("ridge (candidate) may be better than ridge (baseline)")


PIECES = ["models:/", "runs:/", "search:", "http://h/runs/", "#", "/", "@", "'", '"', "%", "\\", ".csv", "a" * 32]
PIECES += ["x", "shuffle:", "0.", "1", "٣", "²", "fold", "seed", "_", ":", "max", " ", "\x00", "\udcff", "9" * 5000]
FUZZ = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join)


def test_any_source_is_read_or_refused(lab):
    lab.run(V12, name="the only run")

    @given(FUZZ)
    @example("search:")
    def check(text):
        with pytest.raises(InputError):
            comparator.inspect(text)

    check()


@given(FUZZ)
def test_any_design_is_refused_or_survives_being_written(text):
    with contextlib.suppress(InputError):
        design = Design.parse(text)
        assert Design.parse(str(design)).agrees_with(design)
    with contextlib.suppress(InputError):
        assert str(metric_named(str(metric_named(text)))) == str(metric_named(text))


@given(FUZZ, st.integers(0, 999), st.sampled_from(["fold{}", "Fold_{:03}", "FOLD-{}", "cv_fold {}"]))
def test_a_fold_is_found_beside_any_text(text, number, spelling):
    assert split_name(f"{text}/{spelling.format(number)}/qwk")[0].fold == number
    assert isinstance(label_of(text), int | str | None)


@pytest.mark.parametrize("key", ["manifold_3", "scaffold2_kappa", "5fold_kappa", "cv_folds_scored", "f1", "step_3"])
def test_lookalikes_are_not_folds(key):
    assert split_name(key)[0] == Fold()
