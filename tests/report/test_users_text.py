"""Names, parameters, labels and keys stay text in every output."""

import html
import shlex
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

import comparator
from experiments.train import train
from tests.support import FAR_BETTER, V12, Lab, amounts, predictions, table

TEXTS = [
    "<script>alert(1)</script><img src=x> &amp;",
    "**a** _b_ `c` [d](e) ![f](g) | ~~h~~ <http://i> \\",
    'it\'s "$HOME" $\\frac{1}{$ `id` %s {0}',
    "=1+1 [red]x[/red] :smile:",
    "\x1b[2J\x1b]0;title\x07\r\n# two\u202e",
    "模型 نموذج μοντέλο 🙂",
]


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def rendered(markdown):
    return Parsed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))


def outputs(lab, text):
    """A gate and a ranking in which `text` is a run's name, a parameter, a label, a slice and a metric."""
    labels = np.array(["a", "b", "c", text])
    runs = []
    for name, side in zip(("old", text), predictions(120, (1.5, 0.3)), strict=True):
        runs.append(run := lab.run(name=name, params={"note": name}))
        frame = side.assign(y_true=labels[side.y_true], y_pred=labels[side.y_pred], site=labels[side.id % 2 + 2])
        comparator.log_predictions(frame.drop(columns="y_score"), labels=labels, slices=["site"], run_id=run)
    metric = comparator.OwnMetric(text, lambda truth, label: (truth == label).mean(), True)
    verdict = comparator.gate(runs[0], text, metrics=["kappa", metric], slices="site", resamples=99)
    return verdict, comparator.rank(runs), lab.verdicts()[0]


@pytest.fixture(scope="module")
def plain_outputs(empty_store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    lab = Lab(f"sqlite:///{shutil.copy(empty_store, folder)}", (folder / "artifacts").as_uri())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", lab.uri)
        return outputs(lab, "plain")


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_text_stays_text(lab, text, plain_outputs):
    verdict, ranking, run = outputs(lab, text)
    plain_verdict, plain_ranking, plain_run = plain_outputs
    shown = text.encode("unicode_escape").decode() if "\x1b" in text else text
    for result, plain in ((verdict, plain_verdict), (ranking, plain_ranking)):
        for parse, file in ((Parsed, "report.html"), (rendered, "summary.md")):
            page, expected = (parse(each.files[file].decode()) for each in (result, plain))
            assert shown in page.text
            assert page.tags == expected.tags
        assert shown in str(result)
        assert "\x1b" not in str(result)
    note, plain_note = (rendered(each.data.tags["mlflow.note.content"]) for each in (run, plain_run))
    assert shown in note.text
    assert note.tags == plain_note.tags
    trail = rendered(lab.client.get_run(verdict.candidate.run_id).data.tags["mlflow.note.content"])
    assert trail.tags == ["p", "a", "a"]
    assert shown in ElementTree.fromstring(verdict.files["gate.xml"]).findall(".//testcase")[1].get("name")
    assert comparator.load_verdict(run.info.run_id).candidate.name == text


@pytest.mark.parametrize("text", TEXTS[:4], ids=range(4))
def test_the_command_to_repeat_survives_a_shell(text):
    name = text.replace("/", "") + ".csv"
    table(V12).to_csv("a.csv")
    table(FAR_BETTER).to_csv(name)
    page = comparator.compare("a.csv", name).files["report.html"].decode()
    assert shlex.split(html.unescape(page.split("<pre>")[1].split("</pre>")[0])) == [
        "comparator",
        "compare",
        "a.csv",
        name,
    ]


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_text_stays_text_in_a_search_and_in_the_worsened_rows(text):
    def page(text):
        old, new = (side.assign(id=text + side.id.astype(str)) for side in amounts((3, 3), folds=1))
        marked = old.index % 3 == 0
        new = new.assign(y_pred=new.y_pred + 20 * marked, **{f"x {text}": np.where(marked, text, "other")})
        return comparator.compare(old, new, search_slices=True)

    verdict, plain = page(text), page("plain")
    assert verdict.weak_slices[0].conditions == {f"x {text}": text}
    for parse, file in ((Parsed, "report.html"), (rendered, "summary.md")):
        assert parse(verdict.files[file].decode()).tags == parse(plain.files[file].decode()).tags
    assert "\x1b" not in str(verdict)


def test_errors_carry_no_escape_codes(command):
    status, _, err = command("compare", f"{TEXTS[4]}.csv", "b.csv")
    assert status == 2
    assert "\x1b" not in err
    assert err.count("\n") == 1


def test_a_submission_holds_no_formula(lab, command):
    side, _ = predictions(60)
    side[["id", "y_true", "y_score"]].to_csv("train.csv", index=False)
    Path("test.csv").write_text("id,y_score\n=cmd(),1\n@SUM(A1),2\n-7,3\n")
    command("--data", "train.csv", "--test", "test.csv", "--target", "y_true", "--model", "ridge", program=train)
    lines = Path(lab.client.download_artifacts(lab.runs()[0].info.run_id, "submission.csv")).read_text().splitlines()
    assert [line.split(",")[0] for line in lines] == ["id", "'=cmd()", "'@SUM(A1)", "-7"]


def test_credentials_in_cells_reach_no_file():
    address = "https://me:hunter2@example.com/a?api_key=hunter2&n="
    old, new = (side.assign(id=address + side.id.astype(str)) for side in amounts((3, 3), folds=1))
    marked = old.index % 3 == 0
    new = new.assign(y_pred=new.y_pred + 20 * marked, image=np.where(marked, address, "other"))
    verdict = comparator.compare(old, new, search_slices=True, slices="image")
    assert verdict.weak_slices
    assert [name for name, content in verdict.files.items() if b"hunter2" in content] == []
