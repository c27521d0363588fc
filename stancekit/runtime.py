"""How work is run, as opposed to what is computed: threads, device, caching."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, replace
from typing import Any

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Runtime:
    jobs: int = CORES
    device: str = "auto"
    cache: bool = True
    scheduler: str | None = None


_current: ContextVar[Runtime | None] = ContextVar("runtime", default=None)


def current() -> Runtime:
    return _current.get() or Runtime()


@contextmanager
def using(**changes: Any) -> Iterator[None]:
    """Change the runtime within a block. A value of None leaves that field as it is."""
    changed = replace(current(), **{name: value for name, value in changes.items() if value is not None})
    if changed.device.startswith("mps"):  # torch crashes when two threads use Apple's GPU.
        changed = replace(changed, jobs=1)
    token = _current.set(changed)
    try:
        yield
    finally:
        _current.reset(token)


class Threads(ThreadPoolExecutor):
    """A pool of `jobs` threads that inherit the caller's runtime, and drop queued work after an error."""

    def __init__(self) -> None:
        super().__init__(current().jobs)

    def submit[R](self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        return super().submit(copy_context().run, lambda: fn(*args, **kwargs))

    def __exit__(self, kind: object, *_: object) -> None:
        self.shutdown(wait=kind is not KeyboardInterrupt, cancel_futures=True)


def parallel_map[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on `--jobs` threads. It pays where `function` releases the GIL, as NumPy and torch do."""
    with Threads() as pool:
        running: deque[Future[R]] = deque()
        for item in items:  # Only a few are taken ahead, so `items` may be a stream too large to hold.
            running.append(pool.submit(function, item))
            if len(running) > 4 * current().jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
