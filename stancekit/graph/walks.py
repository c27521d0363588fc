"""Three walkers that draw from one distribution: node2vec's."""

import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

import numpy as np
from scipy import sparse
lazy import csrgraph
lazy import igraph
lazy import numba

from stancekit.errors import StancekitError
from stancekit.graph.graph import Graph
lazy from stancekit.graph.alias import seed_numba
lazy from stancekit.graph.native import native_walker

Walker = Literal["native", "csrgraph", "igraph"]
# Takes the starting nodes, the length and a seed; gives one row of nodes per walk.
Walk = Callable[[np.ndarray, int, int], np.ndarray]
_global_state = threading.Lock()  # igraph and csrgraph keep their generators and thread pools in globals.


def make_walker(graph: Graph, walker: Walker = "native", p: float = 1, q: float = 1) -> Walk:
    if walker == "native":
        return native_walker(graph, p, q)
    return _csrgraph_walker(graph, p, q) if walker == "csrgraph" else _igraph_walker(graph, p, q)


@contextmanager
def igraph_seeded(seed: int) -> Iterator[None]:
    """Within the block, igraph draws from a generator of its own with this seed."""
    with _global_state:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)


def _igraph_walker(graph: Graph, p: float, q: float) -> Walk:
    if p != 1 or q != 1:
        raise StancekitError("The igraph walker has no p and q. Use walker=native or walker=csrgraph.")
    network = graph.to_igraph()

    def walk(starts: np.ndarray, length: int, seed: int) -> np.ndarray:
        with igraph_seeded(seed):
            walks = [network.random_walk(start, length - 1, weights="weight") for start in starts.tolist()]
        return np.array(walks, np.uint32)

    return walk


def _csrgraph_walker(graph: Graph, p: float, q: float) -> Walk:
    # csrgraph draws against float32 running sums, and a draw above the last one takes the next row's first
    # edge. Such walks are drawn again. A last row, a sink, keeps that read inside the arrays.
    size = len(graph)
    matrix = sparse.csr_matrix(sparse.block_diag([graph.adjacency, sparse.eye(1)], "csr", np.float32))

    def walk(starts: np.ndarray, length: int, seed: int) -> np.ndarray:
        walks, todo = np.empty((len(starts), length), np.uint32), np.arange(len(starts))
        with _global_state:
            threads = numba.get_num_threads()
            numba.set_num_threads(1)  # It repeats a seed on one thread only.
            try:
                seed_numba(seed % 2**32)
                network = csrgraph.csrgraph(matrix, threads=numba.config.NUMBA_NUM_THREADS)
                while len(todo):
                    walks[todo] = network.random_walks(
                        length, 1, starts[todo], normalize_self=True, return_weight=q / p, neighbor_weight=q
                    )
                    todo = todo[_strays(matrix, size, walks[todo])]
            finally:
                numba.set_num_threads(threads)
        return walks

    return walk


def _strays(matrix: sparse.csr_matrix, size: int, walks: np.ndarray) -> np.ndarray:
    """Which walks reach the sink, or take an edge that does not exist."""
    nodes = np.minimum(walks, size).astype(np.int64)
    joined = np.asarray(matrix[nodes[:, :-1].ravel(), nodes[:, 1:].ravel()]).reshape(len(walks), -1) > 0
    return (nodes == size).any(1) | ~joined.all(1)
