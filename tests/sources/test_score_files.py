import json
from pathlib import Path

import pandas as pd
import pytest

import comparator
from comparator import InputError
from tests.support import V12, V13, codes, scores_of, table

FRAME = table(V13)[["fold", "kappa", "loss"]]
CLEAN = FRAME.to_csv(index=False)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
BOTH = pd.concat([table(V12).assign(Model="old"), table(V13).assign(Model="new #2")])


def read(content, name="scores.csv", **options):
    Path(name.partition("#")[0]).write_bytes(content if isinstance(content, bytes) else content.encode())
    return comparator.compare(table(V12), name, **options)


@pytest.mark.parametrize(
    "content",
    [
        GERMAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n\n,,,,\n"),
        CLEAN.replace("fold,kappa,loss", " Fold ,QWK,Val Loss"),
        FRAME.to_csv(),
        FRAME.to_csv(index=False, decimal=","),
        FRAME.assign(fold=[f"Fold {n}" for n in range(5)])[::-1].to_csv(index=False),
        "sep=;\n" + GERMAN,
        'Kappa, by fold\n"Exported, today",2024\n\n' + CLEAN,
        ("Résultats;;\n;;\n" + GERMAN).replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        FRAME.melt("fold", var_name="metric").to_csv(index=False),
        FRAME.set_index("fold").T.add_prefix("fold_").rename_axis("metric").assign(mean=1).to_csv(),
        pd.concat([FRAME.assign(split="val"), table(V12).assign(split="train")]).to_csv(index=False),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_verdict(content):
    assert read(content).to_dict() == read(CLEAN).to_dict() | {"candidate": read(content).to_dict()["candidate"]}
    assert scores_of(read(content)) == V13


def test_summary_rows_are_left_out_and_named():
    verdict = read(GERMAN + "Mean;0,8883;3,97\nStd. dev.;0,018;0,23\n")
    assert scores_of(verdict) == V13
    assert any("Mean, Std. dev." in finding.message for finding in verdict.findings)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.parquet", FRAME.to_parquet()),
        ("a.parquet", FRAME.set_index("fold").to_parquet()),
        ("a.jsonl", FRAME.to_json(orient="records", lines=True)),
        ("a.json", FRAME.to_json(orient="records")),
        ("a.json", FRAME.to_json(orient="split")),
        ("a.json", FRAME.to_json()),
        ("a.json", json.dumps(FRAME.to_dict("list"))),
        ("a.json", json.dumps({"folds": FRAME.to_dict("records"), "mean": 0.88})),
        ("a.JSON", json.dumps({f"fold_{row.pop('fold')}": row for row in FRAME.to_dict("records")})),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_other_formats(name, content):
    assert scores_of(read(content, name)) == V13


def test_workbooks():
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame([["Kappa by fold"]]).to_excel(book, sheet_name="new", header=False, index=False)
        FRAME.to_excel(book, sheet_name="new", startrow=2, startcol=1, index=False)
        table(V12).to_excel(book, sheet_name="old", index=False)
    verdict = comparator.compare("book.xlsx#old", "book.xlsx#new")
    assert scores_of(verdict, "baseline") == V12
    assert scores_of(verdict) == V13


def test_a_folder_of_per_fold_files():
    Path("run").mkdir()
    for row in FRAME.to_dict("records"):
        Path(f"run/metrics_fold{row.pop('fold') + 1}.json").write_text(json.dumps(row))
    Path("run/config.json").write_text("{}")
    verdict = comparator.compare(table(V12), Path("run"))
    assert scores_of(verdict) == V13
    assert "passed-over" in codes(verdict)


def test_a_long_file_needs_a_pick():
    BOTH.to_csv("all.csv", index=False)
    verdict = comparator.compare("all.csv#old", "all.csv#new #2")
    assert verdict.candidate.name == "new #2"
    assert scores_of(verdict, "baseline") == V12
    assert scores_of(verdict) == V13
    for source in ("all.csv", "all.csv#other"):
        with pytest.raises(InputError, match="#old, #new #2"):
            comparator.compare("all.csv#old", source)
    with pytest.raises(InputError, match="against itself"):
        comparator.compare("all.csv#old", "./all.csv#old")


def test_a_column_a_model():
    table(old_kappa=V12["kappa"], new_kappa=V13["kappa"], ridge=V13["kappa"]).to_csv("wide.csv", index=False)
    assert scores_of(comparator.compare("wide.csv#old", "wide.csv#new")) == {"kappa": V13["kappa"]}
    assert scores_of(comparator.compare("wide.csv#old", "wide.csv#ridge", metrics="kappa")) == {"kappa": V13["kappa"]}


def test_repeats_and_rounds_reveal_the_design():
    twice = pd.concat([FRAME.assign(repeat=1), FRAME.assign(repeat=2)])
    assert comparator.inspect(twice)["design"] == "2x5"
    rounds = comparator.inspect(pd.DataFrame(V13).assign(seed=[7, 42, 123, "mean", "std"]))
    assert rounds["design"] == "independent"
    assert rounds["scores"]["kappa"] == V13["kappa"][:3]


def test_negated_losses():
    frame = table(test_qwk=V13["kappa"], test_neg_log_loss=[-loss for loss in V13["loss"]])
    assert scores_of(comparator.compare(table(V12), frame)) == V13
    plain = table(log_loss=V12["loss"])
    assert comparator.compare(plain, frame, metrics="neg_log_loss").primary.wins == 5


def test_columns_that_only_sound_like_predictions():
    frame = FRAME.assign(pred_time=0.3, class_weight=1, target="grade", dataset="essays").rename(
        columns={"kappa": "oof_kappa"}
    )
    assert scores_of(comparator.compare(table(V12), frame)) == V13


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "no header row"),
        ("a.csv", "fold,kappa\n", "no rows"),
        ("a.csv", "kappa,loss\n0.5,1\n0.6,2\n", "no fold column"),
        ("a.csv", CLEAN + ",0.8883,3.97\n", "only some scores"),
        ("a.csv", CLEAN + "checked by QA\n", "checked by QA"),
        ("a.csv", CLEAN.replace("0.8715", ""), "empty in fold 2"),
        ("a.csv", CLEAN.replace("0.8715", "87%"), "'87%', which is not a number"),
        ("a.csv", CLEAN.replace(".", ","), "Expected 3 fields"),
        ("a.csv", CLEAN.replace("loss", "kappa"), "two columns named"),
        ("a.csv", CLEAN.replace("loss", "Kappa"), "could be any of"),
        ("a.csv", "fold\tloss\n0\t1,234\n1\t2,345\n", "thousands separator"),
        ("a.csv", "fold;loss\n0;1.234\n1;987,5\n", "thousands separator"),
        ("a.json", "{", "cannot be read"),
        ("a.json", "3", "cannot be read"),
        ("a.xlsx", CLEAN, "cannot be read"),
        ("a.parquet", FRAME.to_parquet()[:-20], "cannot be read"),
        ("a.pkl", "never loaded", "Save it as one of"),
    ],
    ids=lambda value: value if len(value) < 22 else "",
)
def test_what_cannot_be_told_is_refused(name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)
