"""Telling the user what is going on. All of it goes to stderr, or to the logger `stancekit`."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

log = logging.getLogger("stancekit")
_lock = threading.Lock()


@cache
def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )


@contextmanager
def bar(title: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A progress bar, shown on a terminal only. Gives the function that advances it."""
    from rich.markup import escape

    display = _display()
    with _lock:
        task = display.add_task(escape(title), total=total)
        display.start()
    try:
        yield lambda steps: display.advance(task, steps)
    finally:
        with _lock:
            display.remove_task(task)
            if not display.tasks:
                display.live.stop()
