"""The disposable cache of steps."""

import inspect
import os
import threading
from annotationlib import Format
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from stancekit import runtime
from stancekit.progress import log
from stancekit.store import codec
from stancekit.store.code import EditedCodeError, code_stamp

_locks: dict[str, threading.Lock] = {}


def cache_folder() -> Path:
    """A folder of stancekit's own within STANCEKIT_CACHE, so that clearing it can touch nothing else there."""
    chosen = os.environ.get("STANCEKIT_CACHE")
    return Path(chosen).expanduser() / "stancekit" if chosen else user_cache_path("stancekit")


def read_entry(path: Path) -> tuple[Any] | None:
    """The value in a cache file, in a tuple; None if the file is absent or damaged."""
    try:
        return (codec.load(path),)
    except FileNotFoundError, NotADirectoryError:
        return None
    except MemoryError:
        raise
    except Exception:  # Damage surfaces as any of a dozen errors of zipfile, NumPy, JSON and Arrow.
        log.info("The cache entry %s is damaged, and is being rebuilt.", path.name)
        return None


def stamp_of(inputs: Callable[[], Any]) -> str | None:
    """The hash of some inputs; None if their code has no fingerprint."""
    try:
        return codec.digest(inputs())
    except EditedCodeError:
        return None


def key_of(inputs: Callable[[], Any]) -> str | None:
    """The key to cache a result under; None if it is not to be cached."""
    return stamp_of(inputs) if runtime.current().cache else None


def remember[R](key: str | None, compute: Callable[[], R]) -> R:
    """The value cached under `key`, computed and saved first if need be."""
    if key is None:
        return compute()
    path = cache_folder() / "steps" / f"{key}.npz"
    with _locks.setdefault(key, threading.Lock()):
        if entry := read_entry(path):
            return entry[0]
        value = compute()
        codec.save(value, path)
        return value


@cache
def _code_of(function: Callable[..., Any]) -> list[str]:
    file = Path(inspect.getfile(function))
    if not file.is_file():  # A notebook's function may read any of the notebook's variables.
        raise EditedCodeError(file)
    return [function.__module__, function.__qualname__, code_stamp(file)]


def call_inputs(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """All that a call's result depends on."""
    bound = inspect.signature(function, annotation_format=Format.FORWARDREF).bind(*args, **kwargs)
    bound.apply_defaults()
    closure = [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
    return [_code_of(function), dict(bound.arguments), closure]


def cached[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Cache a step on disk, keyed on its arguments, its code and the versions of its libraries.

    Arguments and result must be plain values: numbers, strings, arrays, sparse matrices, Arrow tables,
    graphs, vectors, and lists, tuples and dicts of them. An argument may also be a corpus, options or a path.
    """

    @wraps(function)
    def step(*args: P.args, **kwargs: P.kwargs) -> R:
        key = key_of(lambda: call_inputs(function, args, kwargs))
        return remember(key, lambda: function(*args, **kwargs))

    return step
