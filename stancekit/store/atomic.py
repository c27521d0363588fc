"""Writes that a reader sees whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stancekit.errors import StancekitError

UNFINISHED = ".unfinished-"


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Give a hidden file to write to, which takes the place of `path` when the block succeeds."""
    draft = path.with_name(f"{UNFINISHED}{uuid.uuid4().hex[:12]}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise StancekitError(
            f"Could not write {path}: {error.strerror or error}. Check the free space and the permissions "
            "there, then run the same command again."
        ) from error


def sweep(folder: Path) -> None:
    """Remove the drafts that a killed writer left in a folder."""
    for draft in folder.glob(f"{UNFINISHED}*"):
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with writing(path) as draft:
        draft.write_text(text, encoding="utf-8")
