"""The rows of `predict`'s tables that a report shows."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from stancekit.results.predict import PredictResult

Row = dict[str, Any]
FEWEST_AUTHORS = 5  # A smaller group is as good as a name, and may be one.
MOST_ROWS = 60  # Of a target's groups, or pairs of groups. So many fill a page.


def grouped(rows: Iterable[Row], key: Callable[[Row], Hashable]) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


@dataclass(frozen=True)
class Shown:
    """Tiny groups are in none of these."""

    overall: list[Row]  # Shares of each whole target.
    groups: list[Row]
    differences: list[Row]  # Only those that are known. `authors` counts the smaller group's.
    hidden: int  # How many groups were too small.

    @classmethod
    def of(cls, result: PredictResult) -> Shown:
        shares = result.shares.to_pylist()
        whole = {row["target"]: row["group"] for row in reversed(shares)}  # A target's first rows are of all of it.
        parts = [row for row in shares if row["group"] != whole[row["target"]]]
        authors = {(row["target"], row["group"]): row["authors"] for row in parts}
        differences = [
            row | {"authors": min(authors[row["target"], row[side]] for side in ("group", "other"))}
            for row in known(result.differences.to_pylist(), "difference")
        ]
        return cls(
            [row for row in shares if row["group"] == whole[row["target"]]],
            [row for row in parts if row["authors"] >= FEWEST_AUTHORS],
            [row for row in differences if row["authors"] >= FEWEST_AUTHORS],
            sum(count < FEWEST_AUTHORS for count in authors.values()),
        )


def known(rows: Iterable[Row], column: str) -> list[Row]:
    return [row for row in rows if row[column] is not None and not math.isnan(row[column])]


def largest(rows: list[Row]) -> list[Row]:
    """Each target's rows of the groups, or pairs, with most authors. To choose by the result would mislead."""
    kept = []
    for own in grouped(rows, lambda row: row["target"]).values():
        units = list(grouped(own, lambda row: (row["group"], row.get("other"))).values())
        ranks = sorted(range(len(units)), key=lambda position: -units[position][0]["authors"])
        kept += [row for position in sorted(ranks[:MOST_ROWS]) for row in units[position]]
    return kept
