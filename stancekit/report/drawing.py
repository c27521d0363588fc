"""A chart as SVG and PDF. matplotlib takes half a second to import, so it waits until a chart is not in the cache."""

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
lazy import matplotlib.style
lazy from matplotlib import font_manager

from stancekit.report.parts import Chart
from stancekit.store.cache import cached
lazy from stancekit.report.plotting import plot

_METADATA = {  # With no date, the same chart gives the same bytes.
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": dict.fromkeys(("CreationDate",)),
}
FORMATS = tuple(_METADATA)
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.8,
    "lines.markeredgewidth": 0.8,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "legend.handlelength": 3.2,
    "text.parse_math": False,  # A name with two dollar signs is no formula.
    "svg.fonttype": "none",  # Text stays text, which a viewer sets in any script.
    "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3 fonts.
}
_MISSING_GLYPH = r"Glyph \d+ .*missing from|Matplotlib currently does not support"
_settings_lock = threading.Lock()  # matplotlib's settings belong to the whole process.


class Drawing(NamedTuple):
    files: dict[str, bytes]  # By format.
    lacks_glyphs: bool  # The PDF's font has Latin, Greek and Cyrillic, but not Chinese, say.

    @property
    def inline(self) -> str:
        """The SVG, as an element of a page."""
        return "<svg" + self.files["svg"].decode().partition("<svg")[2]


def draw(chart: Chart) -> Drawing:
    files, lacks_glyphs = _draw(chart)
    return Drawing({form: content.tobytes() for form, content in files.items()}, lacks_glyphs)


@cached
def _draw(chart: Chart) -> tuple[dict[str, np.ndarray], bool]:
    files = {}
    with house_style(chart.name):
        figure = plot(chart)
        for form, metadata in _METADATA.items():
            figure.savefig(file := io.BytesIO(), format=form, metadata=metadata)
            files[form] = file.getvalue()
        glyphs = font_manager.get_font(font_manager.findfont(font_manager.FontProperties())).get_charmap()
    lacks_glyphs = any(ord(character) not in glyphs for character in set(files["svg"].decode()) - {"\n"})
    # Every figure numbers its groups alike, and nothing refers to them. The other ids are salted with the name.
    files["svg"] = re.sub(rb'<g id="[^"]*"', b"<g", files["svg"])
    return {form: np.frombuffer(content, np.uint8) for form, content in files.items()}, lacks_glyphs


@contextmanager
def house_style(name: str) -> Iterator[None]:
    """Our settings in place of the user's, which come back afterwards."""
    with _settings_lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", _MISSING_GLYPH)
        with matplotlib.style.context(["default", _STYLE | {"svg.hashsalt": name}]):
            yield
