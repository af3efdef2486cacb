"""The commands."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from comparator.cli import flags
from comparator.text import printable

if TYPE_CHECKING:
    from comparator.results.document import Result
    from comparator.results.history import History

_EXIT = {"passed": 0, "failed": 1, "undecided": 3}


@dataclass(frozen=True)
class Shown:
    style: str
    verbose: bool = False

    def print(self, result: Result | History, reports: Sequence[str] = ()) -> None:
        from comparator.report.render import as_markdown, as_text

        if self.style == "json":
            text = json.dumps(result.to_dict(), indent=2, allow_nan=False)
        else:
            text = as_markdown(result) if self.style == "markdown" else as_text(result, self.verbose)
        click.echo(text.rstrip("\n"))
        for report in reports:
            click.echo(f"Report: {printable(report)}", err=self.style != "text")


@click.group("comparator", context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="mlflow-comparator")
def commands() -> None:
    """Is the candidate really better than the baseline?

    \b
    A source is a run's ID, ID prefix, name or address; models:/NAME/VERSION;
    models:/NAME@ALIAS; models:/m-ID; runs:/ID/ARTIFACT; search:FILTER; a file;
    or a folder.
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
@flags.pairwise
@flags.output
def compare(
    baseline: str, candidate: str, style: str, verbose: bool, out: Path | None, log: bool | None, **options: Any
) -> None:
    """Judge two models, and log the verdict."""
    from comparator.api.comparing import compare
    from comparator.api.delivery import deliver

    done = deliver(partial(compare, baseline, candidate, **options), out, log, options["tracking_uri"])
    Shown(style, verbose).print(done.result, done.reports)


@commands.command()
@click.argument("baseline")
@click.argument("candidate")
@click.option("--promote", is_flag=True, help="After a pass, move the baseline's alias to the candidate.")
@click.option(
    "--allow-first/--no-allow-first", default=None, help="Let a candidate pass where the alias is not set yet."
)
@flags.gating
@flags.reading
@flags.judging
@flags.pairwise
@flags.output
def gate(
    baseline: str,
    candidate: str,
    promote: bool,
    allow_first: bool | None,
    style: str,
    verbose: bool,
    out: Path | None,
    log: bool | None,
    **options: Any,
) -> int:
    """Judge under a policy, and promote on a pass."""
    from comparator.api.gating import Request, run_gate

    with _telling(beside_results=style == "text") as tell:
        done = run_gate(Request(baseline, candidate, promote, allow_first, log), options, tell, out)
        Shown(style, verbose).print(done.result, done.reports)
    return _EXIT[done.result.gate.status if done.result.gate else "undecided"]


@commands.command()
@click.argument("alias", metavar="models:/NAME@ALIAS")
@flags.store
def rollback(alias: str, tracking_uri: str | None) -> None:
    """Undo the last promotion."""
    from comparator.api.aliases import roll_back

    with _telling(beside_results=True) as tell:
        roll_back(alias, tracking_uri, tell)


@commands.command()
@click.argument("alias", metavar="models:/NAME@ALIAS")
@flags.formats("text", "json", "markdown")
@flags.store
def history(alias: str, style: str, tracking_uri: str | None) -> None:
    """List an alias's promotions and rollbacks."""
    from comparator.api.aliases import history

    Shown(style).print(history(alias, tracking_uri=tracking_uri))


@commands.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--experiment", metavar="NAME", help="Rank this experiment's runs.")
@click.option("--filter", metavar="FILTER", help="Only the runs that match this MLflow search filter.")
@click.option("--against", metavar="SOURCE", help="Also judge every run against this baseline.")
@flags.reading
@flags.judging
@flags.output
def rank(
    sources: tuple[str, ...], style: str, verbose: bool, out: Path | None, log: bool | None, **options: Any
) -> None:
    """Find which of many runs could be the best."""
    from comparator.api.delivery import deliver
    from comparator.api.ranking import rank

    done = deliver(partial(rank, sources, **options), out, log, options["tracking_uri"])
    Shown(style, verbose).print(done.result, done.reports)


@commands.command()
@click.argument("source")
@flags.reading
@flags.formats("text", "json")
@flags.store
def inspect(source: str, style: str, **options: Any) -> None:
    """Show what a source holds, and how it is read."""
    from comparator.api.comparing import look_into
    from comparator.report.inspection_page import inspection_page
    from comparator.report.terminal import to_text

    found = look_into(source, **options)
    click.echo(
        json.dumps(found.to_dict(), indent=2) if style == "json" else to_text(inspection_page(found), verbose=True)
    )


@commands.command()
@click.argument("verdict")
@flags.formats("text", "json", "markdown")
@flags.verbose
@flags.out
@flags.store
def show(verdict: str, style: str, verbose: bool, out: Path | None, tracking_uri: str | None) -> None:
    """Draw a stored verdict or ranking again, from its run or file."""
    from comparator.api.delivery import write_folder
    from comparator.api.stored import load_verdict

    result = load_verdict(verdict, tracking_uri=tracking_uri)
    Shown(style, verbose).print(result, write_folder(result, out))


@contextmanager
def _telling(beside_results: bool) -> Iterator[Callable[[str], None]]:
    """What happened to an alias is printed last, and whatever else goes wrong."""
    told: list[str] = []
    succeeded = False
    try:
        yield told.append
        succeeded = True
    finally:
        for line in told:
            click.echo(printable(line), err=not (succeeded and beside_results))
