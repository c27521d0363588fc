"""Result files that may replace earlier results of their kind, and nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from stancekit.corpus.names import is_result
from stancekit.corpus.sources import open_file
from stancekit.errors import StancekitError
from stancekit.store.atomic import write_text
from stancekit.store.tables import check_format, write_table

REPORT = "report.html"


def refuse_foreign(path: Path, mark: str) -> None:
    """Refuse to replace a text file that does not open with stancekit's mark."""
    if path.exists():
        with path.open("rb") as file:
            if mark.encode() not in file.read(1000):
                raise _refusal(path)


def _refusal(path: Path) -> StancekitError:
    return StancekitError(f"{path} exists and is no earlier result of this command. Move it, or choose another --out.")


@dataclass(frozen=True)
class Outputs:
    """Some tables and a report in one folder. Making it checks that they can be written, before any work."""

    folder: Path
    command: str
    tables: Sequence[str]

    def __post_init__(self) -> None:
        if self.folder.is_file() or len(set(self.tables)) < len(self.tables):
            raise StancekitError(f"Cannot write {', '.join(self.tables)} in {self.folder}. Choose another --out.")
        for path in (self.folder / name for name in self.tables):
            check_format(path)
            if path.is_dir() or (path.exists() and not all(is_result(s.header) for s in open_file(path, is_result))):
                raise _refusal(path)
        refuse_foreign(self.folder / REPORT, f'content="stancekit {self.command}"')

    def write(self, tables: Sequence[pa.Table], report: str) -> None:
        for name, table in zip(self.tables, tables, strict=True):
            write_table(table, self.folder / name)
        write_text(self.folder / REPORT, report)
