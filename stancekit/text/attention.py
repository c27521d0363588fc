"""Self-attention over short texts on the CPU, one head of one text at a time, so that its scores stay in the cache.

With tables of relative positions it is DeBERTa's disentangled attention (He, Liu, Gao and Chen 2021).
"""

import numpy as np

from stancekit.matmul import TILE_ROWS, multiply_tile
from stancekit.simd import LANES, aligned_zeros, fast_kernel, load, maximum, padded, splat, store

_TILE = 2 * LANES
_MARGIN = 2 * _TILE  # Zeros at both ends of a table of positions, for the tiles that overhang it.
_LOWEST = -30.0  # Of a score, below the highest. Less would lead to denormal floats, which are slow.
NO_POSITIONS = np.zeros((1, 2, 1, 0), np.float32)


def position_tables(keys: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The layout that `attend` takes, from two arrays of shape (distances, heads, head width).

    The middle row is for a distance of 0. A token meets the row that is as far from it as the other token is.
    """
    tables = np.stack([keys, queries]).transpose(2, 0, 3, 1)
    return np.ascontiguousarray(np.pad(tables, [(0, 0)] * 3 + [(_MARGIN, _MARGIN)]), np.float32)


def attend(projected: np.ndarray, queries: int, positions: np.ndarray) -> np.ndarray:
    """softmax(Q @ K.T + position scores) @ V for the first `queries` tokens: shape (texts, queries, width).

    `projected` holds Q, K and V, with shape (texts, tokens, 3, heads, head width). The scores are not scaled.
    """
    texts, length, _, heads, depth = projected.shape
    stride = padded(length + TILE_ROWS, _TILE) + LANES  # Leaves room for the ends of skewed rows.
    parts, transposed = aligned_zeros(4, stride, padded(depth, _TILE)), aligned_zeros(depth, stride)
    out = np.empty((texts, queries, heads, depth), np.float32)
    _attend(projected, positions, parts, transposed, aligned_zeros(2, stride + 1, stride), out)
    return out.reshape(texts, queries, -1)


@fast_kernel
def _attend(
    projected: np.ndarray,
    positions: np.ndarray,
    parts: np.ndarray,
    query_columns: np.ndarray,
    score_space: np.ndarray,
    out: np.ndarray,
) -> None:
    """Scores have a row for each key and a column for each query, so the softmax takes whole vectors."""
    texts, length, _, heads, depth = projected.shape
    queries, stride, width = out.shape[1], parts.shape[1], parts.shape[2]
    query, key, value, attended = parts[0].ravel(), parts[1].ravel(), parts[2].ravel(), parts[3].ravel()
    scores, turned = score_space[0].ravel(), score_space[1].ravel()  # Their first rows are margins.
    columns, one = query_columns.ravel(), len(parts) // 4  # Given a literal 1, numba would compile the product again.
    beta = np.float64(positions.size > 0)
    for head in range(heads):
        for text in range(texts):
            for i in range(length):
                for part in range(3):
                    for d in range(depth):
                        parts[part, i, d] = projected[text, i, part, head, d]
            for d in range(depth):
                for i in range(queries):
                    query_columns[d, i] = parts[0, i, d]

            if positions.size:
                _position_scores(query, width, queries, length, positions[head, 0], turned, stride)
                _position_scores(key, width, length, queries, positions[head, 1], scores, stride)
                for j in range(length):
                    for i in range(queries):
                        score_space[0, j + 1, i] += score_space[1, i + 1, j]
            for i in range(0, queries, _TILE):
                for j in range(0, length, TILE_ROWS):
                    place = (j + 1) * stride + i, stride
                    multiply_tile(key, (j * width, width), one, columns, (i, stride), depth, beta, scores, place, _TILE)
                _softmax(scores, stride + i, stride, length)

            for d in range(0, depth, _TILE):
                for i in range(0, queries, TILE_ROWS):
                    weights, place = (stride + i, one), (i * width + d, width)
                    multiply_tile(scores, weights, stride, value, (d, width), length, 0.0, attended, place, _TILE)
            for i in range(queries):
                for d in range(depth):
                    out[text, i, head, d] = parts[3, i, d]


@fast_kernel
def _position_scores(
    content: np.ndarray, width: int, rows: int, columns: int, table: np.ndarray, out: np.ndarray, stride: int
) -> None:
    """out[i + 1, j] is row i of `content` times the table's column j - i places from its middle.

    Each row of a tile is stored one place further right, which turns distances into tokens with no gather.
    """
    depth, distances = table.shape
    flat, one, overhang = table.ravel(), width // width, TILE_ROWS - 1
    for i in range(0, rows, TILE_ROWS):
        for j in range(-overhang, columns, _TILE):
            source, skewed = (distances // 2 + j - i, distances), ((i + 1) * stride + j, stride + 1)
            multiply_tile(content, (i * width, width), one, flat, source, depth, 0.0, out, skewed, _TILE)


@fast_kernel
def _softmax(scores: np.ndarray, start: int, stride: int, rows: int) -> None:
    """In place, down each of a tile's columns."""
    places = range(start, start + rows * stride, stride)
    highest, total = load(scores, start, _TILE), splat(0, _TILE)
    for place in places:
        highest = maximum(highest, load(scores, place, _TILE))
    for place in places:
        # exp(x) is exp(x / 32) ** 32, and the first is near enough to 0 for its Taylor series.
        x = maximum(load(scores, place, _TILE) - highest, _LOWEST) * (1 / 32)
        power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
        for _ in range(5):
            power = power * power
        store(scores, place, power)
        total = total + power
    share = 1 / total
    for place in places:
        store(scores, place, load(scores, place, _TILE) * share)
