"""Loading plugins with their options from `--set`, and noticing what was given but never used."""

from typing import Any, cast

from stancekit.errors import StancekitError
from stancekit.progress import log
from stancekit.registry.feature import Feature
from stancekit.registry.find import Catalogue
from stancekit.registry.head import Head
from stancekit.registry.plugin import Plugin
from stancekit.registry.vote import Vote
from stancekit.settings.declared import Settings

_KINDS: dict[type[Plugin], str] = {Feature: "feature", Head: "head", Vote: "vote"}


class Loader:
    def __init__(self, settings: Settings) -> None:
        self.catalogue, self._settings = Catalogue(settings.plugin), settings
        self._loaded: dict[tuple[type[Plugin], str], Plugin] = {}
        self._options: dict[str, dict[str, Any]] = {}
        for key, value in settings.set.items():
            name, option = self._split(key)
            self._options.setdefault(name, {})[option] = value

    def _split(self, key: str) -> tuple[str, str]:
        """The plugin and the option that a key of `--set` names."""
        name, dot, option = key.partition(".")
        if not dot:
            raise StancekitError(f"--set takes PLUGIN.OPTION=VALUE, as in ego.min_frequency=2, and got {key!r}.")
        name = self._settings.text_feature if name == "text" else name
        kinds = [kind for kind in _KINDS.values() if name.replace("_", "-") in self.catalogue.names(kind)]
        return self.catalogue.find(kinds[0] if kinds else "feature", name).name, option.replace("-", "_")

    def load[P: Plugin](self, kind: type[P], name: str) -> P:
        origin = self.catalogue.find(_KINDS[kind], name)
        if (kind, origin.name) not in self._loaded:
            plugin = self._loaded[kind, origin.name] = kind(origin, self._options.get(origin.name))
            plugin.options.as_dict()  # A bad option is refused before any work.
        return cast(P, self._loaded[kind, origin.name])

    def files(self, kind: str) -> list[str]:
        """The names of the `--plugin` files of one kind."""
        return [origin.name for origin in self.catalogue.files if origin.kind == kind]

    def chosen(self, kind: str) -> str:
        """The head or the vote: the one that its option names, or else the one in a `--plugin` file."""
        given = self.files(kind)
        return given[0] if given and not self._settings.chose(kind) else getattr(self._settings, kind)

    def refuse_unused(self) -> None:
        """Call it when all is loaded. What a configuration file gives may be meant for another run."""
        used, call = {name for _, name in self._loaded}, self._settings.from_call
        problems = {
            f"--set {key} has no effect: {self._split(key)[0]} is not used.": key in call.get("set", ())
            for key in self._settings.set
            if self._split(key)[0] not in used
        }
        for origin in self.catalogue.files:
            if origin.name not in used:
                option = {"feature": "--features", "importer": "stancekit import"}.get(origin.kind, f"--{origin.kind}")
                problems[f"The {origin.kind} {origin.name!r} is not used. Name it with {option}."] = "plugin" in call
        for problem, in_call in problems.items():
            if in_call:
                raise StancekitError(problem)
            log.warning("%s", problem)
