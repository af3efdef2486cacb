"""Take a command's result where it is to go: to a folder, to a run, or to both."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from comparator import names
from comparator.api.stored import log_with_trail
from comparator.publish.folder import check_writable, remove_result, write_files
from comparator.results.document import Result

Kind = TypeVar("Kind", bound=Result, covariant=True)


@dataclass(frozen=True)
class Delivered(Generic[Kind]):
    result: Kind
    reports: list[str]  # the path or address of each


def deliver(work: Callable[[], Kind], out: Path | None, log: bool | None, tracking_uri: str | None) -> Delivered[Kind]:
    clear_folder(out)
    result = work()
    reports = write_folder(result, out)
    if result.in_mlflow if log is None else log:
        reports.append(log_with_trail(result, tracking_uri).report)
    return Delivered(result, reports)


def clear_folder(out: Path | None) -> None:
    if out:
        check_writable(out)
        remove_result(out)  # or a failure would leave an earlier answer standing


def write_folder(result: Result, out: Path | None) -> list[str]:
    if out is None:
        return []
    remove_result(out, but=result.files)
    write_files(result.files, out)
    return [str(out / names.REPORT_FILE)]
