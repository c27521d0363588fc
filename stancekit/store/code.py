"""Fingerprints of code, so that no cached result outlives the code or the libraries that made it."""

import hashlib
import re
import sys
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from stancekit.store.codec import path_stamp

_STARTED = time.time() - 0.02  # File times are a little coarser than the clock.
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.MULTILINE)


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


def code_stamp(file: Path, source: bytes | None = None) -> str | None:
    """A hash of a file's whole package, of the editable code it imports, and of the libraries they use.

    `source` is the file's content, if it was run from that. None means that a file was edited while this process
    ran, as happens beside a notebook. Nobody can then say which code is loaded, so nothing may be cached.
    """
    root = file
    while source is None and (root.parent / "__init__.py").exists():
        root = root.parent
    state, pending, seen = hashlib.sha256(), [root], {root.stem} if source is None else set()
    while pending:
        unit = pending.pop()
        for path in sorted(unit.rglob("*.py")) if unit.is_dir() else [unit]:
            if source is None and _STARTED < path.stat().st_mtime <= time.time():
                return None
            content, source = path.read_bytes() if source is None else source, None
            state.update(content)
            for name in _imports(content.decode(errors="replace")):
                if name in seen:
                    continue
                seen.add(name)
                origin = _origin(name)
                installed = origin and {"site-packages", "dist-packages"} & set(origin.parts)
                if origin and origin.exists() and (not installed or name.startswith("stancekit")):
                    pending.append(origin)
                else:
                    state.update(repr(library_stamp(name)).encode())
    return state.hexdigest()[:32]
