"""The exports of Label Studio and doccano, as sheets with a row for each coder's label."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from stancekit.corpus import sql
from stancekit.corpus.classes import class_of
from stancekit.corpus.names import POSTS, Reading
from stancekit.corpus.sources import Source, explained, from_memory, json_records, table_of_records
from stancekit.corpus.spelling import plain
from stancekit.errors import StancekitError

JSON_FORMATS = (".json", ".jsonl", ".ndjson")
Row = dict[str, Any]
# Where the tools and their templates put the label. The sheet's own `stance` comes last: it went in empty.
_ANSWERS = ("label", "labels", "cats", "choice", "sentiment", "stance")
_ROLES = POSTS | {"text": f"{POSTS['text']} data"}  # Some versions of doccano call the text `data`.
_FROM_TASKS = "label studio task"  # The column that marks rows from Label Studio's nested JSON.
_ALL_CODERS = "all"  # doccano names a file after its coder, or this.


def is_export(header: Sequence[str]) -> bool:
    names = set(header)
    return _FROM_TASKS in names or {"annotation_id", "annotator"} <= names or _is_doccano(header)


def _is_doccano(header: Sequence[str]) -> bool:
    return {"label", "Comments"} <= set(header)


def open_json(path: Path) -> Source:
    """A JSON file of labels as one flat table."""
    rows: list[Row] = []
    for record in json_records(path):
        if isinstance(record.get("data"), dict):
            rows += _annotations(record)
        elif lists := [name for name in ("label", "labels", "cats") if isinstance(record.get(name), list)]:
            # Older versions of doccano write no comments, and nest the sheet's columns.
            sheet = _object(record.get("meta")) | _object(record.get("metadata"))
            rows.append({"Comments": None} | record | sheet | {"label": record[lists[0]]})
        else:
            rows.append(record)
    with explained(path.name):
        return from_memory(path.name, table_of_records(rows))


def _object(value: Any) -> Row:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _annotations(task: Row) -> Iterator[Row]:
    """A row for each annotation of a Label Studio task; a blank one if all were skipped. Predictions are no labels."""
    sheet = task["data"] | {_FROM_TASKS: task.get("id")}
    done = [note for note in _objects(task.get("annotations")) if not note.get("was_cancelled")]
    for note in done or [{}]:
        coder = note.get("completed_by")
        answers = {
            str(result.get("from_name")): result["value"]["choices"]
            for result in _objects(note.get("result"))
            if "choices" in _object(result.get("value"))
        }
        yield sheet | answers | {"annotator": coder.get("id") if isinstance(coder, dict) else coder}


def _choices(cell: Any) -> list[str]:
    """The labels in a cell: a plain one, a JSON list, or Label Studio's {"choices": [...]}."""
    if not isinstance(cell, str) or not cell.strip():
        return []
    try:
        value = json.loads(cell) if cell[0] in "[{" else [cell]
    except ValueError, RecursionError:
        return [cell]
    value = value.get("choices") if isinstance(value, dict) else value
    if not isinstance(value, list):
        return [cell]
    return list(dict.fromkeys(str(label) for label in value if label is not None))


def _answer_column(source: Source, rows: Sequence[Row], reading: Reading) -> str:
    """The column that holds the labels: the one named, one of a usual name, or the only one that holds classes."""
    given = {name: {label for row in rows for label in _choices(row[name])} for name in source.header}
    filled = {plain(name): name for name, labels in given.items() if labels}
    if named := filled.get(plain(reading.columns.get("stance", ""))):
        return named
    classes = [name for name in filled.values() if any(class_of(label, reading.classes) for label in given[name])]
    usual = [filled[name] for name in _ANSWERS if name in filled]
    own = [name for name in classes if all(class_of(label, reading.classes) for label in given[name])]
    if found := [name for name in usual if name in classes] or (own if len(own) == 1 else usual):
        return found[0]
    raise StancekitError(f"{source.name} has no labels, or not in one clear column. Name it with --column stance=NAME.")


def as_sheet(source: Source, reading: Reading) -> tuple[Source, dict[str, str]]:
    """An export with its labels in `stance` and its coders in `coder`, and its columns by role."""
    with explained(source.name), sql.connect(source.memory) as db:
        rows = db.sql(f"SELECT COLUMNS(*)::VARCHAR FROM {source.scan}").to_arrow_table().to_pylist()
    answer = _answer_column(source, rows, reading)
    stem = source.name.rsplit(".", 1)[0]
    file_coder = stem if _is_doccano(source.header) and stem != _ALL_CODERS else None
    kept = [name for name in source.header if name != answer and plain(name) not in ("stance", "coder")]
    sheet = []
    for number, row in enumerate(rows, source.first_row):
        labels = _choices(row[answer])
        if len(labels) > 1:
            raise StancekitError(f"{source.name} row {number} has several labels: {', '.join(labels)}. Keep one.")
        coder = row.get("annotator") or row.get("coder") or file_coder
        sheet.append({name: row[name] for name in kept} | {"stance": next(iter(labels), None), "coder": coder})
    roles = reading.match({role: names for role, names in _ROLES.items() if role != "stance"}, kept)
    if "annotation_id" in source.header and roles.get("id") == "id":  # Label Studio wrote its task's number over it.
        sheet = [row | {"id": None} for row in sheet]
        del roles["id"]
    return from_memory(source.name, table_of_records(sheet), source.first_row), roles | {"stance": "stance"}
