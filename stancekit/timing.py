"""Named stages of work, timed for `run.json` and for `bench`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Span:
    """One stage. `path` holds the names of the stages around it, then its own."""

    path: tuple[str, ...]
    start: float
    end: float = 0.0
    items: int = 0
    unit: str = ""


_spans: ContextVar[list[Span] | None] = ContextVar("spans", default=None)
_path: ContextVar[tuple[str, ...]] = ContextVar("path", default=())


@contextmanager
def stage(*names: str, items: int = 0, unit: str = "") -> Iterator[Span]:
    """Time a block. `items` and `unit` say how much it does, and give `bench` a throughput."""
    span = Span((*_path.get(), *names), time.perf_counter(), items=items, unit=unit)
    token = _path.set(span.path)
    if (spans := _spans.get()) is not None:
        spans.append(span)
    try:
        yield span
    finally:
        span.end = time.perf_counter()
        _path.reset(token)


@contextmanager
def recording() -> Iterator[list[Span]]:
    """Collect the stages that run within a block, in the order in which they start."""
    spans: list[Span] = []
    token = _spans.set(spans)
    try:
        yield spans
    finally:
        _spans.reset(token)
