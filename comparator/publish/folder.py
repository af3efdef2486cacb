"""Write a result's files to a folder, each whole or not at all."""

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from comparator import names
from comparator.errors import InputError

_PAGES = [
    names.REPORT_FILE,
    names.SUMMARY_FILE,
    *(f"{names.PLOTS_FOLDER}/{name}.png" for name in get_args(names.PlotName)),
]
_FILES = {
    "verdict.json": [names.JUNIT_FILE, names.WORSENED_FILE, *_PAGES],
    "admission.json": [names.JUNIT_FILE, *_PAGES],
    "ranking.json": [names.LEADERBOARD_FILE, *_PAGES],
}


def check_writable(folder: Path) -> None:
    """Fail before the work starts, and create nothing."""
    with _explained(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        TemporaryDirectory(dir=nearest).cleanup()


def remove_result(folder: Path, but: Container[str] = ()) -> None:
    """Remove what an earlier command wrote here. Without its JSON, files of the same names are the user's own."""
    with _explained(folder):
        for document, companions in _FILES.items():
            if not _holds(folder / document, b'"schema_version"'):
                continue
            for name in (*companions, document):
                if name not in but and (folder / name).is_file():
                    (folder / name).unlink(missing_ok=True)


def _holds(path: Path, mark: bytes) -> bool:
    try:
        return mark in path.read_bytes()
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return False


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".") as staging:
            staged = {folder / path: Path(staging, str(number)) for number, path in enumerate(files)}
            for (target, temporary), content in zip(staged.items(), files.values(), strict=True):
                target.parent.mkdir(exist_ok=True)
                if target.is_dir():
                    raise IsADirectoryError(0, f"{target.name} is a folder")
                temporary.write_bytes(content)
            for target, temporary in staged.items():
                temporary.replace(target)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another --out folder.") from None
