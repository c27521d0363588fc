"""Text files, perhaps compressed: whether they are whole, and how their bytes become text."""

import io
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
lazy import chardet

from stancekit.limits import MAX_LINE

UTF8 = "utf-8"
# Among all code pages, a few accented letters are too little to tell by. UTF-16 needs its byte-order mark, or UTF-8
# with a NUL in it could pass for it.
_ENCODINGS = ("ascii", UTF8, "utf-8-sig", "utf-16", "cp1252")
_BLOCK = 2**18  # Bytes: few enough to stay in the processor's cache.
_SAMPLE = 3 * _BLOCK


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    size: int  # Bytes, once decompressed.

    @property
    def is_utf8(self) -> bool:
        return self.encoding.startswith(UTF8)

    def open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(pa.input_stream(self.path), encoding=self.encoding, newline="")


def survey(path: Path, max_line: int = MAX_LINE) -> tuple[str, int]:
    """A file's encoding and decompressed size. Raises OSError if it is cut short, or at the first endless line."""
    sample, accented, size, line = b"", False, 0, 0
    with pa.input_stream(path) as stream:
        for block in iter(partial(stream.read, _BLOCK), b""):
            size += len(block)
            # Plain ASCII says nothing of the rest, so the sample leaves it out between the start and the first accent.
            if not sample or (len(sample) < _SAMPLE and (accented or not block.isascii())):
                sample += block
                accented = accented or not block.isascii()
            line = 0 if b"\n" in block or b"\r" in block else line + len(block)
            if line > max_line:
                raise OSError(f"it has a line of over {max_line >> 20} MB.")
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=_SAMPLE, no_match_encoding=UTF8)
    return UTF8 if found["encoding"] in (None, "ascii") else found["encoding"].lower(), size
