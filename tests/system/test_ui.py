"""A reviewer's way through the real MLflow UI. Every link is clicked, with its description still folded."""

import os
import shutil

import numpy as np
import pytest

import comparator
from experiments.server import mlflow_server
from tests.support import FAR_BETTER, RECORDED, V12, Lab, amounts, better_by, classified, predictions, table, with_names

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
WIDTHS = (390, 600, 1280)
NOTE = "My own *notes*.\n\nThey go on.\n\nAnd on.\n\nAnd on."
OLD, NEW = (f"xgboost_depth{depth}_lr0.05_subsample0.8_final" for depth in (6, 8))


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"),
            args=["--disable-background-networking", "--disable-component-update", "--disable-sync"],
        )
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 1000})
    context.route(lambda url: url.startswith("http") and "//127.0.0.1:" not in url, lambda route: route.abort())
    context.add_init_script("try { localStorage['mlflow.assistant.fab.autoOpenedOnFirstLoad_v1'] = 'true' } catch {}")
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()


def follow(page, name, exact=False):
    """MLflow opens a description's links in a new tab. On a phone, its sidebar must first make room."""
    if page.viewport_size["width"] < 600:
        page.get_by_role("button", name="Toggle sidebar").click()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name=name, exact=exact).last.click()
    opened.value.set_viewport_size(page.viewport_size)
    return opened.value


def walk(lab, page):
    """From a version to its verdict, to the other version and to all verdicts; and from a run to the report."""
    runs = [
        lab.run(scores, name=name, tags=RECORDED | {"mlflow.note.content": NOTE})
        for name, scores in ((OLD, V12), (NEW, FAR_BETTER))
    ]
    model = lab.register(*runs, champion=1)
    lab.client.update_model_version(lab.name, "2", NOTE)
    comparator.gate(f"{model}@champion", f"{model}/2", promote=True)

    page.goto(f"{lab.uri}/#/models/{lab.name}/versions/2")
    verdict = follow(page, "Latest: gate passed")
    verdict.get_by_text("GATE PASSED, PROMOTED").wait_for()
    verdict.wait_for_function("document.querySelector('img[src*=decision]')?.naturalWidth > 0")
    replaced = follow(verdict, "v1")
    replaced.get_by_role("heading", name="Version 1").wait_for()
    follow(replaced, "All verdicts").get_by_text("1 matching run").wait_for()

    run = page.context.new_page()
    run.set_viewport_size(page.viewport_size)
    run.goto(f"{lab.uri}/#/experiments/{lab.experiment}/runs/{runs[1]}")
    report = follow(follow(run, "Latest: gate passed"), "Report", exact=True).frame_locator("iframe")
    assert report.locator("h1 strong").text_content() == "GATE PASSED"
    assert report.locator("img").evaluate_all("all => all.map(image => image.naturalWidth > 0)") == [True] * 3


@pytest.mark.parametrize("width", WIDTHS)
def test_one_click_leads_between_models_and_verdicts(remote_lab, page, width):
    page.set_viewport_size({"width": width, "height": 1000})
    walk(remote_lab, page)


def test_the_links_work_behind_a_path_prefix(tmp_path, use, page):
    with mlflow_server(tmp_path, f"sqlite:///{tmp_path}/mlflow.db", prefix="/team/mlflow") as uri:
        walk(use(Lab(uri)), page)


def test_a_runs_name_stays_text_and_leads_to_that_run(remote_lab, page):
    name = "<b>new</b> [a](b)"
    verdict = comparator.compare(remote_lab.run(V12, name="old"), remote_lab.run(FAR_BETTER, name=name))
    page.goto(f"{remote_lab.uri}/#/experiments/{remote_lab.experiment}/runs/{comparator.log_verdict(verdict)}")
    page.get_by_text(f"{name} is better than old on kappa").wait_for()
    follow(page, "old", exact=True).get_by_text(verdict.baseline.run_id).wait_for()


def test_a_ranking_leads_to_its_last_contender(remote_lab, page):
    runs = [remote_lab.run(better_by(n / 1000), name=f"lightgbm_optuna_study_trial_{n}_final") for n in range(5)]
    ranking = comparator.rank(runs, confidence=0.999)
    last = [run for run in ranking.runs if run.contender][-1]
    page.goto(f"{remote_lab.uri}/#/experiments/{remote_lab.experiment}/runs/{comparator.log_verdict(ranking)}")
    follow(page, f"trial_{runs.index(last.run_id)}").get_by_text(last.run_id).wait_for()


def test_the_worsened_rows_show_as_a_table(remote_lab, page):
    sides = [side.assign(id="essay-" + side.id.astype(str)) for side in predictions()]
    verdict = comparator.compare(*sides)
    run = comparator.log_verdict(verdict)
    page.goto(f"{remote_lab.uri}/#/experiments/{remote_lab.experiment}/runs/{run}/artifacts/worsened_rows.json")
    page.get_by_role("cell", name=verdict.changed_rows.worsened[0].id, exact=True).wait_for()


RESULTS = {
    "folds": lambda: comparator.compare(table(V12), table(FAR_BETTER)),
    "classes": lambda: comparator.rank(
        dict(
            zip(
                (OLD, NEW),
                (with_names(side, [f"{'long ' * 8}{k}" for k in range(12)]) for side in classified(12)),
                strict=True,
            )
        )
    ),
    "slices": lambda: comparator.gate(
        *(
            side.assign(y_true=side.y_true * 1e4, y_pred=side.y_pred * 1e4, site=np.where(side.id % 2, OLD, NEW))
            for side in amounts((3, 8))
        ),
        slices="site",
        search_slices=True,
    ),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_nothing_in_a_report_runs_off_the_screen(page, kind):
    page.set_content(RESULTS[kind]().files["report.html"].decode())
    overflow = "all => all.filter(part => part.scrollWidth > part.clientWidth).length"
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("html, .scroll").evaluate_all(overflow) == 0, width
