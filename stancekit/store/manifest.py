"""The JSON file that says what a stored folder is, in which format version, and whether it is finished."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stancekit.errors import StancekitError
from stancekit.store.atomic import sweep, write_text


@dataclass(frozen=True)
class Manifest:
    kind: str
    version: int

    def read(self, folder: Path) -> dict[str, Any] | None:
        """None if the file is absent or somebody else's. A newer version is refused."""
        try:
            info = json.loads((folder / f"{self.kind}.json").read_bytes())
        except OSError, ValueError, RecursionError:
            return None
        if not isinstance(info, dict) or info.get("format") != f"stancekit {self.kind}":
            return None
        if info["format_version"] > self.version:
            raise StancekitError(
                f"{folder} has {self.kind} format version {info['format_version']}, and this stancekit reads up "
                f"to version {self.version}. Upgrade stancekit."
            )
        return info

    def write(self, folder: Path, info: Mapping[str, Any], finished: bool) -> None:
        content = (
            {"format": f"stancekit {self.kind}", "format_version": self.version} | dict(info) | {"finished": finished}
        )
        write_text(folder / f"{self.kind}.json", json.dumps(content, indent=2, default=str) + "\n")
        if finished:
            sweep(folder)


CORPUS = Manifest("corpus", 2)
RUN = Manifest("run", 1)
