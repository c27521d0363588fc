"""Plain values as a JSON tree plus arrays: enough to hash, save and load them without pickle."""

import hashlib
import json
import sys
from dataclasses import fields
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pyarrow as pa
lazy import igraph
lazy from scipy import sparse

from stancekit.store.atomic import writing

_CLASSES: dict[str, type] = {}


class UnstorableError(TypeError):
    """A value is none of the plain kinds that the cache holds."""


def storable[T: type](cls: T) -> T:
    """Let a dataclass of plain values into the cache."""
    _CLASSES[cls.__name__] = cls
    return cls


def is_igraph(value: Any) -> bool:
    """Whether a value is an igraph graph, without the cost of importing igraph."""
    return isinstance(value, getattr(sys.modules.get("igraph"), "Graph", ()))


def _flatten(value: Any, arrays: list[np.ndarray]) -> Any:
    match value:
        case np.generic():
            return _flatten(value.item(), arrays)
        case None | bool() | int() | float() | str():
            return value
        case np.ndarray() if value.dtype == object:
            return {"objects": _flatten(value.tolist(), arrays)}
        case np.ndarray():
            arrays.append(np.asarray(value, order="C"))
            return {"array": len(arrays) - 1}
        case pa.Table():
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, value.schema) as stream:
                stream.write_table(value)
            return {"table": _flatten(np.frombuffer(sink.getvalue(), np.uint8), arrays)}
        case pa.Array() | pa.ChunkedArray():
            return {"column": _flatten(pa.table({"": value}), arrays), "chunked": hasattr(value, "chunks")}
        case list():
            return [_flatten(item, arrays) for item in value]
        case tuple():
            return {"tuple": _flatten(list(value), arrays)}
        case dict():
            return {"dict": _flatten([list(item) for item in value.items()], arrays)}
        case _ if hasattr(value, "tocsr"):
            csr = value.tocsr()
            parts = _flatten([(csr.data, csr.indices, csr.indptr), csr.shape], arrays)
            return {"sparse": parts, "class": type(value).__name__}
        case _ if _CLASSES.get(type(value).__name__) is type(value):
            parts = [getattr(value, field.name) for field in fields(_CLASSES[type(value).__name__])]
            return {"fields": _flatten(parts, arrays), "class": type(value).__name__}
        case _ if is_igraph(value):
            shape = [value.vcount(), np.array(value.get_edgelist(), np.int64).reshape(-1, 2), value.is_directed()]
            attributes = [{name: part[name] for name in part.attributes()} for part in (value, value.vs, value.es)]
            return {"igraph": _flatten(shape + attributes, arrays)}
        case PurePath():
            return {"opaque": path_stamp(Path(value))}
        case _ if hasattr(value, "fingerprint"):
            return {"opaque": _flatten(value.fingerprint, arrays)}
    raise UnstorableError(type(value).__name__)


def _rebuild(tree: Any, arrays: Any) -> Any:
    match tree:
        case list():
            return [_rebuild(item, arrays) for item in tree]
        case {"objects": items}:
            return np.array(_rebuild(items, arrays), dtype=object)
        case {"array": index}:
            return arrays[f"arr_{index}"]
        case {"table": data}:
            return pa.ipc.open_stream(pa.py_buffer(_rebuild(data, arrays))).read_all()
        case {"column": table, "chunked": chunked}:
            column = _rebuild(table, arrays).column(0)
            return column if chunked else column.combine_chunks()
        case {"tuple": items}:
            return tuple(_rebuild(items, arrays))
        case {"dict": items}:
            return dict(_rebuild(items, arrays))
        case {"sparse": parts, "class": name}:
            return getattr(sparse, name)(sparse.csr_array(*_rebuild(parts, arrays)))
        case {"fields": parts, "class": name}:
            return _CLASSES[name](*_rebuild(parts, arrays))
        case {"igraph": parts}:
            return igraph.Graph(*_rebuild(parts, arrays))
        case dict():
            raise UnstorableError("a path or an object known only by its fingerprint")
    return tree


def path_stamp(path: Path) -> list[str]:
    """What changes when a file, or any file within a folder, is rewritten."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    stats = [(file.relative_to(path), file.stat()) for file in files if file.is_file()]
    return [str(path.resolve()), *(f"{name} {stat.st_size} {stat.st_mtime_ns}" for name, stat in stats)]


def digest(*values: Any) -> str:
    """A hash of the values' contents. An object with a `fingerprint` stands for that."""
    arrays: list[np.ndarray] = []
    state = hashlib.sha256(json.dumps(_flatten(values, arrays)).encode())
    for array in arrays:
        state.update(f"{array.dtype}{array.shape}".encode())
        state.update(array.reshape(-1).view(np.uint8).data)
    return state.hexdigest()[:32]


def save(value: Any, path: Path) -> None:
    """Write a value as a NumPy archive, whose checksums reveal later damage."""
    arrays: list[np.ndarray] = []
    tree = np.frombuffer(json.dumps(_flatten(value, arrays)).encode(), np.uint8)
    with writing(path) as draft, draft.open("wb") as file:
        np.savez(file, *arrays, tree=tree)


def load(path: Path) -> Any:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return _rebuild(json.loads(archive["tree"].tobytes()), archive)
