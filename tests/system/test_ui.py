"""The verdict as it looks inside the real MLflow UI."""

import os
import shutil

import pytest

import comparator
from tests.support import FAR_BETTER, V12, table

pytestmark = pytest.mark.slow


@pytest.fixture
def page(server):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"),
            args=["--disable-background-networking", "--disable-component-update", "--disable-sync"],
        )
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        page.route(lambda url: url.startswith("http") and not url.startswith(server), lambda route: route.abort())
        page.set_default_timeout(60_000)
        yield page
        browser.close()


def test_the_run_shows_the_answer_and_leads_to_the_report(remote_lab, page):
    name = "<b>new</b> *v2* [a](b)"
    verdict = comparator.compare(remote_lab.run(V12, name="old"), remote_lab.run(FAR_BETTER, name=name))
    page.goto(f"{remote_lab.uri}/#/experiments/{remote_lab.experiment}/runs/{comparator.log_verdict(verdict)}")
    page.get_by_text(f"{name} is better than old on kappa").wait_for()
    page.wait_for_function("document.querySelector('img[src*=decision]')?.naturalWidth > 0")
    assert verdict.baseline.run_id in page.get_by_role("link", name="baseline old").get_attribute("href")

    page.goto(f"{remote_lab.uri}/" + page.get_by_role("link", name="Report", exact=True).get_attribute("href"))
    report = page.frame_locator("iframe")
    assert report.locator("h1").inner_text().split("\n") == ["BETTER", f"{name} is better than old on kappa."]
    assert report.locator("img").evaluate_all("all => all.map(image => image.naturalWidth > 0)") == [True] * 3


def test_the_report_fits_600_pixels(page):
    page.set_viewport_size({"width": 600, "height": 800})
    page.set_content(comparator.compare(table(V12), table(FAR_BETTER)).files["report.html"].decode())
    overflow = "all => all.filter(part => part.scrollWidth > part.clientWidth).length"
    assert page.locator("html, .scroll").evaluate_all(overflow) == 0
