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


def run(result: Any, only: Sequence[str] | None = None, compare: str | None = None) -> None:
    options, names = result.info["options"], list(only or result.answers.features)
    cells = {(row["feature"], row["shots"]): row for row in result.summary().to_pylist()}
    coverage = {name: prediction.covered.mean() for name, prediction in result.answers.features.items()}
    rows = [[name, *(_score(cells[name, n]) for n in options["shots"]), f"{coverage[name]:.0%}"] for name in names]
    best = sorted(names, key=lambda name: -sum(cells[name, n]["mean"] for n in options["shots"]))
    first, _, second = (name.strip() for name in (compare or ",".join(best[:2])).partition(","))
    rows += [[], [f"{first} minus {second}", *(_score(row, "+") for row in result.compare(first, second).to_pylist())]]
    _print(
        f"Mean macro F1 with 95% intervals. Split by {options['split']}; pairs: {len(options['pair'])}; "
        f"seeds: {len(options['seeds'])}." + " SYNTHETIC DATA." * result.info["data"]["synthetic"],
        _table(["feature", *(f"{n} shots" for n in options["shots"]), "coverage"], rows),
        f"Written to {result.folder}",
    )


def _score(row: dict[str, float], sign: str = "") -> str:
    low, high = (f"{row[end]:{sign}.2f}".replace("0.", ".") for end in ("low", "high"))
    return f"{row['mean']:{sign}.3f} ({low}\u00a0{high})"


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
