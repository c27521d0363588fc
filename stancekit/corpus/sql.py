"""DuckDB, set up the one way that stancekit uses it."""

import glob
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

from stancekit import runtime
from stancekit.errors import StancekitError
from stancekit.store.cache import cache_folder

MEMORY_LIMIT = "2GB"  # Past this, DuckDB spills to the cache folder.


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def text(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def path(file: Path) -> str:
    """SQL for a file to read. DuckDB would take `[1]` or `*` in its name for a pattern."""
    return text(glob.escape(str(file.resolve())))


def trimmed(column: str) -> str:
    """SQL for a cell as text without its padding; NULL if that leaves nothing."""
    return f"nullif(trim({name(column)}::VARCHAR), '')"


@contextmanager
def connect(
    tables: Mapping[str, pa.Table] | None = None, memory_limit: str = MEMORY_LIMIT
) -> Iterator[duckdb.DuckDBPyConnection]:
    spills = cache_folder() / "spills"
    try:
        spills.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=spills)
    except OSError as error:
        raise StancekitError(
            f"Could not write to the cache, {spills.parent}: {error.strerror}. Set STANCEKIT_CACHE to a "
            "folder with room that you can write to."
        ) from error
    with scratch as spill:
        settings = {
            "threads": runtime.current().jobs,
            "memory_limit": memory_limit,
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
        }
        with duckdb.connect(config=settings) as db:  # type: ignore[arg-type]
            db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            for table_name, table in (tables or {}).items():
                db.register(table_name, table)
            try:
                yield db
            except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
                raise StancekitError(
                    f"A query ran out of room: {str(error).splitlines()[0]} Check the free space in {spills} and "
                    "where results go, then run the same command again."
                ) from error
            except RuntimeError as error:  # How DuckDB reports Ctrl-C.
                if "interrupted" in str(error).lower():
                    raise KeyboardInterrupt from error
                raise
