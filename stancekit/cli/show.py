"""Printing results."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table

import stancekit as sk
from stancekit.progress import printable
lazy from stancekit.report.pages import egonet_headline
lazy from stancekit.report.tables import (
    accuracy_table,
    bench_table,
    circles_table,
    difference_table,
    mixing_table,
    planning_tables,
    score_tables,
    share_table,
)

_MOST_DIFFERENCES = 100  # More would scroll the shares off the screen.


def _print(*things: Any) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    for thing in things:
        console.print(printable(thing) if isinstance(thing, str) else thing)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> Any:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for position, name in enumerate(header):
        table.add_column(printable(name), justify="left" if position < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    return table


def _titled(table: Any) -> list[Any]:
    return [table.title, _table(table.header, table.rows, table.text_columns)]


def run(result: sk.Run, only: Sequence[str] | None = None) -> None:
    for table in score_tables(result, only):
        _print(*_titled(table))
    _print(f"Written to {result.folder}")


def predict(result: sk.Predicted, out: Path) -> None:
    info = result.info
    shares = share_table(result.shares, info["options"]["per"])
    few = 0 < len(result.differences) <= _MOST_DIFFERENCES
    differences = [difference_table(result.differences.to_pylist(), info["classes"])] if few else []
    for table in (accuracy_table(result.accuracy), shares, *differences, *planning_tables(info["more_labels"])):
        _print(*_titled(table), "")
    _print(*info["notes"])
    _print(f"Wrote {len(result.predictions):,} rows to {out}, with shares.csv, report.html and more beside it.")


def egonet(result: sk.EgoNetworks, out: Path) -> None:
    info = result.info
    circles = (
        [info["caveat"]]
        if info["caveat"]
        else _titled(circles_table(result.circles, info["negative_share"] is not None))
    )
    mixing = _titled(mixing_table(result.mixing)) if len(result.mixing) else []
    _print(egonet_headline(info), *circles, *mixing, *info["notes"], f"Written to {out}")


def imported(info: dict[str, Any], out: Path) -> None:
    counts, files = info["counts"], info["files"].values()
    skipped = sum((Counter(file["skipped"]) for file in files), Counter[str]())
    rows = [(f"records in {file['name']} ({file['platform']})", file["records"]) for file in files]
    rows += [("merged: repeats and older versions", counts["merged"]), ("removed: deleted since", counts["deleted"])]
    rows += [(f"skipped: {reason}", count) for reason, count in skipped.items()]
    rows += [("skipped: links to a parent post that is in no file", counts["replies_without_parent"])]
    rows = [row for row in rows if row[1]]
    beneath = {target: count for target, count in counts["replies_beneath"].items() if count}
    for target, count in counts["posts"].items():
        added = beneath.get(target, 0) if info["threads"] else 0
        rows += [(f"posts that match {target}", count - added)]
        rows += [(f"replies beneath them, also on {target}", added)] if added else []
    rows += [(f"interactions: {kind}", count) for kind, count in counts["interactions"].items()]
    advice = [] if counts["posts"] else ['No --target "NAME=REGEX" was given, so the corpus has no posts.']
    advice += [f"--target {name} matches no post." for name, count in counts["posts"].items() if not count]
    if not info["threads"]:
        advice += [
            f"--threads would add {count:,} {'reply' if count == 1 else 'replies'} to {target}."
            for target, count in beneath.items()
        ]
    table = _table(["", "count"], ([name, f"{count:,}"] for name, count in rows))
    _print(table, *_examples(info.get("examples", {})), *advice, f"Written to {out}")


def _examples(found: dict[str, dict[str, list[str]]]) -> Iterable[str]:
    for target, examples in found.items():
        for title, texts in (("Some matches", examples["matches"]), ("Near misses", examples["near_misses"])):
            if texts:
                yield f"{title} for {target}:"
                yield from (f"  {text}" for text in texts)
        if examples["terms"]:
            yield f"Further terms to consider for {target}: {', '.join(examples['terms'])}"
        yield ""


def sample(sheet: Any, out: Path, classes: Sequence[str] | None) -> None:
    counts = ", ".join(f"{count:,} on {target}" for target, count in Counter(sheet["target"].to_pylist()).items())
    _print(
        f"Wrote {out}: {counts}.",
        f"Fill its column stance in order with {', '.join(classes or ['FAVOR', 'AGAINST', 'NONE'])} or IRRELEVANT, "
        f"then pass --labels {out}.",
    )


def features(listing: Sequence[Any], checked: bool) -> None:
    def row(info: Any) -> list[str]:
        options = " ".join(f"{key}={value}" for key, value in info.options.items())
        fed = "no" if info.error else f"no: needs {' and '.join(info.lacks)}" if info.lacks else "yes"
        return [info.name, *[fed] * checked, info.error or f"{info.summary}\n{options}".strip()]

    _print(_table(["feature", *["fed"] * checked, "what it is, and its options"], map(row, listing), 3))


def bench(result: Any, plot: Path | None) -> None:
    _print(*_titled(bench_table(result)), *([f"Plotted in {plot}"] if plot else []))


def cache(usage: dict[str, int]) -> None:
    _print(_table(["folder", "MB"], ([folder, f"{size / 1e6:,.1f}"] for folder, size in usage.items())))
