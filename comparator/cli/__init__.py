"""The command line: arguments, printing and exit status. Heavy imports wait until a command runs."""

import gc
import io
import os
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from comparator.cli.commands import commands
from comparator.errors import InputError, StoreError
from comparator.publish.folder import remove_result
from comparator.text import printable, without_credentials

_SWITCHES = {
    "--promote": None,
    "--steps-are-folds": None,
    "--search-slices": None,
    "--verbose": None,
    "--allow-first": "--no-allow-first",
    "--no-allow-first": None,
    "--log": "--no-log",
    "--no-log": None,
}
_AS_PARAMETERS = "Under mlflow run, write --FLAG VALUE as -P FLAG=VALUE, and a bare --FLAG as -P FLAG=true."
BAD_INPUT, BROKEN, INTERRUPTED = 2, 4, 130


def main(command: click.Command = commands) -> NoReturn:
    gc.set_threshold(2_000_000)  # above what the imports make: collecting those costs a tenth of a short command
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")  # its warnings can quote the tracking URI
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that NumPy can reuse what Arrow frees
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = run(sys.argv[1:], command)
    gc.freeze()  # and collecting at exit costs as much again
    sys.exit(status)


def run(arguments: list[str], command: click.Command = commands) -> int:
    """Run a command and return its exit status. A crash never looks like 0, 1 or 3."""
    try:
        with command.make_context(command.name, _with_switches(arguments)) as context:
            return int(command.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return BAD_INPUT
    except click.UsageError as error:
        _remove_old_result(arguments)
        path = error.ctx.command_path if error.ctx else "comparator"
        return _fail(f"{error.format_message()} See {path} --help.", BAD_INPUT)
    except InputError as error:
        under_mlflow_run = "MLFLOW_RUN_ID" in os.environ and "--log" in arguments and " --" in str(error)
        return _fail(f"{error} {_AS_PARAMETERS}" if under_mlflow_run else str(error), BAD_INPUT)
    except StoreError as error:
        return _fail(str(error), BROKEN)
    except KeyboardInterrupt:
        return _fail("Interrupted.", INTERRUPTED)
    except BrokenPipeError:  # whoever read our output has left
        return BROKEN
    except MemoryError:
        return _fail("Out of memory. Give it more, or compare fewer rows.", BROKEN)
    except (Exception, SystemExit) as error:
        return _fail(f"Internal error, {type(error).__name__}: {error}. Please report it.", BROKEN)


def _with_switches(arguments: list[str]) -> list[str]:
    """`mlflow run` can pass only values, so `--promote true` and `--promote false` must work too.

    Its parameters are often written with underscores, as `-P allow_first=true`.
    """
    kept: list[str] = []
    for argument in arguments:
        if re.fullmatch(r"--[a-z_]+", argument):
            kept.append(argument.replace("_", "-"))
        elif not (kept and kept[-1] in _SWITCHES and argument.lower() in ("true", "false")):
            kept.append(argument)
        elif argument.lower() == "false" and (opposite := _SWITCHES[kept.pop()]):
            kept.append(opposite)
    return kept


def _remove_old_result(arguments: list[str]) -> None:
    """A mistyped flag must not leave an earlier pass in --out."""
    only_out = click.Command(None, params=[click.Option(["--out"], type=Path)], add_help_option=False)
    context = only_out.make_context(None, list(arguments), ignore_unknown_options=True, resilient_parsing=True)
    if context.params["out"] and arguments[0] in ("compare", "gate", "rank"):
        with suppress(InputError):
            remove_result(context.params["out"])


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {printable(without_credentials(message))}", err=True)
    return status
