"""Writing a table in the format that a file's extension names."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
lazy import xlsxwriter

from stancekit.errors import StancekitError
from stancekit.progress import log
from stancekit.store.atomic import writing

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# What a spreadsheet would round, trim or take for a date: anything with a digit but a short number or a plain name.
_FRAGILE = re.compile(
    r"'*(?:(?![1-9]\d{0,10}$|0$)[\d.,:/ %$()+eE-]*\d[\d.,:/ %()apmAPM-]*|(?i:true|false|"
    r"[\d ./-]*(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\d ,./-]*))$"
)
_LONGEST_CELL, _CUT = 32_767, " [cut short]"  # Excel's limit, in UTF-16 units.
_WIDE = ("text", "parent_text", "thread_text")
_LONGEST_LIST = 255  # Characters in a list of choices: Excel's limit.


@dataclass(frozen=True)
class _Form:
    verbatim: Collection[str]
    choices: Mapping[str, Sequence[str]]


def guarded(cell: Any, verbatim: bool = False) -> Any:
    """A cell with an apostrophe before it if a spreadsheet would run it or, for `verbatim` ones, alter it."""
    return (
        f"'{cell}" if isinstance(cell, str) and (_FORMULA.match(cell) or (verbatim and _FRAGILE.match(cell))) else cell
    )


def unguarded(cell: str | None) -> str | None:
    return cell[1:] if cell and cell.startswith("'") and guarded(cell[1:], True) == cell else cell


def _rows(table: pa.Table) -> Iterator[dict[str, Any]]:
    return (row for batch in table.to_batches(10_000) for row in batch.to_pylist())


def _delimited(separator: str, table: pa.Table, path: Path, form: _Form) -> None:
    # Excel needs the byte-order mark to read a sheet's texts as UTF-8. Programs that read results are spared it.
    with path.open("w", encoding="utf-8-sig" if form.verbatim else "utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(guarded, table.column_names))
        writer.writerows([guarded(cell, name in form.verbatim) for name, cell in row.items()] for row in _rows(table))


def _fitted(column: str, cells: list[Any]) -> list[Any]:
    """A column with each text that a cell cannot hold cut, and marked so."""
    encoded = {row: cell.encode("utf-16-le") for row, cell in enumerate(cells) if isinstance(cell, str)}
    too_long = [row for row, units in encoded.items() if len(units) > 2 * _LONGEST_CELL]
    for row in too_long:
        cells[row] = encoded[row][: 2 * (_LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    if too_long:
        message = "%d cells in the column %s were cut to a workbook's limit of %s characters. A .csv keeps them whole."
        log.warning(message, len(too_long), column, f"{_LONGEST_CELL:,}")
    return cells


def _workbook(table: pa.Table, path: Path, form: _Form) -> None:
    if len(table) >= 2**20:
        raise StancekitError(f"A workbook cannot hold {len(table):,} rows. Write .csv or .parquet instead.")
    settings = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True, "in_memory": True}
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, settings) as book:
        sheet, wrapped = book.add_worksheet(), book.add_format({"text_wrap": True, "valign": "top"})
        sheet.freeze_panes(1, 0)
        for place, name in enumerate(table.column_names):
            sheet.set_column(place, place, 80 if name in _WIDE else 18, wrapped)
            if (choices := form.choices.get(name)) and len(",".join(choices)) <= _LONGEST_LIST:
                # Another spelling only draws a warning, since `--labels` understands many.
                rule = {"validate": "list", "source": list(choices), "error_type": "warning"}
                sheet.data_validation(1, place, len(table), place, rule)
            for row, cell in enumerate([name, *_fitted(name, table[name].to_pylist())]):
                # `write` would run {=...} as a formula.
                (sheet.write_string if isinstance(cell, str) else sheet.write)(row, place, cell)
    path.write_bytes(content.getvalue())


def _json_lines(table: pa.Table, path: Path, _: _Form) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in _rows(table))


def _parquet(table: pa.Table, path: Path, _: _Form) -> None:
    # Without Arrow's own schema, dictionary-encoded columns are read back as plain strings. With Parquet's
    # dictionaries, every row group would repeat all the names.
    pq.write_table(table, path, compression="zstd", store_schema=False, use_dictionary=False)


_WRITERS: dict[str, Callable[[pa.Table, Path, _Form], None]] = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".jsonl": _json_lines,
    ".parquet": _parquet,
    ".xlsx": _workbook,
}


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise StancekitError(f"Cannot write {path.name}. End its name with one of {', '.join(_WRITERS)}.")


def write_table(
    table: pa.Table,
    path: Path,
    verbatim: Collection[str] = (),
    choices: Mapping[str, Sequence[str]] | None = None,
    place: Callable[[Path], AbstractContextManager[Path]] = writing,
) -> None:
    """The columns named in `verbatim` must come back unchanged from a spreadsheet, given `unguarded`.

    A workbook offers a column's `choices` as a list to pick from. `place` gives the draft to write to.
    """
    check_format(path)
    with place(path) as draft:
        _WRITERS[path.suffix.lower()](table, draft, _Form(verbatim, choices or {}))
