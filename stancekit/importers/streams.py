"""A dump as UTF-8 bytes, whatever its compression and its form of Unicode, for as far as it can be read."""

import codecs
import gzip
import io
import itertools
import json
import zlib
from collections.abc import Iterator
from compression import zstd
from pathlib import Path
from typing import Any

CHUNK = 2**18
_WINDOW_LOG = 31  # Reddit's dumps need the largest window there is.


def _decompressed(path: Path) -> io.BufferedIOBase:
    if path.suffix.lower() == ".zst":
        return zstd.ZstdFile(path, options={zstd.DecompressionParameter.window_log_max: _WINDOW_LOG})
    return gzip.GzipFile(path) if path.suffix.lower() == ".gz" else path.open("rb")


class Dump(io.RawIOBase):
    """It ends where the file breaks off, so that no reader loses what it has buffered. `failure` then says why."""

    def __init__(self, path: Path) -> None:
        self.failure: str | None = None
        self._file = _decompressed(path)
        self._chunks = self._as_utf8(self._until_failure())
        self._rest = memoryview(b"")

    def _until_failure(self) -> Iterator[bytes]:
        try:
            while chunk := self._file.read1(CHUNK):
                yield chunk
        except EOFError:
            self.failure = "the file is cut short. Fetch it again for the rest."
        except (gzip.BadGzipFile, zlib.error, zstd.ZstdError) as error:
            self.failure = f"the file cannot be decompressed ({error})."

    @staticmethod
    def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
        first = next(chunks, b"")
        encoding = json.detect_encoding(first)
        chunks = itertools.chain([first.removeprefix(codecs.BOM_UTF8)], chunks)
        if not encoding.startswith("utf-8"):
            chunks = map(str.encode, codecs.iterdecode(chunks, encoding, "replace"))
        yield from filter(None, chunks)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()
