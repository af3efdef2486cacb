"""Any result in any format. Each format's library is imported only when it is needed."""

import json

from comparator import names
from comparator.report.gate_page import admission_page
from comparator.report.history_page import history_page
from comparator.report.junit import to_junit
from comparator.report.page import Page, Plot
from comparator.report.ranking_page import leaderboard_table, ranking_page
from comparator.report.rows_page import worsened_table
from comparator.report.verdict_page import verdict_page
from comparator.results.document import Result
from comparator.results.gate import Admission
from comparator.results.history import History
from comparator.results.ranking import Ranking
from comparator.results.verdict import Verdict


def page_of(result: Result | History) -> Page:
    return history_page(result) if isinstance(result, History) else result.page


def new_page(result: Result) -> Page:
    if isinstance(result, Verdict):
        return verdict_page(result)
    if isinstance(result, Ranking):
        return ranking_page(result)
    assert isinstance(result, Admission)
    return admission_page(result)


def _plots_of(result: Result) -> list[Plot]:
    from comparator.report.ranking_plot import ranking_plot
    from comparator.report.verdict_plots import verdict_plots

    if isinstance(result, Verdict):
        return verdict_plots(result)
    return [ranking_plot(result)] if isinstance(result, Ranking) else []


def as_markdown(result: Result | History) -> str:
    from comparator.report.markdown import to_markdown

    return to_markdown(page_of(result))


def as_text(result: Result | History, verbose: bool = False) -> str:
    from comparator.report.terminal import to_text

    return to_text(page_of(result), verbose)


def as_plain_text(result: Result | History) -> str:
    import click

    return click.unstyle(as_text(result))


def as_html_fragment(result: Result) -> str:
    from comparator.report.html import to_html

    return to_html(page_of(result), _plots_of(result), fragment=True)


def as_files(result: Result) -> dict[str, bytes]:
    """The JSON comes last, so that it is written last."""
    from comparator.report.html import to_html
    from comparator.report.markdown import to_markdown

    page, plots = page_of(result), _plots_of(result)
    files = {f"{names.PLOTS_FOLDER}/{plot.name}.png": plot.png for plot in plots}
    files[names.REPORT_FILE] = to_html(page, plots).encode()
    files[names.SUMMARY_FILE] = to_markdown(page).encode()
    if isinstance(result, Verdict | Admission) and result.gate:
        files[names.JUNIT_FILE] = to_junit(result.gate)
    if isinstance(result, Verdict) and (worsened := worsened_table(result)):
        files[names.WORSENED_FILE] = json.dumps(worsened).encode()
    if isinstance(result, Ranking):
        files[names.LEADERBOARD_FILE] = json.dumps(leaderboard_table(result)).encode()
    return files | {result.json_file: result.to_json().encode()}
