"""Measuring stages: wall time, compile time and peak memory."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
from numba.core import event

from stancekit.timing import Span, recording

_INTERVAL = 0.005


@dataclass
class Measure:
    """One stage. `seconds` leaves out `compile_seconds`: numba compiling kernels, or loading them from disk."""

    seconds: float = 0.0
    compile_seconds: float = 0.0
    peak_bytes: int = 0
    items: int = 0
    unit: str = ""


class _Compiles(event.Listener):
    def __init__(self) -> None:
        self.depth, self.spans = 0, list[Span]()

    def on_start(self, _: object) -> None:
        if not self.depth:
            self.spans.append(Span((), time.perf_counter()))
        self.depth += 1

    def on_end(self, _: object) -> None:
        self.depth -= 1
        self.spans[-1].end = time.perf_counter()


@contextmanager
def metered() -> Iterator[dict[tuple[str, ...], Measure]]:
    """After the block, the dict holds each stage that ran in it. Memory is the whole process's."""
    process, done = psutil.Process(), threading.Event()
    samples = [(time.perf_counter(), process.memory_info().rss)]

    def watch() -> None:
        while not done.wait(_INTERVAL):
            samples.append((time.perf_counter(), process.memory_info().rss))

    measures: dict[tuple[str, ...], Measure] = {}
    threading.Thread(target=watch, daemon=True).start()
    try:
        with recording() as spans, event.install_listener("numba:compiler_lock", _Compiles()) as compiles:
            yield measures
    finally:
        done.set()
    for span in spans:
        measure = measures.setdefault(span.path, Measure())
        compiling = sum(max(0, min(c.end, span.end) - max(c.start, span.start)) for c in compiles.spans)
        before = max(sample for sample in samples if sample[0] <= span.start)
        during = [size for moment, size in samples if before[0] <= moment <= span.end + _INTERVAL]
        measure.seconds += span.end - span.start - compiling
        measure.compile_seconds += compiling
        measure.peak_bytes = max(measure.peak_bytes, *during)
        measure.items += span.items
        measure.unit = measure.unit or span.unit
