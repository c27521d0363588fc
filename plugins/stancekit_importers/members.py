"""For records that hold many posts, where a broken one must not cost the others."""

from collections.abc import Callable, Iterable, Iterator

import msgspec

import stancekit as sk


def read_each[T](members: Iterable[T], read: Callable[[T], Iterable[sk.Item | str]]) -> Iterator[sk.Item | str]:
    for member in members:
        try:
            yield from read(member)
        except ValueError, msgspec.MsgspecError:
            yield "a broken post within a record"
