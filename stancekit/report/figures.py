"""The parts of a page, as plain values that the template draws. The terminal prints the same tables."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

# Okabe and Ito's colours. Each series has a marker and a dash of its own too, so colour is never needed.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = (
    "M-3.5,0a3.5,3.5 0 1,0 7,0a3.5,3.5 0 1,0 -7,0",
    "M-3,-3h6v6h-6z",
    "M0,-4.5L4,3H-4z",
    "M0,-4.5L4.5,0L0,4.5L-4.5,0z",
    "M0,4.5L4,-3H-4z",
    "M-1,-4h2v3h3v2h-3v3h-2v-3h-3v-2h3z",
)
_DASHES = ("none", "6 3", "2 2", "8 2 2 2", "1 4")


def style(position: int) -> dict[str, str]:
    choices = {"colour": _COLOURS, "marker": _MARKERS, "dash": _DASHES}
    return {name: options[position % len(options)] for name, options in choices.items()}


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    kind: str = "table"


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    low: float
    high: float


@dataclass(frozen=True)
class Lines:
    """Panels that share their axes and their series: for each panel, each series' points."""

    title: str
    x_label: str
    y_label: str
    panels: dict[str, dict[str, list[Point]]]
    logarithmic: bool = False
    kind: str = "lines"

    @property
    def _points(self) -> list[Point]:
        return [point for panel in self.panels.values() for points in panel.values() for point in points]

    @property
    def series(self) -> list[str]:
        return list(dict.fromkeys(name for panel in self.panels.values() for name in panel))

    @property
    def x_ticks(self) -> list[float]:
        return sorted({point.x for point in self._points})

    @property
    def y_ticks(self) -> list[float]:
        low, high = min(p.low for p in self._points), max(p.high for p in self._points)
        if self.logarithmic:
            return [10.0**power for power in range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 2)]
        return [tenth / 10 for tenth in range(min(math.floor(low * 10), 9), math.ceil(high * 10 - 1e-9) + 1)]

    def place(self, value: float, ticks: Sequence[float]) -> float:
        """Where a value lies along an axis, from 0 to 1."""
        value, low, high = (math.log(v) if self.logarithmic else v for v in (value, ticks[0], ticks[-1]))
        return (value - low) / (high - low) if high > low else 0.5


@dataclass(frozen=True)
class Bars:
    """Labelled bars. A bar is (label, value, low, high, text), with the numbers from 0 to 1."""

    title: str
    bars: Sequence[tuple[str, float, float, float, str]]
    kind: str = "bars"


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    parts: Iterable[Table | Lines | Bars] = field(default_factory=tuple)
