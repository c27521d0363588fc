"""Results as charts. Each function gives those that there is something to draw in."""

import math
import re
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa

from stancekit.report.looks import EXPECTED, OBSERVED, looks_of
from stancekit.report.parts import Chart, Panel, Point
from stancekit.report.shown import MOST_ROWS, Row, Shown, grouped, known, largest
from stancekit.report.tables import commonest_layouts, irrelevant_note, pair_name
from stancekit.results.bench import BenchResult
from stancekit.results.predict import PredictInfo
from stancekit.results.run import RunResult

MOST_PANELS = 36  # Nobody reads more, and each costs a twentieth of a second.
MOST_BANDS = 3  # In one panel. With more classes, each gets its own.
SHORT_LABEL = 16  # Characters. Beside labels so short, six panels fit across a page, and otherwise three.
FEW_CHANGES = 12  # So many differences between periods read best as rows, and more along a time axis.
_PERIOD = re.compile(r"[12]\d{3}(-\d\d){0,2}")
_INTERVALS = "with 95% intervals"
_target, _stance, _group = itemgetter("target"), itemgetter("stance"), itemgetter("group")


def _chart(name: str, caption: str, grid: list[list[Panel]], *more: Any, **named: Any) -> list[Chart]:
    if not grid:
        return []
    if (rows := MOST_PANELS // max(map(len, grid))) < len(grid):
        grid, caption = grid[:rows], f"{caption} Only the first {rows} of {len(grid)} rows of panels are drawn."
    return [Chart(name, caption, grid, *more, **named)]


def _wrapped(panels: Sequence[Panel], most: int = 3) -> list[list[Panel]]:
    """Rows of panels, as even as can be."""
    across = math.ceil(len(panels) / math.ceil(len(panels) / most)) if panels else 1
    return [list(panels[start : start + across]) for start in range(0, len(panels), across)]


def _series(rows: list[Row], by: Callable[[Row], str], at: Callable[[Row], Any], value: str) -> dict[str, list[Point]]:
    return {
        name: [Point(at(row), row[value], row["low"], row["high"]) for row in own]
        for name, own in grouped(rows, by).items()
    }


def _bare(rows: list[Row], at: str, value: str) -> list[Point]:
    """Points without intervals."""
    return [Point(row[at], row[value], row[value], row[value]) for row in known(rows, value)]


def _panel_per_class(heading: str, series: dict[str, list[Point]], most: int) -> list[list[Panel]]:
    panels = [Panel(name, {name: points}, "" if n else heading) for n, (name, points) in enumerate(series.items())]
    return _wrapped(panels, most)


def _facets(rows: list[Row], at: Callable[[Row], str], value: str, most: int = 0) -> list[list[Panel]]:
    """For each target, a panel for each class, with at most so many across."""
    most = most or (6 if all(len(at(row)) <= SHORT_LABEL for row in rows) else 3)
    targets = grouped(rows, _target).items()
    return [row for name, own in targets for row in _panel_per_class(name, _series(own, _stance, at, value), most)]


def _dated(rows: list[Row]) -> list[Row]:
    return [row for row in rows if _PERIOD.fullmatch(row["group"])]


def _with_gaps(points: list[Point], period: str | None) -> list[Point]:
    """A line must not bridge periods without a share."""
    present, spaced = {point.at for point in points}, []
    for point in points:
        start = np.datetime64(str(point.at))  # A year, a month or a day.
        following = str((start.astype(int) + (7 if period == "week" else 1)).astype(start.dtype))
        spaced += [point] if following in present else [point, Point(following, math.nan, math.nan, math.nan)]
    return spaced[:-1]


def _share_label(info: PredictInfo) -> str:
    return f"Share of {info['options']['per']}s (%)"


def _share_caption(what: str, info: PredictInfo) -> str:
    return f"{what}, corrected by the labels, {_INTERVALS}.{irrelevant_note(info['classes'])}"


def _cut_note(kept: list[Row], rows: list[Row], what: str) -> str:
    return f" Only the {MOST_ROWS} {what} with most authors are drawn." * (len(kept) < len(rows))


def overall_shares(shown: Shown, info: PredictInfo) -> list[Chart]:
    rows = known(shown.overall, "share")
    if len(grouped(rows, _target)) == 1:
        kept, grid = rows, [[Panel("", _series(rows, _stance, _stance, "share"), rows[0]["target"])]]
    else:
        kept = largest([row | {"target": "", "group": row["target"]} for row in rows])
        grid = _facets(kept, _group, "share")
    caption = _share_caption("Shares", info) + _cut_note(kept, rows, "targets")
    looks = looks_of(info["classes"])
    return _chart("shares", caption, grid, looks, _share_label(info), "rows", scale="share", legend=False)


def group_shares(shown: Shown, info: PredictInfo) -> list[Chart]:
    rows, looks, label = known(shown.groups, "share"), looks_of(info["classes"]), _share_label(info)
    if not info["period"]:
        kept = largest(rows)
        caption = _share_caption("Shares in each group", info) + _cut_note(kept, rows, "groups")
        grid = _facets(kept, _group, "share")
        return _chart("shares-by-group", caption, grid, looks, label, "rows", scale="share", legend=False)
    grid, together = [], len(looks) <= MOST_BANDS
    for target, own in grouped(_dated(rows), _target).items():
        series = {name: _with_gaps(p, info["period"]) for name, p in _series(own, _stance, _group, "share").items()}
        grid += [[Panel("", series, target)]] if together else _panel_per_class(target, series, 3)
    caption = _share_caption(f"Shares in each {info['period']}", info) + " A line breaks where there is no share."
    return _chart("shares-over-time", caption, grid, looks, label, "time", scale="share", legend=together)


def differences(shown: Shown, info: PredictInfo) -> list[Chart]:
    rows, looks = shown.differences, looks_of(info["classes"])
    common = {"scale": "difference", "legend": False}
    if info["period"] and len(grouped(rows, _group)) > FEW_CHANGES:
        grid = _facets(_dated(rows), _group, "difference", 1 if len(looks) <= MOST_BANDS else 2)
        caption = f"Each {info['period']}'s share minus that of the one before, {_INTERVALS}."
        return _chart("differences", caption, grid, looks, "Change (percentage points)", "time", **common)
    kept = largest(rows)
    caption = f"Differences between groups' shares, {_INTERVALS}.{_cut_note(kept, rows, 'pairs')}"
    grid = _facets(kept, pair_name, "difference")
    return _chart("differences", caption, grid, looks, "Difference (percentage points)", "rows", **common)


def scores(run: RunResult) -> list[Chart]:
    """The paper's Figure 3."""
    rows = run.summary(("source", "destination", "shots")).to_pylist()
    panels = [
        Panel(" \u2192 ".join(filter(None, pair)), _series(own, itemgetter("feature"), itemgetter("shots"), "mean"))
        for pair, own in grouped(rows, itemgetter("source", "destination")).items()
    ]
    caption = f"Mean macro F1 for each source \u2192 destination, {_INTERVALS}."
    looks = looks_of(run.answers.features)
    return _chart("f1-by-shots", caption, _wrapped(panels), looks, "Macro F1", "numbers", "Shots")


def _layouts(circles: pa.Table) -> dict[str, list[Row]]:
    return {
        f"{size} circle{'s' * (size > 1)} ({rows[0]['egos']:,} ego{'s' * (rows[0]['egos'] > 1)})": rows
        for size, rows in commonest_layouts(circles).items()
    }


def circle_sizes(circles: pa.Table) -> list[Chart]:
    series = {name: _bare(rows, "circle", "size") for name, rows in _layouts(circles).items()}
    caption = "The mean number of alters up to each circle, for the commonest numbers of circles."
    grid, labels = [[Panel("", series)]] if series else [], ("Alters", "numbers", "Circle, from the innermost")
    return _chart("circles", caption, grid, looks_of(series), *labels, scale="logarithmic")


def negative_ties(circles: pa.Table) -> list[Chart]:
    columns = {"Observed": "negative_share", "Expected from the counts alone": "expected_negative_share"}
    panels = [
        Panel(title, {name: _bare(rows, "circle", column) for name, column in columns.items()})
        for title, rows in _layouts(circles).items()
    ]
    caption = "The share of each circle's own ties that are negative."
    looks = dict(zip(columns, (OBSERVED, EXPECTED), strict=True))
    labels = ("Negative ties (%)", "numbers", "Circle, from the innermost")
    return _chart("negative-ties", caption, _wrapped(panels), looks, *labels, scale="share")


def mixing(table: pa.Table) -> list[Chart]:
    looks = {"Observed": OBSERVED, "By chance": EXPECTED}
    grid = []
    for target, own in grouped(known(table.to_pylist(), "same_side"), _target).items():
        observed = _series(own, lambda _: "Observed", itemgetter("ties"), "same_side")
        grid.append([Panel("", observed | {"By chance": _bare(own, "ties", "by_chance")}, target)])
    caption = f"How often a tie joins two authors on the same side, {_INTERVALS}."
    return _chart("mixing", caption, grid, looks, "Ties within one side (%)", "rows", scale="share")


def costs(result: BenchResult) -> list[Chart]:
    shortest = 1e-3  # Seconds. A logarithmic axis has no place for zero.
    times: dict[str, dict[str, list[Point]]] = {}
    memory: dict[str, dict[str, list[Point]]] = {}
    for row in result["stages"]:
        feature, _, stage = row["stage"].partition(" / ")
        seconds = [max(value, shortest) for value in (row["seconds"], row["fastest"], row["slowest"])]
        for panels, numbers in ((times, seconds), (memory, [row["peak_bytes"] / 1e9] * 3)):
            panels.setdefault(feature, {}).setdefault(stage or "in all", []).append(Point(row["size"], *numbers))
    looks = looks_of(stage for series in times.values() for stage in series)
    charts = []
    for name, caption, unit, panels in (
        ("time", "Time. Whiskers span the repeats.", "Seconds", times),
        ("memory", "Memory of the whole process, at its peak.", "GB", memory),
    ):
        grid = _wrapped([Panel(*item) for item in panels.items()], 2)
        charts += _chart(name, caption, grid, looks, unit, "logarithms", "Interactions", scale="logarithmic")
    return charts
