"""Spreadsheets and GraphML, as tables of text."""

import datetime
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

lazy from python_calamine import CalamineError, CalamineWorkbook

from stancekit.corpus.workbook_size import check_workbook

RESULT_MARK = "<!-- stancekit egonet -->"
Rows = list[list[str | None]]


def _text(cell: Any) -> str:
    if isinstance(cell, float | int) and not isinstance(cell, bool):
        # A spreadsheet keeps 15 digits, so a longer number is written in the form that marks a rounded id.
        return f"{cell:.14E}" if abs(cell) >= 1e15 else str(int(cell)) if cell == int(cell) else f"{cell:.12f}"
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def sheets(path: Path) -> Iterator[tuple[str, Rows]]:
    check_workbook(path)
    try:
        with CalamineWorkbook.from_path(path) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                rows = sheet.to_python(skip_empty_area=False)
                yield name, [[_text(cell) for cell in row] for row in rows]
    except CalamineError as error:
        raise OSError(f"it is no readable workbook ({error})") from error


def _six_decimals(value: str | None) -> str | None:
    """In GraphML, 1.125 is never a thousand and more."""
    return value + "000" if value and re.fullmatch(r"\d+\.\d{3}", value) else value


def graphml_edges(path: Path) -> tuple[list[str], Rows]:
    """The header and rows of an edge list. A node is named by its attribute `name`, as igraph writes it, or its id."""
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise OSError(f"it is not well-formed XML ({error})") from error
    keys = {key.get("id"): key for key in root.iterfind("{*}key")}

    def attributes(element: ElementTree.Element, kind: str) -> dict[str, str | None]:
        values = {
            name: key.findtext("{*}default") for name, key in keys.items() if key.get("for", "all") in (kind, "all")
        }
        values |= {data.get("key"): data.text for data in element.iterfind("{*}data") if data.get("key") in keys}
        return {keys[name].get("attr.name", str(name)): value for name, value in values.items()}

    nodes = {node.get("id"): attributes(node, "node").get("name") for node in root.iterfind(".//{*}node")}
    names = nodes if len(set(nodes.values()) - {None}) == len(nodes) else {}
    edges = []
    for graph in root.iterfind(".//{*}graph"):
        for edge in graph.iterfind("{*}edge"):
            directed = edge.get("directed", "false" if graph.get("edgedefault") == "undirected" else "true")
            ends = {
                role: names.get(edge.get(end), edge.get(end)) for role, end in (("user", "source"), ("alter", "target"))
            }
            edges.append(
                attributes(edge, "edge") | ends | {"type": "undirected" if directed in ("false", "0") else "directed"}
            )
    header = list(dict.fromkeys(["user", "alter", "type", *(name for edge in edges for name in edge)]))
    return header, [
        [edge.get(name) if name in ("user", "alter") else _six_decimals(edge.get(name)) for name in header]
        for edge in edges
    ]
