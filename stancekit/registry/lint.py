"""The mistakes in a plugin that pluggy would pass over in silence."""

import inspect
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import pluggy

from stancekit.contract import hooks
from stancekit.contract.options import Options

_NEEDS = ("contacts", "interactions", "interactions.text", "interactions.time")


def faults(plugin: Any, manager: pluggy.PluginManager) -> Iterator[str]:
    """What is wrong with a plugin's declarations: for each fault, the hook and the mend."""
    found = False
    for name, member in inspect.getmembers(plugin, inspect.isroutine):
        marks = manager.parse_hookimpl_opts(plugin, name)
        hook = (marks and marks.get("specname")) or name
        if marks is None and name in hooks.HOOKS and _is_own(member, plugin):
            yield f"the function {name} is not marked as a hook. Put @stancekit.hookimpl above it."
        elif marks is not None and hook not in hooks.HOOKS:
            nearest = get_close_matches(hook, hooks.HOOKS, n=1, cutoff=0)[0]
            yield f"there is no hook called {hook}. Rename it to {nearest}; the hooks are build, embed and predict."
        elif marks is not None:
            found = True
            yield from _parameter_faults(hook, member)
    if not found:
        yield "it has no hook. Write build, embed or predict, under @stancekit.hookimpl."
    options = getattr(plugin, "Options", Options)
    if not (isinstance(options, type) and issubclass(options, Options)):
        yield "its class Options must extend stancekit.Options."
    needs = getattr(plugin, "needs", ())
    for need in [needs] if isinstance(needs, str) else needs:
        if isinstance(needs, str) or not (need in _NEEDS or str(need).startswith(("posts.", "kind."))):
            yield f"needs must be a list of {', '.join(_NEEDS)}, posts.COLUMN and kind.KIND, and has {need!r}."
        elif need == "posts.stance":
            yield "needs has posts.stance, but labels reach only predict, in task.train. Remove it."


def _is_own(function: Any, plugin: Any) -> bool:
    return not inspect.ismodule(plugin) or function.__module__ == plugin.__name__


def _parameter_faults(hook: str, function: Any) -> Iterator[str]:
    allowed = list(inspect.signature(getattr(hooks, hook)).parameters)
    offer = f"Name any of {', '.join(allowed)}."
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            yield f"{hook} takes {parameter}, which would arrive empty. {offer}"
        elif name not in allowed:
            yield f"{hook} takes {name}, which it is never given. {offer}"
        elif parameter.default is not parameter.empty:
            yield f"{hook} has a default for {name}, so it would never get the real value. Remove the default."
        elif parameter.kind is parameter.KEYWORD_ONLY:
            yield f"{hook} takes {name} by keyword only, so it would never get it. Remove the *."
