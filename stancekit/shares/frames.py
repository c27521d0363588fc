"""The sampling frame: what a sheet was drawn from, as a line of text that finds those posts again later."""

import re
from dataclasses import dataclass

import numpy as np

from stancekit.errors import StancekitError
from stancekit.shares.population import Population

_TEXT = (
    "draw {draw} of {rows} from {posts} posts less {held} held and {labelled} labelled ids {ids} times {first}:{last}"
)
_PATTERN = re.compile(r"row (?P<row>\d+) in " + re.sub(r"\{(\w+)\}", r"(?P<\1>-?\\w*)", _TEXT))


@dataclass(frozen=True)
class Frame:
    draw: str  # Names the draw, on one target.
    rows: int
    posts: int  # All on the target. These two kinds among them had no chance:
    held: int  # those of earlier draws,
    labelled: int  # and those with a label from elsewhere.
    ids: str  # A checksum of the posts' ids.
    first: int | None  # Their earliest and latest time.
    last: int | None

    @classmethod
    def of(cls, population: Population, draw: str, rows: int, held: int, labelled: int) -> Frame:
        times = population.times[~np.isnan(population.times)]
        first, last = (int(np.floor(times.min())), int(np.ceil(times.max()))) if len(times) else (None, None)
        return cls(draw, rows, len(population), held, labelled, _checksum(population.hashes), first, last)

    def text(self, row: int) -> str:
        """The cell of the sheet's `row`th post on this target."""
        return f"row {row} in " + _TEXT.format(**{name: "" if v is None else v for name, v in vars(self).items()})

    @classmethod
    def parse(cls, text: str, place: str) -> tuple[Frame, int]:
        """The frame and the row number in a cell."""
        try:
            parts = _PATTERN.fullmatch(text).groupdict()  # type: ignore[union-attr]
            counts = [int(parts[name]) for name in ("rows", "posts", "held", "labelled")]
            first, last = (int(parts[name]) if parts[name] else None for name in ("first", "last"))
        except (AttributeError, ValueError) as error:
            raise StancekitError(f"{place}: the column frame was edited. Copy it from the original sheet.") from error
        return cls(parts["draw"], counts[0], counts[1], counts[2], counts[3], parts["ids"], first, last), int(
            parts["row"]
        )

    def locate(self, population: Population, surviving: float) -> tuple[np.ndarray, int]:
        """Which of today's posts may have been in the frame, and how many of those cannot have been.

        `surviving` is the share of the sheet's rows that are still in the corpus.
        """
        if _checksum(population.hashes) == self.ids:
            return np.ones(len(population), bool), 0
        lowest_ids = population.id_ranks < self.posts
        if _checksum(population.hashes[lowest_ids]) == self.ids:
            return lowest_ids, 0
        times = population.times
        inside = np.isnan(times)
        if self.first is not None and self.last is not None:
            inside |= (self.first <= times) & (times <= self.last)
        return inside, max(int(inside.sum()) - round(self.posts * surviving), 0)


def _checksum(hashes: np.ndarray) -> str:
    return f"{int(hashes.sum()) % 2**32:08x}"
