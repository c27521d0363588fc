"""Finding features by name, without importing them."""

import hashlib
import importlib
import sys
import types
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, reduce
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from stancekit.errors import PluginError, StancekitError, unknown

GROUP = "stancekit.features"
RESERVED = ("vote", "auto", "text", "ct-tn", "commonest")


@dataclass(frozen=True)
class Origin:
    """Where a feature comes from. A file carries its source, so that a worker needs no shared disk."""

    name: str
    provider: str  # A distribution, or the path of a file.
    target: str = ""  # An entry point's `module` or `module:attribute`.
    source: bytes | None = None

    def load(self) -> Any:
        try:
            return self._import()
        except (Exception, SystemExit) as error:
            raise PluginError(
                f"The feature {self.name!r} ({self.provider}) could not be imported: {type(error).__name__}: "
                f"{error}. Mend the plugin, or install what it needs."
            ) from error

    def _import(self) -> Any:
        if self.source is None:
            module, _, attribute = self.target.partition(":")
            return reduce(getattr, filter(None, attribute.split(".")), importlib.import_module(module))
        name = f"stancekit_plugin_{hashlib.sha256(self.source).hexdigest()[:16]}"
        plugin = sys.modules[name] = types.ModuleType(name)
        plugin.__file__ = self.provider
        if (folder := str(Path(self.provider).parent)) not in sys.path:
            sys.path.append(folder)  # Like a script, it may import the files beside it.
        exec(compile(self.source, self.provider, "exec"), vars(plugin))
        return plugin


def from_file(path: Path) -> Origin:
    """A plugin file. `my_idea.py` is the feature `my-idea`."""
    if not path.is_file() or path.suffix != ".py":
        raise StancekitError(f"--plugin takes a Python file, and {path} is not one.")
    if path.stem.replace("_", "-") in RESERVED:
        raise StancekitError(f"The name {path.stem!r} is taken. Rename {path}.")
    return Origin(path.stem.replace("_", "-"), str(path.resolve()), source=path.read_bytes())


@cache
def _installed(search_path: tuple[str, ...]) -> list[Origin]:
    points = entry_points(group=GROUP)
    return [Origin(point.name, point.dist.name if point.dist else "?", point.value) for point in points]


class Catalogue:
    """The installed features, and those of some plugin files."""

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self._origins: dict[str, list[Origin]] = defaultdict(list)
        for origin in dict.fromkeys([*_installed(tuple(sys.path)), *(from_file(Path(file)) for file in files)]):
            self._origins[origin.name].append(origin)

    @property
    def names(self) -> list[str]:
        return sorted(self._origins)

    def find(self, name: str) -> Origin:
        origins = self._origins.get(name) or self._origins.get(name.replace("_", "-"))
        if not origins:
            raise unknown("feature", name, [*self.names, "auto", "ct-tn", "text"])
        if len(origins) > 1:
            providers = " and ".join(origin.provider for origin in origins)
            raise PluginError(f"Two plugins are named {name!r}: {providers}. Rename or remove one.")
        return origins[0]
