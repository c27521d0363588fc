"""Skip-gram with negative sampling, as small dense products.

It follows word2vec: windows shrink at random, frequent nodes are thinned out, negatives follow frequency to
the power 0.75, and the rate falls linearly. But four neighbouring places of a walk are trained at once, on one
draw of the window and one set of negatives. Those are weighted to count as `negatives` per pair would.
"""

import numpy as np

from stancekit.graph.alias import alias_table, pick_outcome, pick_slot
from stancekit.simd import LANES, WIDE, aligned_zeros, fast_kernel, load, mix, padded, prefetch, splat, store, sums

_RATE, _LAST_RATE = 0.025, 0.0001
_THINNING = 1e-3
# Steps taken at once overshoot, and diverge around a hub, so their sum is capped. The cap falls as the squared
# length of the vectors grows past the usual, since a step then moves a score further.
_LONGEST_STEP, _USUAL = 1.5, 16.0
_SHARED = 8  # Negatives drawn for each four places, per five asked for.


class SkipGram:
    """The vectors of a graph's nodes, trained a batch of walks at a time."""

    def __init__(self, visits: np.ndarray, dimensions: int, window: int, negatives: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        size = len(visits)
        self._inputs, self._outputs = (aligned_zeros(size, padded(dimensions)) for _ in range(2))
        self.vectors = self._inputs[:, :dimensions]
        for block in np.array_split(self.vectors, size // 65_536 + 1):
            block[:] = (rng.random(block.shape, np.float32) * 2 - 1) / dimensions
        rarity = _THINNING * visits.sum() / np.maximum(visits, 1)
        self._keep = (np.minimum(np.sqrt(rarity) + rarity, 1) * (2**32 - 1)).astype(np.uint32)
        self._noise = alias_table(
            np.array([0, size], np.int32), np.arange(size, dtype=np.uint32), (visits**0.75).astype(np.float32)
        )
        self._settings = window, negatives, padded(-(-negatives * _SHARED // 5), 2)
        self._rng = rng

    def train(self, walks: np.ndarray, start: float, end: float) -> None:
        """Train on walks that span the fractions `start` to `end` of all training."""
        rates = (_RATE + (_LAST_RATE - _RATE) * done for done in (start, end))
        seed = int(self._rng.integers(2**62))
        _train(self._inputs, self._outputs, walks, self._keep, self._noise, *self._settings, *rates, seed)


@fast_kernel
def _train(
    inputs: np.ndarray,
    outputs: np.ndarray,
    walks: np.ndarray,
    keep: np.ndarray,
    noise: np.ndarray,
    window: int,
    negatives: int,
    shared: int,
    first_rate: float,
    last_rate: float,
    seed: int,
) -> None:
    width, most = inputs.shape[1], 2 * window + shared + 8
    path = np.empty(walks.shape[1] + 4, np.int64)  # Flat offsets of rows, as are the next two.
    drawn, rows = np.empty((walks.shape[1] // 4 + 2) * shared, np.int64), np.empty(most, np.int64)
    scores, weights = np.zeros(4 * most + 16, np.float32), np.zeros(4 * most + 16, np.float32)
    labels = np.zeros(4 * most + 16, np.float32)
    labels[4 * shared :] = 1
    counter = mix(np.uint64(seed))
    for w in range(len(walks)):
        rate = np.float32(first_rate + (last_rate - first_rate) * w / len(walks))
        length = 0
        for i in range(walks.shape[1]):
            counter += np.uint64(1)
            path[length] = walks[w, i] * width
            length += np.uint32(mix(counter)) <= keep[walks[w, i]]
        if length < 2:
            continue
        for i in range(4):  # Places past the end get no weight.
            path[length + i] = path[length - 1]
        for i in range((length // 4 + 2) * shared):
            prefetch(noise, 3 * np.int64(pick_slot(mix(counter + np.uint64(i + 1)), 0, len(noise))))
        for i in range((length // 4 + 2) * shared):
            counter += np.uint64(1)
            bits = mix(counter)
            drawn[i] = pick_outcome(bits, noise, pick_slot(bits, 0, len(noise))) * width

        for first in range(0, length, 4):
            counter += np.uint64(1)
            reach: int = 1 + np.int64(pick_slot(mix(counter), 0, window))  # type: ignore[assignment]
            low, high = max(0, first - reach), min(length, first + 4 + reach)
            for i in range(first + 4, min(first + 8, length)):  # On a large graph, rows come from main memory.
                for d in range(0, width, 16):
                    prefetch(inputs, path[i] + d)
                    prefetch(outputs, path[min(i + window, length - 1)] + d)
            for j in range(shared):
                rows[j] = drawn[first // 4 * shared + j]
            for j in range(high - low + 1):
                rows[shared + j] = path[low + j]
            count = shared + high - low
            count += count & 1
            for k in range(4 * (count - shared)):
                centre, context = first + (k & 3), low + (k >> 2)
                paired = (centre != context) & (abs(centre - context) <= reach) & (max(centre, context) < length)
                weights[4 * shared + k] = rate if paired & (context < high) else np.float32(0)
            for r in range(4):
                centre = first + r
                pairs = min(centre, reach) + min(length - 1 - centre, reach) if centre < length else 0
                for j in range(shared):
                    weights[4 * j + r] = rate * np.float32(pairs * negatives) / np.float32(shared)

            _score(inputs, outputs, path, first, rows, count, scores, drawn, (first // 4 + 1) * shared, shared)
            weights[4 * count : 4 * count + 8] = 0
            total = np.float32(0)
            for k in range((4 * count + 15) & -16):
                scores[k] = weights[k] * (labels[k] - _sigmoid(scores[k]))
                total += abs(scores[k])
            longest = np.float32(_LONGEST_STEP) / max(np.float32(1), _square(inputs, path[first]) / np.float32(_USUAL))
            for k in range(4 * count if total > longest else 0):
                scores[k] *= longest / total
            _update(inputs, outputs, path, first, rows, count, scores)


@fast_kernel
def _sigmoid(x: np.float32) -> np.float32:
    """The logistic function to within 1e-4, by a Padé approximant of tanh."""
    f = np.float32
    y = min(max(x * f(0.5), f(-4.9)), f(4.9))
    z = y * y
    above, below = (
        f(135135) + z * (f(17325) + z * (f(378) + z)),
        f(135135) + z * (f(62370) + z * (f(3150) + z * f(28))),
    )
    return f(0.5) + f(0.5) * y * above / below


@fast_kernel
def _square(table: np.ndarray, row: int) -> np.float32:
    flat, total = table.reshape(-1), np.float32(0)
    for d in range(table.shape[1]):
        total += flat[np.uint64(row + d)] ** 2
    return total


@fast_kernel
def _score(
    inputs: np.ndarray,
    outputs: np.ndarray,
    path: np.ndarray,
    first: int,
    rows: np.ndarray,
    count: int,
    scores: np.ndarray,
    drawn: np.ndarray,
    upcoming: int,
    shared: int,
) -> None:
    """scores[4j + r] = outputs[rows[j]] · inputs[path[first + r]]. Meanwhile it fetches the next negatives."""
    for j in range(0, count, 2):
        a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = splat(0, LANES)
        ahead = min(j, shared - 2) + upcoming
        for d in range(0, inputs.shape[1], LANES):
            prefetch(outputs, drawn[ahead] + d)
            prefetch(outputs, drawn[ahead + 1] + d)
            a, b = load(outputs, rows[j] + d, LANES), load(outputs, rows[j + 1] + d, LANES)
            x0, x1 = load(inputs, path[first] + d, LANES), load(inputs, path[first + 1] + d, LANES)
            x2, x3 = load(inputs, path[first + 2] + d, LANES), load(inputs, path[first + 3] + d, LANES)
            a0, a1, a2, a3 = a0 + a * x0, a1 + a * x1, a2 + a * x2, a3 + a * x3
            b0, b1, b2, b3 = b0 + b * x0, b1 + b * x1, b2 + b * x2, b3 + b * x3
        store(scores, 4 * j, sums((a0, a1, a2, a3, b0, b1, b2, b3)))


@fast_kernel
def _update(
    inputs: np.ndarray,
    outputs: np.ndarray,
    path: np.ndarray,
    first: int,
    rows: np.ndarray,
    count: int,
    steps: np.ndarray,
) -> None:
    """Move the four input rows and the output rows towards each other by `steps`, laid out as the scores are."""
    p0, p1, p2, p3 = path[first], path[first + 1], path[first + 2], path[first + 3]
    for d in range(0, inputs.shape[1], WIDE):
        x0, x1 = load(inputs, p0 + d, WIDE), load(inputs, p1 + d, WIDE)
        x2, x3 = load(inputs, p2 + d, WIDE), load(inputs, p3 + d, WIDE)
        d0 = d1 = d2 = d3 = splat(0, WIDE)
        for j in range(count):
            k = np.uint64(4 * j)
            g0, g1 = splat(steps[k], WIDE), splat(steps[k + np.uint64(1)], WIDE)
            g2, g3 = splat(steps[k + np.uint64(2)], WIDE), splat(steps[k + np.uint64(3)], WIDE)
            row = rows[np.uint64(j)] + d
            c = load(outputs, row, WIDE)
            d0, d1, d2, d3 = d0 + g0 * c, d1 + g1 * c, d2 + g2 * c, d3 + g3 * c
            store(outputs, row, c + g0 * x0 + g1 * x1 + g2 * x2 + g3 * x3)
        for place, change in ((p0, d0), (p1, d1), (p2, d2), (p3, d3)):
            store(inputs, place + d, load(inputs, place + d, WIDE) + change)
