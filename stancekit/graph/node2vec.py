"""node2vec (Grover and Leskovec 2016): random walks, then skip-gram."""

import math

import numpy as np

from stancekit.graph.graph import Graph
from stancekit.graph.walks import Walker, make_walker
from stancekit.limits import require_memory
from stancekit.timing import stage
lazy from stancekit.graph.skipgram import SkipGram

_WALKS_AT_ONCE = 65_536  # It bounds the memory that walks take.


def check_node2vec_memory(graph: Graph, dimensions: int, length: int, at_once: int = 1) -> None:
    vector_bytes = 8 * len(graph) * (dimensions + 8)  # Two float32 matrices, and a little more per node.
    alias_bytes = 12 * graph.adjacency.nnz
    walk_bytes = 16 * min(len(graph), _WALKS_AT_ONCE) * length
    each = vector_bytes + alias_bytes + walk_bytes
    mend = "Lower --jobs or the option dimensions, raise the option min_frequency, or use --scheduler."
    require_memory(each * at_once, f"node2vec on {len(graph):,} nodes", mend)


def node_vectors(
    graph: Graph,
    seed: int,
    *,
    dimensions: int = 128,
    walks: int = 10,
    length: int = 80,
    window: int = 10,
    negatives: int = 5,
    p: float = 1,
    q: float = 1,
    walker: Walker = "native",
) -> np.ndarray:
    """A vector for each of the graph's users: shape (users, dimensions). It runs on one thread, and repeats."""
    if not len(graph):
        return np.zeros((0, dimensions), np.float32)
    check_node2vec_memory(graph, dimensions, length)
    rng = np.random.default_rng(seed)
    with stage("walks"):
        walk = make_walker(graph, walker, p, q)
    batches = math.ceil(len(graph) / _WALKS_AT_ONCE)

    def draw(starts: np.ndarray) -> np.ndarray:
        with stage("walks", items=len(starts) * (length - 1), unit="steps"):
            return walk(starts, length, int(rng.integers(2**62)))

    def one_round() -> list[np.ndarray]:
        return np.array_split(rng.permutation(len(graph)), batches)

    # One round of its own tells how often nodes are visited, so the others need never be held together.
    visits = np.zeros(len(graph), np.int64)
    for starts in one_round():
        visits += np.bincount(draw(starts).ravel(), minlength=len(graph))
    model = SkipGram(visits, dimensions, window, negatives, int(rng.integers(2**62)))
    for done, starts in enumerate(starts for _ in range(walks) for starts in one_round()):
        batch = draw(starts)
        with stage("skip-gram", items=batch.size, unit="steps"):
            model.train(batch, done / (walks * batches), (done + 1) / (walks * batches))
    return np.ascontiguousarray(model.vectors[: len(graph.users)])
