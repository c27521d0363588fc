"""Checks on the cells that hold ids and texts. Ids are strings, and stay the strings that they were."""

from duckdb import DuckDBPyConnection

from stancekit.corpus import sql
from stancekit.errors import StancekitError
from stancekit.limits import MAX_TEXT

# A long number as a spreadsheet or a float column leaves it: 9.06E+17, 1E+18, 9007199254740992.0.
_ROUNDED = r"\d([.,]\d+[eE]\+?|[eE]\+)\d\d|\d{16,}\.0"
_UNTIDY = rf"(?s)|[^!-~].*|.*[^!-~]|\d+\.0|{_ROUNDED}"  # Empty, perhaps padded, or a float.


def id_expression(db: DuckDBPyConnection, table: str, column: str, where: str) -> str:
    """SQL for a column of ids, after checking that none was rounded. One that went through floats has 12.0 for 12."""

    def matching(cell: str, pattern: str) -> list[tuple[str]]:
        return db.sql(f"SELECT {cell} FROM {table} WHERE regexp_full_match({cell}, '{pattern}') LIMIT 1").fetchall()

    bare, cell = f"{sql.name(column)}::VARCHAR", sql.trimmed(column)
    if not matching(bare, _UNTIDY):  # Tidying takes several times as long as reading, in every later query.
        return bare
    for (value,) in matching(cell, _ROUNDED):
        raise StancekitError(
            f"{where}: the id {value} in the column {column!r} was rounded, by a spreadsheet or as a float, "
            "and may stand for several ids. Export the table again with that column as text."
        )
    return rf"if(ends_with({cell}, '.0') AND regexp_full_match({cell}, '\d+\.0'), {cell}[:-3], {cell})"


def check_texts(db: DuckDBPyConnection, table: str, column: str, where: str) -> None:
    cell = f"({sql.name(column)}::VARCHAR)"
    long = f"SELECT {cell}[:40] FROM {table} WHERE strlen({cell}) > {MAX_TEXT} AND length({cell}) > {MAX_TEXT} LIMIT 1"
    for (start,) in db.sql(long).fetchall():
        raise StancekitError(f"{where}: the text that starts {start!r} has over {MAX_TEXT:,} characters. Cut it.")
