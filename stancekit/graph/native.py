"""The native walker. Many walks advance in turn, so that each one's memory is fetched while the others step."""

from collections.abc import Callable

import numpy as np

from stancekit.graph.alias import alias_table, pick_outcome, pick_slot
from stancekit.graph.graph import Graph
from stancekit.simd import kernel, mix, prefetch

_ABREAST = 64
_PATIENCE = 64  # Rejections after which a step is drawn from its exact weights instead.


def native_walker(graph: Graph, p: float, q: float) -> Callable[[np.ndarray, int, int], np.ndarray]:
    matrix = graph.adjacency
    indptr, indices = (matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32, copy=False).view(np.uint32))
    table = alias_table(indptr, indices, matrix.data)
    if p == q == 1:
        return lambda starts, length, seed: _plain(indptr, table, starts, length, seed)
    return lambda starts, length, seed: _biased(indptr, indices, matrix.data, table, starts, length, 1 / p, 1 / q, seed)


@kernel
def _plain(indptr: np.ndarray, table: np.ndarray, starts: np.ndarray, length: int, seed: int) -> np.ndarray:
    """Walks that take each edge in proportion to its weight."""
    walks = np.empty((len(starts), length), np.uint32)
    node, bits, slot = (np.empty(_ABREAST, np.uint32), np.empty(_ABREAST, np.uint64), np.empty(_ABREAST, np.uint64))
    counter = mix(np.uint64(seed))
    for first in range(0, len(starts), _ABREAST):
        count = min(_ABREAST, len(starts) - first)
        for w in range(count):
            node[w] = walks[first + w, 0] = starts[first + w]
        for step in range(1, length):
            for w in range(count):
                bits[w] = mix(counter + np.uint64(w))
            counter += np.uint64(count)
            for w in range(count):
                start = indptr[node[w]]
                slot[w] = pick_slot(bits[w], start, indptr[node[w] + np.uint32(1)] - start)
                prefetch(table, 3 * np.int64(slot[w]))
            for w in range(count):
                node[w] = pick_outcome(bits[w], table, slot[w])
                prefetch(indptr, node[w])
                walks[np.uint64(first + w), np.uint64(step)] = node[w]
    return walks


@kernel
def _find(indptr: np.ndarray, indices: np.ndarray, a: int, b: int) -> np.int64:
    """The position of an entry for the edge between a and b, sought in the shorter row; -1 if there is none."""
    if indptr[a + 1] - indptr[a] > indptr[b + 1] - indptr[b]:
        a, b = b, a
    low, size = np.int64(indptr[a]), np.int64(indptr[a + 1] - indptr[a])
    while size > 1:
        half = size >> 1
        low += half * (indices[np.uint64(low + half)] <= b)
        size -= half
    return low if indices[low] == b else np.int64(-1)


@kernel
def _exact_step(
    indptr: np.ndarray, indices: np.ndarray, weights: np.ndarray, came: int, at: int, back: float, out: float, u: float
) -> np.int64:
    sums, total = np.empty(indptr[at + 1] - indptr[at]), 0.0
    for i in range(len(sums)):
        to = np.int64(indices[indptr[at] + i])
        bias = back if to == came else 1.0 if _find(indptr, indices, came, to) >= 0 else out
        sums[i] = total = total + weights[indptr[at] + i] * bias
    i = 0
    while i < len(sums) - 1 and sums[i] <= u * total:
        i += 1
    return np.int64(indices[indptr[at] + i])


@kernel
def _biased(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
    starts: np.ndarray,
    length: int,
    back: float,
    out: float,
    seed: int,
) -> np.ndarray:
    """node2vec's second-order walks, by rejection: `back` is 1/p and `out` is 1/q.

    A proposal comes from the plain table, and is kept with its bias over the largest bias. Most are settled
    without asking whether they neighbour the previous node.
    """
    walks = np.empty((len(starts), length), np.uint32)
    low, high, top = min(1.0, out), max(1.0, out), max(1.0, out, back)
    bits, slot = np.empty(_ABREAST, np.uint64), np.empty(_ABREAST, np.uint64)
    waiting, tries = np.empty(_ABREAST, np.int64), np.empty(_ABREAST, np.int64)
    counter = mix(np.uint64(seed))
    for first in range(0, len(starts), _ABREAST):
        count = min(_ABREAST, len(starts) - first)
        for w in range(count):
            walks[first + w, 0] = starts[first + w]
        for step in range(1, length):
            left = count
            for w in range(count):
                waiting[w], tries[w] = first + w, 0
            while left:
                for i in range(left):
                    at = np.int64(walks[waiting[i], step - 1])
                    bits[i] = mix(counter + np.uint64(i))
                    slot[i] = pick_slot(bits[i], indptr[at], indptr[at + 1] - indptr[at])
                    prefetch(table, 3 * np.int64(slot[i]))
                counter += np.uint64(left)
                rejected = 0
                for i in range(left):
                    w, to = waiting[i], np.int64(pick_outcome(bits[i], table, slot[i]))
                    came, at = np.int64(walks[w, max(step - 2, 0)]), np.int64(walks[w, step - 1])
                    u = (mix(bits[i]) >> np.uint64(11)) * 2.0**-53
                    if step == 1 or indptr[at + 1] - indptr[at] == 1:
                        keep = True
                    elif tries[i] == _PATIENCE:
                        keep, to = True, _exact_step(indptr, indices, weights, came, at, back, out, u)
                    elif to == came:
                        keep = u * top < back
                    elif low <= u * top < high:
                        keep = (_find(indptr, indices, came, to) >= 0) == (out < 1)
                    else:
                        keep = u * top < low
                    walks[w, step] = to
                    waiting[rejected], tries[rejected] = w, tries[i] + 1
                    rejected += not keep
                left = rejected
    return walks
