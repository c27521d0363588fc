"""Writing a table in the format that a file's extension names."""

import csv
import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from stancekit.errors import StancekitError
from stancekit.store.atomic import writing

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(cell: Any) -> Any:
    """A cell that no spreadsheet takes for a formula: an apostrophe goes before any that would be."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip("'").startswith(FORMULA_STARTS) else cell


def _rows(table: pa.Table) -> Iterator[dict[str, Any]]:
    return (row for batch in table.to_batches(10_000) for row in batch.to_pylist())


def _delimited(separator: str, table: pa.Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(as_text, table.column_names))
        writer.writerows(map(as_text, row.values()) for row in _rows(table))


def _json_lines(table: pa.Table, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in _rows(table))


def _parquet(table: pa.Table, path: Path) -> None:
    # Without Arrow's own schema, dictionary-encoded columns are read back as plain strings.
    pq.write_table(table, path, compression="zstd", store_schema=False)


_WRITERS: dict[str, Callable[[pa.Table, Path], None]] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".jsonl": _json_lines,
    ".parquet": _parquet,
}


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise StancekitError(f"Cannot write {path.name}. End its name with one of {', '.join(_WRITERS)}.")


def write_table(table: pa.Table, path: Path) -> None:
    check_format(path)
    with writing(path) as draft:
        _WRITERS[path.suffix.lower()](table, draft)
