"""The one graph type."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse
lazy import igraph

from stancekit.errors import StancekitError
from stancekit.ids import number
from stancekit.store.codec import storable


@storable
@dataclass(frozen=True, eq=False)
class Graph:
    """An undirected graph with positive weights and no loops, in which every node has an edge.

    `adjacency` is symmetric. Its first `len(users)` nodes are users; any further ones stand for nobody.
    """

    users: pa.Array
    adjacency: sparse.csr_array

    def __len__(self) -> int:
        return int(self.adjacency.shape[0])

    @classmethod
    def from_edges(cls, users: Any, alters: Any, weights: Any = None, *, apart: Any = False) -> Graph:
        """Join each user to an alter. Repeated edges add up, in either direction; loops are dropped.

        Where `apart` is true, for all edges or for each, the edge leads to a copy of the alter: a node apart
        from the user of that name.
        """
        names, (rows, columns) = number(users, alters)
        weights = np.ones(len(rows), np.float32) if weights is None else np.asarray(weights, np.float64)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise StancekitError("Edge weights must be finite and not negative.")
        columns = columns + np.int32(len(names)) * np.asarray(apart, bool)
        used = np.zeros(2 * len(names), bool)
        if not (real := (weights > 0) & (rows != columns)).all():
            rows, columns, weights = rows[real], columns[real], weights[real]
        used[rows] = used[columns] = True
        place = np.cumsum(used, dtype=np.int32) - 1
        size = int(used.sum())
        # Sums in float64, rounded to float32, do not show the order of the edges.
        directed = sparse.csr_array((weights, (place[rows], place[columns])), (size, size)).astype(np.float32)
        adjacency = directed + directed.T
        adjacency.sort_indices()
        return cls(names.filter(used[: len(names)]), adjacency)

    def to_igraph(self) -> Any:
        """The same graph in igraph, with the edge attribute `weight`."""
        edges = sparse.triu(self.adjacency, format="coo")
        return igraph.Graph(len(self), np.column_stack(edges.coords), edge_attrs={"weight": edges.data.tolist()})
