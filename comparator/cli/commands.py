"""The commands."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from comparator.cli import flags
from comparator.publish.folder import check_writable, write_files
from comparator.text import printable

if TYPE_CHECKING:
    from comparator.results import Result


@click.group("comparator", context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="mlflow-comparator")
def commands() -> None:
    """Is the candidate really better than the baseline?

    \b
    A source is a run's ID, ID prefix, name or address; models:/NAME/VERSION;
    models:/NAME@ALIAS; runs:/ID/ARTIFACT; search:FILTER; a file; or a folder.
    End it with #NAME to pick one model of several.

    \b
    Exit status: 0 done, 1 the gate failed, 2 bad input, 3 the gate lacks
    evidence, 4 MLflow unreachable or an internal error.
    """


@commands.command()
@click.argument("baseline")
@click.argument("candidate")
@flags.reading
@flags.judging
@flags.slicing
@flags.output
def compare(baseline: str, candidate: str, style: str, out: Path | None, log: bool | None, **options: Any) -> None:
    """Judge two models, and log the verdict."""
    from comparator import api
    from comparator.publish.result_run import log_verdict
    from comparator.store import Store

    if out:
        check_writable(out)
    verdict = api.compare(baseline, candidate, **options)
    reports = _write(verdict, out)
    if verdict.in_mlflow if log is None else log:
        with Store(options["tracking_uri"]).session() as store:
            reports.append(log_verdict(verdict, store).report)
    _print(verdict, style, reports)


@commands.command()
@click.argument("source")
@flags.reading
@flags.formats("text", "json")
@flags.store
def inspect(source: str, style: str, **options: Any) -> None:
    """Show what a source holds, and how it is read."""
    from comparator import api
    from comparator.report.inspection_page import inspection, inspection_page
    from comparator.report.terminal import to_text

    evidence = api.read_source(source, **options)
    click.echo(json.dumps(inspection(evidence), indent=2) if style == "json" else to_text(inspection_page(evidence)))


@commands.command()
@click.argument("verdict")
@flags.formats("text", "json", "markdown")
@flags.out
@flags.store
def show(verdict: str, style: str, out: Path | None, tracking_uri: str | None) -> None:
    """Draw a stored verdict again, from its run or file."""
    from comparator import api

    result = api.load_verdict(verdict, tracking_uri=tracking_uri)
    _print(result, style, _write(result, out))


def _write(result: Result, out: Path | None) -> list[str]:
    if out is None:
        return []
    write_files(result.files, out)
    return [str(out / "report.html")]


def _print(result: Result, style: str, reports: list[str]) -> None:
    render = {"text": result.to_text, "json": result.to_json, "markdown": result.to_markdown}[style]
    click.echo(render().rstrip("\n"))
    for report in reports:
        click.echo(f"Report: {printable(report)}", err=style != "text")
