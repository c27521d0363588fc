"""Telling the user what is going on. All of it goes to stderr, or to the logger `stancekit`."""

import logging
import math
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import MofNCompleteColumn, Progress

# What steers a terminal or reverses the text around it. Line feeds and tabs stay.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_lock = threading.Lock()
_FIRST_NOTE, _LATER_NOTES, _WORTH_SAYING = 3, 30, 10  # Seconds: until the pace is known, between notes, and left.
_round = ContextVar("round", default=(0, 1))


def printable(text: str) -> str:
    """A text with its control characters spelt out."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


class _Notes(logging.LoggerAdapter):
    def log(self, level: int, msg: object, *args: object, **keywords: Any) -> None:
        super().log(level, printable(str(msg) % args if args else str(msg)), **keywords)


log = _Notes(logging.getLogger("stancekit"))


@cache
def _display() -> Progress:
    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )


class _Pace:
    """Says early how long a job will take and, where there is no bar, how far it is now and then."""

    def __init__(self, title: str, total: int | None, on_terminal: bool) -> None:
        self._title, self._total, self._on_terminal = title, total, on_terminal
        self._done, self._started = 0, time.monotonic()
        self._due = _FIRST_NOTE if total else math.inf if on_terminal else _LATER_NOTES

    def advance(self, steps: int) -> None:
        self._done += steps
        elapsed = time.monotonic() - self._started
        if elapsed < self._due or not self._done:
            return
        self._due = math.inf if self._on_terminal else elapsed + _LATER_NOTES
        if not self._total:
            log.info("%s: %s so far.", self._title, f"{self._done:,}")
            return
        (earlier, rounds), part = _round.get(), self._done / self._total
        if (left := elapsed / part * (rounds - earlier - part)) > _WORTH_SAYING:
            log.info(
                "%s: %.0f%% done, and about %s to go.", self._title, 100 * (earlier + part) / rounds, duration(left)
            )


@contextmanager
def in_round(earlier: int, rounds: int) -> Iterator[None]:
    """Within the block, a job is one of so many alike, and its notes speak of them all."""
    token = _round.set((earlier, rounds))
    try:
        yield
    finally:
        _round.reset(token)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"


@contextmanager
def bar(title: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A progress bar, shown on a terminal only. Gives the function that advances it."""
    display = _display()
    with _lock:
        task = display.add_task(escape(printable(title)), total=total)
        display.start()
    notes = _Pace(title, total, on_terminal=display.console.is_terminal)

    def advance(steps: int) -> None:
        display.advance(task, steps)
        notes.advance(steps)

    try:
        yield advance
    finally:
        with _lock:
            display.remove_task(task)
            if not display.tasks:
                display.live.stop()


def counted[T](title: str, items: Iterable[T]) -> Iterator[T]:
    """The items, with a count of those that are done."""
    with bar(title, None) as advance:
        for item in items:
            yield item
            advance(1)
