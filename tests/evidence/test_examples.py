import json
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import comparator
from tests.support import codes


def passes(gained, lost, both, neither):
    """Two tables of pass or fail with these counts."""
    pairs = [(0, 1)] * gained + [(1, 0)] * lost + [(1, 1)] * both + [(0, 0)] * neither
    return [pd.DataFrame({"id": range(len(pairs)), "correct": own}) for own in zip(*pairs, strict=True)]


def scores(count=300, gain=0.1, seed=0):
    rng = np.random.default_rng(seed)
    difficulty = rng.normal(size=count)
    return [
        pd.DataFrame({"id": range(count), "score": difficulty + rng.normal(each, 0.3, count)}) for each in (0, gain)
    ]


def ends(estimate):
    return [estimate.low, estimate.high]


def test_numbers_get_the_paired_t_interval():
    old, new = scores()
    verdict = comparator.compare(old, new.sample(frac=1, random_state=0))
    expected = stats.ttest_rel(new.score, old.score).confidence_interval()
    assert ends(verdict.primary.difference) == pytest.approx(list(expected), abs=2e-3)
    assert verdict.outcome == "better"
    assert "Judged on 300 examples" in str(verdict)


def test_pass_or_fail_gets_mcnemars_test_and_bonett_and_prices_interval():
    # The 21 children of Bentur and others (2009), by the formula in R's contingencytables.
    metric = comparator.compare(*passes(1, 7, 1, 12)).primary
    assert ends(metric.difference) == pytest.approx([-0.508, -0.013], abs=1e-3)
    assert metric.p_values.row_permutation == pytest.approx(stats.binomtest(1, 8).pvalue)
    assert metric.outcome == "inconclusive"


@pytest.mark.parametrize("words", [(False, True), ("no", "yes"), ("FAIL", "Pass"), ("false", "TRUE")])
@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_scores_may_be_booleans_or_words(words, suffix):
    sides = passes(20, 2, 30, 8)
    for name, side in zip("ab", sides, strict=True):
        saved = side.assign(correct=np.array(words)[side.correct], question="What is it?")
        options = {"orient": "records", "lines": True} if suffix == "jsonl" else {"index": False}
        getattr(saved, f"to_{suffix.removesuffix('l')}")(f"{name}.{suffix}", **options)
    assert comparator.compare(f"a.{suffix}", f"b.{suffix}").metrics == comparator.compare(*sides).metrics


def test_repeated_answers_are_averaged_and_add_no_examples():
    old, new = scores()
    twice = [pd.concat([side.assign(score=side.score + step) for step in (-1, 1)]) for side in (old, new)]
    assert ends(comparator.compare(*twice).primary.difference) == pytest.approx(
        ends(comparator.compare(old, new).primary.difference)
    )


