"""Write a result's files to a folder, each whole or not at all."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from comparator.errors import InputError


def check_writable(folder: Path) -> None:
    """Fail before the work starts, and create nothing."""
    with _explained(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        TemporaryDirectory(dir=nearest).cleanup()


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
