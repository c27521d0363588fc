"""Posts as arrays, with the seeded orders that splits, folds and samples draw from."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stancekit.corpus.names import CLASSES, LABEL_OF, plain, tidy
from stancekit.errors import StancekitError, unknown
from stancekit.graph.graph import number


def hashes(values: Sequence[str]) -> np.ndarray:
    digests = b"".join(hashlib.blake2b(value.encode(), digest_size=8).digest() for value in values)
    return np.frombuffer(digests, "<u8")


def lots(hashed: np.ndarray, *salt: object) -> np.ndarray:
    """A number in [0, 1) for each hashed name. It depends on that name and the salt alone."""
    z = hashed ^ hashes([repr(salt)])
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        z = (z ^ (z >> np.uint64(shift))) * np.uint64(factor)
    return (z >> np.uint64(11)) / 2.0**53


class Pool:
    """A corpus's posts, numbered. `labels` is a position in `classes`, or -1 for a post that has none of them."""

    def __init__(self, posts: pa.Table, classes: Sequence[str] | None = None) -> None:
        if not len(posts):
            raise StancekitError(
                "The corpus has no posts. Add a table with the columns target, stance and text or user."
            )
        self.posts = posts
        self.classes = _classes(posts, classes)
        self.labels = np.asarray(pc.index_in(posts["stance"], pa.array(self.classes, pa.string())).fill_null(-1))
        self._users, [self.authors] = number(posts["user"])
        targets, [self._targets] = number(posts["target"])
        self.targets: list[str] = targets.to_pylist()

    def on(self, target: str) -> np.ndarray:
        return self._targets == self.targets.index(target)

    def target_named(self, name: str) -> str:
        for target in self.targets:
            if tidy(target) == tidy(name):
                return target
        raise unknown("target", name, self.targets)

    def require_classes(self) -> None:
        if len(self.classes) < 2:
            found = f"only {self.classes[0]}" if self.classes else "no labels"
            raise StancekitError(
                f"The posts have {found}, and at least two classes are needed. Fill the column stance, or name "
                "it with --column stance=NAME."
            )

    @cached_property
    def post_hashes(self) -> np.ndarray:
        return hashes(self.posts["id"].to_pylist())

    @cached_property
    def author_hashes(self) -> np.ndarray:
        """By author number."""
        return hashes(self._users.to_pylist())

    @cached_property
    def _wordings(self) -> np.ndarray:
        """Equal for texts that differ in case and spacing alone. A post without a text equals only itself."""
        columns = zip(self.posts["id"].to_pylist(), self.posts["text"].to_pylist(), strict=True)
        return hashes([tidy(text or "") or f"\n{post}" for post, text in columns])

    def shuffled(self, among: np.ndarray, *salt: object) -> np.ndarray:
        """The rows of a mask, in an order that depends on their ids and the salt."""
        rows = np.flatnonzero(among)
        return rows[np.argsort(lots(self.post_hashes[rows], *salt), kind="stable")]

    def unlike(self, rows: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        """Which of some rows repeat neither the id nor the text of a held-out post."""
        repeats = [np.isin(key[rows], key[held_out]) for key in (self.post_hashes, self._wordings)]
        return ~(repeats[0] | repeats[1])


def _classes(posts: pa.Table, wanted: Sequence[str] | None) -> tuple[str, ...]:
    if wanted is None:
        found = pc.unique(posts["stance"]).to_pylist()
    else:
        found = [LABEL_OF.get(plain(name)) for name in wanted]
        for name, label in zip(wanted, found, strict=True):
            if label not in CLASSES:
                raise unknown("class", name, map(str.lower, CLASSES))
    return tuple(name for name in CLASSES if name in found)
