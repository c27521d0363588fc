"""The undecoded records of a JSON export: its lines, the members of its array, or its one object."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, Any

import msgspec

from stancekit.errors import StancekitError
from stancekit.importers.streams import CHUNK
from stancekit.importers.tally import Tally
from stancekit.limits import MAX_DOCUMENT, MAX_LINE

_ENDLESS = 8 * MAX_LINE  # How far to look for the end of a line that is too long.
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
_NEXT_RECORD = re.compile(r"\n(?=[\[{])|\Z")


def json_records(file: IO[bytes], tally: Tally) -> Iterator[tuple[int, Any]]:
    """Each record, after its number."""
    lines = enumerate(iter(partial(file.readline, MAX_LINE), b""), 1)
    number, first = next(((number, line) for number, line in lines if not line.isspace()), (0, b""))
    start = first.strip()
    unfinished = len(first) == MAX_LINE or start.endswith((b"{", b"[", b","))
    if start.startswith(b"[") or (start.startswith(b"{") and unfinished):
        return enumerate(_members(_document(first, file)), 1)
    return _whole_lines(itertools.chain([(number, first)], lines), file, tally) if first else iter(())


def mended(record: Any) -> bytes:
    """A record in strict JSON: a lone surrogate, as in a text cut inside an emoji, is U+FFFD, and NaN is null."""
    text = json.dumps(json.loads(bytes(record), parse_constant=lambda _: None), ensure_ascii=False)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def _whole_lines(lines: Iterable[tuple[int, bytes]], file: IO[bytes], tally: Tally) -> Iterator[tuple[int, bytes]]:
    for number, line in lines:
        if len(line) == MAX_LINE and not line.endswith(b"\n"):
            rest = itertools.islice(iter(partial(file.readline, CHUNK), b""), _ENDLESS // CHUNK)
            if not any(part.endswith(b"\n") for part in rest) and file.read(1):
                raise StancekitError(f"line {number} has no end, and a record may have up to {MAX_LINE >> 20} MB.")
            tally.note_broken(f"line {number}", f"it is longer than {MAX_LINE >> 20} MB")
        elif not line.isspace():
            yield number, line


def _document(start: bytes, file: IO[bytes]) -> bytearray:
    document = bytearray(start)
    while chunk := file.read(CHUNK):
        document += chunk
        if len(document) > MAX_DOCUMENT:
            raise StancekitError(
                f"it is one JSON document of over {MAX_DOCUMENT >> 20} MB. Save it with a record per line."
            )
    return document


def _members(document: bytearray) -> Iterable[Any]:
    try:
        if document[:CHUNK].lstrip().startswith(b"["):
            return msgspec.json.decode(document, type=list[msgspec.Raw])
        return [msgspec.json.decode(document, type=msgspec.Raw)]
    except msgspec.DecodeError, ValueError, RecursionError:
        return _pieces(document.decode(errors="replace"))


def _pieces(text: str) -> Iterator[bytes]:
    """The records of several documents in a row, or of a broken one. What is no JSON runs to the next record."""
    decoder, end = json.JSONDecoder(), 0
    while (start := _end_of(_BETWEEN_RECORDS, text, end)) < len(text):
        try:
            _, end = decoder.raw_decode(text, start)
        except ValueError, RecursionError:
            end = _end_of(_NEXT_RECORD, text, start)
        yield text[start:end].encode()


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    return next(pattern.finditer(text, start)).end()
