"""The mistakes in a plugin that pluggy would pass over in silence."""

import inspect
from annotationlib import Format
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import pluggy

from stancekit.contract.hooks import HOOKS, KINDS, REQUIRED
from stancekit.contract.options import Options

_NEEDS = ("contacts", "interactions", "interactions.text", "interactions.time")


def faults(kind: str, plugin: Any, manager: pluggy.PluginManager) -> Iterator[str]:
    """What is wrong with a plugin's declarations: for each fault, the hook and the mend."""
    hooks, found = [hook for hook in HOOKS[kind] if hook != "embed_words" or getattr(plugin, "costly", False)], set()
    for name, member in inspect.getmembers(plugin, inspect.isroutine):
        marks = manager.parse_hookimpl_opts(plugin, name)
        hook = (marks and marks.get("specname")) or name
        if marks is None and name in hooks and _is_own(member, plugin):
            yield f"the function {name} is not marked as a hook. Put @stancekit.hookimpl above it."
        elif marks is not None and hook not in hooks:
            nearest = get_close_matches(hook, [name for names in HOOKS.values() for name in names], n=1, cutoff=0)[0]
            mend = "Move it to a file of its own" if nearest == hook else f"Rename it to {nearest}"
            mend = "Declare costly = True" if hook in HOOKS[kind] else mend
            yield f"a {kind} has no hook called {hook}. {mend}; the hooks are {', '.join(hooks)}."
        elif marks is not None:
            found.add(hook)
            yield from _parameter_faults(getattr(KINDS[kind], hook), member)
    if not found:
        yield f"it has no hook. Write one of {', '.join(hooks)}, under @stancekit.hookimpl."
    for hook in set(REQUIRED[kind]) - found:
        yield f"it lacks the hook {hook}. Write it, under @stancekit.hookimpl."
    options = getattr(plugin, "Options", Options)
    if not (isinstance(options, type) and issubclass(options, Options)):
        yield "its class Options must extend stancekit.Options."
    for attribute in ("needs", "wants"):
        needs = getattr(plugin, attribute, ())
        for need in [needs] if isinstance(needs, str) else needs:
            if isinstance(needs, str) or not (need in _NEEDS or str(need).startswith(("posts.", "kind."))):
                yield f"{attribute} lists {', '.join(_NEEDS)}, posts.COLUMN and kind.KIND, but has {need!r}."
            elif need == "posts.stance":
                yield f"{attribute} has posts.stance, but labels reach only predict, in task.train. Remove it."


def _is_own(function: Any, plugin: Any) -> bool:
    return not inspect.ismodule(plugin) or function.__module__ == plugin.__name__


def _parameter_faults(specification: Any, function: Any) -> Iterator[str]:
    hook, (_, *allowed) = specification.__name__, inspect.signature(specification).parameters
    offer = f"Name any of {', '.join(allowed)}."
    for name, parameter in inspect.signature(function, annotation_format=Format.FORWARDREF).parameters.items():
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            yield f"{hook} takes {parameter}, which would arrive empty. {offer}"
        elif name not in allowed:
            yield f"{hook} takes {name}, which it is never given. {offer}"
        elif parameter.default is not parameter.empty:
            yield f"{hook} has a default for {name}, so it would never get the real value. Remove the default."
        elif parameter.kind is parameter.KEYWORD_ONLY:
            yield f"{hook} takes {name} by keyword only, so it would never get it. Remove the *."