@pytest.mark.parametrize("column", ["group", "session_id", "source_document", "doc_id"])
def test_groups_are_the_units(column):
    old, new = (side.rename(columns={"id": "question_id"}).assign(**{column: side.id // 10}) for side in scores())
    verdict = comparator.compare(old, new)
    expected = stats.ttest_rel(*(side.groupby(column).score.mean() for side in (new, old))).confidence_interval()
    assert "300 questions of 30 groups" in str(verdict)
    assert ends(verdict.primary.difference) == pytest.approx(list(expected), abs=3e-3)


def test_a_gate_tries_other_ids_as_groups():
    old, new = (side.assign(template_id=side.id // 30) for side in scores(gain=0))
    new["score"] += np.repeat([1, 1, 1, 1, 1, 1, -0.8, -0.8, -0.8, -0.8], 30)
    verdict = comparator.gate(old, new)
    assert verdict.outcome == "better"
    assert "--column group=template_id" in verdict.gate.rules[0].remedy


@pytest.mark.parametrize(
    "crash", [lambda side: side.assign(correct=side.correct.where(side.id < 10)), lambda side: side[:10]]
)
def test_crashes_never_help_a_candidate(crash):
    old, new = passes(10, 0, 20, 0)
    verdict = comparator.gate(old, crash(new), accept="unscored")
    assert verdict.outcome == "inconclusive"
    assert verdict.primary.over_examples.candidate_unscored == 20
    assert not verdict.gate.passed
    assert comparator.compare(old, crash(new), unscored={"correct": 0}).primary.candidate.value == pytest.approx(1 / 3)


def test_one_crash_blocks_a_gate_until_it_is_given_a_score():
    old, new = passes(30, 1, 20, 9)
    new = new.assign(correct=new.correct.astype(object).mask(new.id == 0, "error"))
    verdict = comparator.gate(old, new)
    assert verdict.outcome == "better"
    assert "--unscored correct=0" in verdict.gate.rules[0].remedy
    assert comparator.gate(old, new, unscored={"correct": 0}).gate.passed


def test_a_crashed_repeat_is_not_hidden_by_the_other_answers():
    old, new = passes(30, 1, 20, 9)
    assert "unscored" in codes(comparator.compare(old, pd.concat([new, new[:1].assign(correct=np.nan)])))


def test_examples_that_both_crashed_on_count_against_a_floor():
    old, new = (side.assign(correct=side.correct.where(side.id < 60)) for side in passes(30, 0, 70, 0))
    assert comparator.gate(old, new, at_least={"correct": 0.8}).gate.status == "undecided"


def test_no_less_correct_and_cheaper():
    old, new = (
        side.assign(total_tokens=level + side.id % 7)
        for side, level in zip(passes(5, 5, 400, 90), (900, 500), strict=True)
    )
    policy = {"metrics": ["tokens"], "rules": [{"metric": "correct", "require": "not_worse", "margin": 0.03}]}
    assert comparator.gate(old, new, policy=policy).gate.passed
    assert comparator.gate(new, old, policy=policy).gate.status == "failed"
    assert list(comparator.compare(old, new).metrics) == ["correct"]


@pytest.mark.parametrize("name", ["drift", "no_errors", "attack_success_rate"])
def test_a_score_of_unknown_direction_asks(name):
    sides = [side.rename(columns={"score": name}) for side in scores()]
    with pytest.raises(comparator.InputError, match=f"{name}:min"):
        comparator.compare(*sides)
    assert comparator.compare(*sides, metrics=f"{name}:min").outcome == "worse"


def test_a_name_can_say_that_lower_is_better():
    assert comparator.compare(*(side[["id"]].assign(wer=side.score + 9) for side in scores())).outcome == "worse"


def test_another_scale_on_one_side_does_not_pass():
    old, new = passes(2, 20, 30, 8)
    assert "--accept miscoded" in str(comparator.gate(old, new.assign(correct=1 + 4 * new.correct)))


def test_ten_rows_of_accuracy_could_be_folds():
    sides = [side[["id"]].assign(accuracy=side.score / 10 + 0.5) for side in scores(10)]
    with pytest.raises(comparator.InputError, match="could be folds or examples"):
        comparator.compare(*sides)


def test_a_score_that_is_really_the_truth_is_not_compared_with_itself():
    sides = [side.assign(output=side.score, score=side.id % 6) for side in scores()]
    with pytest.raises(comparator.InputError, match="--column y_true=score"):
        comparator.compare(*sides)


def test_a_row_for_each_metric_is_not_averaged():
    sides = [side.assign(toxicity=1 - side.correct) for side in passes(20, 2, 30, 8)]
    long = [side.melt("id", var_name="metric", value_name="score") for side in sides]
    assert comparator.compare(*long).metrics == comparator.compare(*sides).metrics


def test_epochs_are_not_taken_for_repeated_answers():
    sides = [pd.concat([side.assign(epoch=epoch) for epoch in (1, 2, 3)]) for side in scores()]
    with pytest.raises(comparator.InputError, match="one for each epoch"):
        comparator.compare(*sides)
    assert comparator.compare(*sides, columns={"repeat": "epoch"}).outcome == "better"


def test_wrong_answers_that_were_never_written_do_not_help():
    right = np.random.default_rng(0).random(1000) < 0.6
    old = pd.DataFrame({"id": np.arange(1000) // 5, "correct": right})
    verdict = comparator.gate(old, old[right | (old.index % 2 == 0)], accept="unscored")
    assert verdict.outcome == "inconclusive"
    assert "unscored" in codes(verdict)


def test_a_question_that_recurs_under_new_ids_is_one_unit():
    sides = [side.assign(question="What is " + (side.id // 10).astype(str)) for side in scores()]
    assert comparator.compare(*sides).design.groups == 30


@pytest.mark.parametrize("answers", [1, 3])
def test_a_seed_for_each_request_changes_nothing(answers):
    sides = [pd.concat([side] * answers, ignore_index=True) for side in passes(20, 2, 30, 8)]
    seeded = (side.assign(seed=side.index + 7) for side in sides)
    assert comparator.compare(*seeded).metrics == comparator.compare(*sides).metrics


def test_other_examples_are_refused():
    old, new = scores()
    with pytest.raises(comparator.InputError, match="share only 50"):
        comparator.compare(old, new.assign(id=new.id + 250))


def test_slices_and_rankings():
    tables = {f"gain {gain}": scores(gain=gain)[1].assign(half=np.arange(300) % 2) for gain in (0, 0.01, 0.5)}
    pd.concat([table.assign(model=name) for name, table in tables.items()]).to_csv("all.csv", index=False)
    ranking = comparator.rank("all.csv")
    assert [(run.name, run.contender) for run in ranking.runs] == [
        ("gain 0.5", True),
        ("gain 0.01", False),
        ("gain 0", False),
    ]
    sliced = comparator.compare("all.csv#gain 0", "all.csv#gain 0.5", slices="half").slices
    assert [(part.value, part.rows, part.outcome) for part in sliced] == [("0", 150, "better"), ("1", 150, "better")]


def test_a_column_for_each_model():
    old, new = scores()
    pd.DataFrame({"id": old.id, "old": old.score, "new": new.score}).to_csv("wide.csv", index=False)
    assert comparator.compare("wide.csv#old", "wide.csv#new").outcome == "better"


def test_log_scores_from_any_loop(lab):
    runs = []
    for side in passes(20, 2, 30, 8):
        rows = [
            {"id": f"q{n}", "nice": "yes" if ok else "no", "drift": 1 - ok, "topic": "t"} for n, ok in side.to_numpy()
        ]
        with mlflow.start_run() as run:
            comparator.log_scores(rows, higher_is_better=["nice"], lower_is_better=["drift"], slices=["topic"])
        runs.append(run.info.run_id)
    verdict = comparator.gate(*runs, slices="topic")
    assert verdict.gate.passed
    assert {name: metric.difference.value for name, metric in verdict.metrics.items()} == pytest.approx(
        {"nice": 0.3, "drift": -0.3}
    )
    assert comparator.load_verdict(lab.verdicts()[0].info.run_id) == verdict
    assert "plots/examples.png" in verdict.files
    assert comparator.inspect(runs[1])["examples"]["means"]["nice"] == pytest.approx(50 / 60)


def test_log_scores_stores_no_text_unasked(lab):
    with mlflow.start_run(), pytest.raises(comparator.InputError, match="no scores in answer"):
        comparator.log_scores({"id": [1, 2], "correct": [True, False], "answer": ["my secret", "yours"]})


def write(name, content):
    lines = "\n".join(map(json.dumps, content)) if name.endswith("l") else json.dumps(content)
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(lines)
    return name


def harness_samples(side, prefix=""):
    return [
        {"doc_id": n, "doc": {"question": f"{prefix}{n}?"}, "target": "4", "filtered_resps": ["4"], "filter": name,
         "metrics": ["exact_match", "bleu"], "doc_hash": f"{prefix}{n}", "exact_match": value, "bleu": ["4", "4"]}
        for n, ok in side.to_numpy().tolist()
        for name, value in (("strict-match", ok), ("flexible-extract", 1.0))
    ]  # fmt: skip


def test_lm_evaluation_harness_files_and_folders():
    sides = passes(20, 2, 30, 8)
    for model, side in zip(("old", "new"), sides, strict=True):
        for task in ("add", "multiply"):
            write(f"{model}/samples_{task}_2026-01-21T03-44-18.5.jsonl", harness_samples(side, task))
    verdict = comparator.compare("old", "new", slices="task")
    assert list(verdict.metrics) == ["exact_match/strict-match", "exact_match/flexible-extract"]
    assert verdict.primary.difference.value == pytest.approx(0.3)
    assert verdict.design.rows == 120
    assert "bleu is no mean" in str(verdict)
    with pytest.raises(comparator.InputError, match="what is asked or expected in 60 examples"):
        comparator.compare(*(next(Path(folder).glob(f"*{task}*")) for folder, task in (("old", "add"), ("new", "mul"))))


def test_inspect_logs():
    def log(side, crashed=()):
        samples = [
            {"id": n, "epoch": epoch, "target": "4", "metadata": {"topic": "sums"}}
            | (
                {"scores": {}, "error": {"message": "no"}}
                if n in crashed
                else {"scores": {"match": {"value": "C" if ok else "I"}}}
            )
            for n, ok in side.to_numpy().tolist()
            for epoch in (1, 2)
        ]
        return {"version": 2, "status": "success", "eval": {"task": "sums"}, "samples": samples}

    old, new = passes(20, 2, 30, 8)
    verdict = comparator.compare(write("a.json", log(old)), write("b.json", log(new, crashed=[59])), slices="topic")
    assert verdict.primary.difference.value == pytest.approx(18 / 59)
    assert verdict.primary.over_examples.candidate_unscored == 1


def test_promptfoo_results():
    results = [
        {"provider": {"id": "echo", "label": ""}, "prompt": {"label": prompt}, "vars": {"n": n},
         "testIdx": 2 * n + again, "success": bool(ok), "score": ok, "latencyMs": 9,
         "failureReason": 2 if (n, prompt) == (59, "new {{n}}") else 1 - ok}
        for prompt, side in zip(("old {{n}}", "new {{n}}"), passes(20, 2, 30, 8), strict=True)
        for n, ok in side.to_numpy().tolist()
        for again in (0, 1)
    ]  # fmt: skip
    write("results.json", {"evalId": "e", "results": {"version": 3, "results": results}})
    verdict = comparator.compare("results.json#prompt1", "results.json#prompt2")
    assert verdict.design.rows == 60
    assert verdict.metrics["pass"].difference.value == pytest.approx(18 / 59)
    assert "unscored" in codes(verdict)
