"""Fingerprints of code, so that no cached result outlives the code or the libraries that made it."""

import hashlib
import re
import sys
import time
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from stancekit.store.codec import path_stamp

_STARTED = time.time() - 0.02  # File times are a little coarser than the clock.
_IMPORT = re.compile(
    r"^[ \t]*(?:lazy[ \t]+)?(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.MULTILINE
)
_CORE = Path(__file__).parents[1]
_Scan = tuple[bytes, list[str]]  # A module's hash, and the top-level names that it imports.


class EditedCodeError(Exception):
    """Code was edited while this process ran, or has no file, as in a notebook. Nobody can say what is loaded."""


def _origin(name: str) -> Path | None:
    """The file or package folder of a top-level module, found without importing it."""
    if name in sys.stdlib_module_names or name == "__main__":
        return None
    if not (spec := getattr(sys.modules[name], "__spec__", None) if name in sys.modules else find_spec(name)):
        return None
    place = next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(place) if place else None


def _imports(source: str) -> Iterator[str]:
    for package, modules in _IMPORT.findall(source):
        yield from [package] if package else re.findall(r"(?:^|,)\s*(\w+)", modules)


def library_stamp(name: str) -> list[str]:
    """What changes when an installed library is upgraded."""
    origin = _origin(name)
    if origin is None:
        return []
    return path_stamp(origin / "__init__.py" if origin.is_dir() else origin)


def package_stamp(name: str) -> str | None:
    """The `code_stamp` of a top-level module or package, without importing it. None if it is not there."""
    origin = _origin(name)
    return code_stamp(origin / "__init__.py" if origin.is_dir() else origin) if origin else None


def code_stamp(file: Path, source: bytes | None = None) -> str:
    """A hash of a file's whole package, of the editable code it imports, of their libraries, and of stancekit.

    `source` is the file's content, if it was run from that.
    """
    root = file
    while source is None and (root.parent / "__init__.py").exists():
        root = root.parent
    pending = [_scan(source)] if source is not None else _scan_files(root)
    names = {"stancekit"} if source is not None else {"stancekit", root.stem}
    if root != _CORE:
        pending += _scan_files(_CORE)
    state = hashlib.sha256()
    while pending:
        content_hash, imported = pending.pop()
        state.update(content_hash)
        for name in imported:
            if name in names:
                continue
            names.add(name)
            if editable := _editable(name):
                pending += _scan_files(editable)
            else:
                state.update(repr(library_stamp(name)).encode())
    return state.hexdigest()[:32]


def _editable(name: str) -> Path | None:
    """A module's file or folder, unless it is an installed library, for which `library_stamp` is enough."""
    origin = _origin(name)
    if origin is None or not origin.exists():
        return None
    installed = {"site-packages", "dist-packages"} & set(origin.parts)
    return origin if not installed or name.startswith("stancekit") else None


def _scan_files(unit: Path) -> list[_Scan]:
    scans = []
    for path in sorted(unit.rglob("*.py")) if unit.is_dir() else [unit]:
        modified = path.stat().st_mtime
        if _STARTED < modified <= time.time():
            raise EditedCodeError(path)
        scans.append(_scan_file(path, modified))
    return scans


@cache
def _scan_file(path: Path, modified: float) -> _Scan:
    return _scan(path.read_bytes())


def _scan(content: bytes) -> _Scan:
    return hashlib.sha256(content).digest(), list(_imports(content.decode(errors="replace")))
