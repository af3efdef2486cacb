"""Progress bars on stderr."""

import sys
from collections.abc import Iterable, Iterator
from threading import Timer
from typing import Any, TypeVar

T = TypeVar("T")
DELAY = 1.0  # seconds; shorter work shows no bar, and does not wait for Rich to import


def progress(items: Iterable[T], description: str, total: int | None, *, always: bool = False) -> Iterable[T]:
    """Show a bar while `items` is consumed. Short work, logs and pipes get one only if `always` is set."""
    return _with_bar(items, description, total, always) if always or sys.stderr.isatty() else items


def _with_bar(items: Iterable[T], description: str, total: int | None, always: bool) -> Iterator[T]:
    done = 0
    bars: list[Any] = []

    def show() -> None:
        from rich.console import Console
        from rich.progress import Progress

        bar = Progress(console=Console(stderr=True), transient=not always, redirect_stdout=False)
        bar.add_task(description, total=total, completed=done)
        bar.start()
        bars.append(bar)

    timer = Timer(0 if always else DELAY, show)
    timer.daemon = True
    timer.start()
    try:
        if always:
            timer.join()
        for item in items:
            yield item
            done += 1
            for bar in bars:
                bar.update(bar.task_ids[0], completed=done)
    finally:
        timer.cancel()
        timer.join()
        for bar in bars:
            bar.stop()
