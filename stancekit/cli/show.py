"""Printing results."""

from collections.abc import Iterable, Sequence
from typing import Any


def _print(*things: Any) -> None:
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    for thing in things:
        console.print(thing)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> Any:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for position, name in enumerate(header):
        table.add_column(name, justify="left" if position < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def run(result: Any, only: Sequence[str] | None = None) -> None:
    options = result.info["options"]
    means = result.scores.group_by(["feature", "shots"], use_threads=False).aggregate(
        [("macro_f1", "mean"), ("coverage", "mean")]
    )
    cell = {(row["feature"], row["shots"]): row for row in means.to_pylist()}
    rows = [
        [
            name,
            *(f"{cell[name, n]['macro_f1_mean']:.3f}" for n in options["shots"]),
            f"{cell[name, options['shots'][0]]['coverage_mean']:.0%}",
        ]
        for name in only or result.answers.features
    ]
    synthetic = " SYNTHETIC DATA." if result.info["data"]["synthetic"] else ""
    _print(
        f"Macro F1, split by {options['split']}; pairs: {len(options['pair'])}, seeds: {len(options['seeds'])}."
        + synthetic,
        _table(["feature", *(f"{n} shots" for n in options["shots"]), "coverage"], rows),
        f"Written to {result.folder}",
    )


def features(listing: Sequence[Any], checked: bool) -> None:
    def row(info: Any) -> list[str]:
        options = " ".join(f"{key}={value}" for key, value in info.options.items())
        fed = "no" if info.error else f"no: needs {' and '.join(info.lacks)}" if info.lacks else "yes"
        return [info.name, *[fed] * checked, info.error or f"{info.summary}\n{options}".strip()]

    _print(_table(["feature", *["fed"] * checked, "what it is, and its options"], map(row, listing), 3))


def bench(result: Any) -> None:
    rows = [
        [s["stage"], f"{s['seconds']:.3f}", f"{s['compile_seconds']:.2f}", f"{s['peak_bytes'] / 1e6:,.0f}"]
        for s in result["stages"]
    ]
    _print(_table(["stage", "seconds", "compiling", "peak MB"], rows))
