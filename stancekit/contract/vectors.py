"""Vectors, keyed by user or by post."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from stancekit.errors import PluginError
from stancekit.ids import strings
from stancekit.store.codec import storable


def _with_targets(names: Any, targets: Any) -> pa.Array:
    return strings(pc.binary_join_element_wise(strings(names), strings(targets), "\x1f"))


@storable
@dataclass(frozen=True, eq=False)
class Vectors:
    """A dense or sparse matrix with a key for each row. A feature abstains on a post whose key is absent."""

    keys: pa.Array
    matrix: Any
    by: Literal["user", "user and target", "post"]

    @classmethod
    def of_users(cls, users: Any, matrix: Any, targets: Any = None) -> Vectors:
        """Row i belongs to every post by `users[i]` or, with `targets`, to those on `targets[i]`."""
        if targets is not None:
            return cls._checked(_with_targets(users, targets), matrix, "user and target")
        return cls._checked(strings(users), matrix, "user")

    @classmethod
    def of_posts(cls, posts: pa.Table, matrix: Any) -> Vectors:
        """Row i belongs to row i of `posts`, a table with `id` and `target`."""
        return cls._checked(_with_targets(posts["id"], posts["target"]), matrix, "post")

    @classmethod
    def _checked(cls, keys: pa.Array, matrix: Any, by: Any) -> Vectors:
        matrix = (
            sparse.csr_array(matrix, dtype=np.float32) if sparse.issparse(matrix) else np.asarray(matrix, np.float32)
        )
        matrix = matrix[:, None] if matrix.ndim == 1 else matrix
        if matrix.ndim != 2 or matrix.shape[0] != len(keys) or not matrix.shape[1]:
            raise PluginError(f"the matrix has shape {matrix.shape} for {len(keys)} {by}s. Give one row for each {by}.")
        if not np.isfinite(matrix.data if sparse.issparse(matrix) else matrix).all():
            raise PluginError(f"the vectors hold NaN or infinity. To abstain on a {by}, leave it out.")
        if len(pc.unique(keys)) < len(keys):
            raise PluginError(f"a {by} has more than one row. Give each {by} once.")
        return cls(keys, matrix, by)

    def locate(self, posts: pa.Table) -> np.ndarray:
        """The row of the matrix for each post; -1 where there is none."""
        keys = posts["id" if self.by == "post" else "user"]
        keys = keys if self.by == "user" else _with_targets(keys, posts["target"])
        return np.asarray(pc.index_in(keys, self.keys).fill_null(-1))
