"""Progress bars on stderr."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], description: str, total: int, *, always: bool = False) -> Iterable[T]:
    """Show a bar while `items` is consumed. Logs and pipes get one only if `always` is set."""
    if not (always or (total > 1 and sys.stderr.isatty())):
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, total=total, console=Console(stderr=True), transient=not always)
