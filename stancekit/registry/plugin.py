"""What plugins of every kind share: a pluggy manager, options, a fingerprint, and errors that name the culprit."""

import inspect
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pluggy

from stancekit.contract.hooks import KINDS
from stancekit.contract.options import Options
from stancekit.errors import PluginError, StancekitError
from stancekit.registry.find import Origin
from stancekit.registry.lint import faults
from stancekit.settings.secrets import without_secrets
from stancekit.store.code import code_stamp
from stancekit.store.codec import UnstorableError


class Plugin:
    """A loaded plugin with its options. It has a manager to itself, so no call reaches another plugin."""

    default_options: type[Options] = Options

    def __init__(self, origin: Origin, settings: Mapping[str, Any] | None = None) -> None:
        self.origin, self.name, self._settings = origin, origin.name, dict(settings or {})
        self.module = origin.load()
        self.summary = (inspect.getdoc(self.module) or "").partition("\n")[0]
        self._manager = pluggy.PluginManager("stancekit")
        self._manager.add_hookspecs(KINDS[origin.kind])
        for problem in faults(origin.kind, self.module, self._manager):
            raise self.faulty(problem)
        self._manager.register(self.module)
        self._manager.check_pending()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.origin, self._settings)

    @cached_property
    def options(self) -> Options:
        return getattr(self.module, "Options", self.default_options).parse(self.name, self._settings)

    @cached_property
    def fingerprint(self) -> list[Any]:
        """The code and options behind every result, for the cache and the run id. The core's code is part of it."""
        return [self.origin.entry, code_stamp(self._file, self.origin.source), self.options.fingerprint]

    def describe(self) -> dict[str, Any]:
        """What a stored result says of the plugin."""
        provider = Path(self.origin.provider).name
        options = without_secrets(self.options.as_dict())
        return {"from": provider, "options": options, "versions": self.options.versions()}

    def _implementations(self, hook: str) -> list[pluggy.HookImpl]:
        return list(getattr(self._manager.hook, hook).get_hookimpls())

    def has(self, hook: str) -> bool:
        """Whether a hook has an implementation: the plugin's own, or a default."""
        return any(not each.wrapper for each in self._implementations(hook))

    def implements(self, hook: str) -> bool:
        """Whether the plugin itself implements a hook."""
        return any(each.plugin is self.module for each in self._implementations(hook))

    def takes(self, hook: str, argument: str) -> bool:
        return any(argument in each.argnames for each in self._implementations(hook))

    def call(self, hook: str, **arguments: Any) -> Any:
        result = getattr(self._manager.hook, hook)(options=self.options, **arguments)
        if result is None:
            raise PluginError("it returned nothing. End it with a return statement.")
        return list(result) if inspect.isgenerator(result) else result

    def faulty(self, problem: str) -> PluginError:
        return PluginError(f"The {self.origin.kind} {self.name!r} is faulty: {problem}")

    @contextmanager
    def blamed(self, hook: str) -> Iterator[None]:
        """Name the plugin, the hook and the line when it fails."""
        culprit = f"The {self.origin.kind} {self.name!r} failed in {hook}"
        try:
            yield
        except PluginError as error:
            raise PluginError(f"{culprit}: {error}") from error
        except UnstorableError as error:
            raise PluginError(
                f"{culprit}: a {error} cannot be cached or sent to a worker. Use a graph, an Arrow table, an "
                "array, a sparse matrix, or a dict of these."
            ) from error
        except StancekitError, MemoryError:
            raise
        except Exception as error:
            lines = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(self._file)]
            place = f" ({self._file.name}, line {lines[-1].lineno})" if lines else ""
            raise PluginError(f"{culprit}{place}: {type(error).__name__}: {error}") from error

    @property
    def _file(self) -> Path:
        module = inspect.getmodule(self.module) or inspect.getmodule(type(self.module))
        return Path(getattr(module, "__file__", None) or __file__)
