"""A cache of one vector per text, so that no text goes through a model twice."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from stancekit import runtime
from stancekit.store import codec
from stancekit.store.cache import cache_folder, read_entry

Batches = Iterable[tuple[Sequence[int], np.ndarray]]
_ROWS_PER_FILE = 1024


def remember_rows(key: str, texts: Sequence[str], compute: Callable[[list[str]], Batches]) -> np.ndarray:
    """A row for each text. `compute` gets the distinct new ones, and yields (positions among them, rows)."""
    hashes = [hashlib.sha256(text.encode()).hexdigest()[:32] for text in texts]
    missing = dict(zip(hashes, texts, strict=True))
    folder = cache_folder() / "texts" / key
    use_cache = runtime.current().cache
    rows: dict[str, np.ndarray] = {}
    for index in sorted(folder.glob("[!.]*.index")) if use_cache else ():
        held = entry[0] if (entry := read_entry(index)) else []
        if not missing.keys().isdisjoint(held) and (entry := read_entry(index.with_suffix(".rows"))):
            rows.update((h, row) for h, row in zip(held, entry[0], strict=True) if h in missing)
            for h in held:
                missing.pop(h, None)

    wanted = list(missing)
    unsaved: list[str] = []
    left = len(wanted)
    for positions, batch in compute(list(missing.values())) if missing else ():
        done = [wanted[position] for position in positions]
        rows.update(zip(done, batch, strict=True))
        unsaved += done
        left -= len(done)
        if use_cache and (len(unsaved) >= _ROWS_PER_FILE or not left):
            _save(folder, unsaved, np.stack([rows[h] for h in unsaved]))
            unsaved = []
    return np.stack([rows[h] for h in hashes]) if hashes else np.empty((0, 1), np.float32)


def _save(folder: Path, hashes: list[str], rows: np.ndarray) -> None:
    name = codec.digest(hashes)
    codec.save(rows, folder / f"{name}.rows")
    codec.save(hashes, folder / f"{name}.index")
