"""Exact MeanShift in one dimension."""

import numpy as np

from stancekit.simd import kernel


@kernel
def _bandwidth(x: np.ndarray) -> float:
    """The mean distance to the k-th nearest point, the point itself included, for k = 0.3 n."""
    n = len(x)
    k = max(int(n * 0.3), 1)
    low, total = 0, 0.0
    for i in range(n):
        while low + k < n and x[low + k] - x[i] < x[i] - x[low]:
            low += 1
        total += max(x[i] - x[low], x[low + k - 1] - x[i])
    return total / n


@kernel
def _window(x: np.ndarray, centre: float, radius: float) -> tuple[int, int]:
    """The slice of the sorted `x` within `radius` of `centre`."""
    low = high = 0
    size = len(x)
    while size > 1:
        half = size >> 1
        low += half * (centre - x[low + half - 1] > radius)
        high += half * (x[high + half - 1] - centre <= radius)
        size -= half
    return low + (centre - x[low] > radius), high + (x[high] - centre <= radius)


@kernel
def _cluster(x: np.ndarray, circles: np.ndarray) -> None:
    """Number the clusters of the ascending `x` from its far end, starting at 1."""
    n, radius = len(x), _bandwidth(x)
    centres, sizes, found = np.empty(n), np.zeros(n, np.int64), 0
    # Running sums with their rounding errors, so that a window's mean is right to the last bit or so.
    sums, errors = np.zeros(n + 1), np.zeros(n + 1)
    for i in range(n):
        sums[i + 1] = sums[i] + x[i]
        part = sums[i + 1] - sums[i]
        errors[i + 1] = errors[i] + (sums[i] - (sums[i + 1] - part)) + (x[i] - part)
    for i in range(n):
        if i and x[i] == x[i - 1]:
            continue
        centre, size = x[i], 1
        for _ in range(301 if radius > 0 else 0):
            low, high = _window(x, centre, radius)
            size, before = high - low, centre
            if not size:
                break
            centre = ((sums[high] - sums[low]) + (errors[high] - errors[low])) / size
            if abs(centre - before) <= 1e-3 * radius:
                break
        if size and not (found and centre == centres[found - 1]):
            centres[found], sizes[found] = centre, size
            found += 1

    # The centres ascend. The fullest one, and of equals the highest, swallows those within the bandwidth.
    rank = np.zeros(found, np.int64)
    for place in range(1, found + 1):
        best = -1
        for c in range(found):
            if sizes[c] and (best < 0 or sizes[c] >= sizes[best]):
                best = c
        if best < 0 or radius == 0:
            break
        rank[best] = place
        for c in range(found):
            if abs(centres[c] - centres[best]) <= radius:
                sizes[c] = 0
    kept = 0
    for c in range(found):
        if rank[c] or radius == 0:
            centres[kept], rank[kept] = centres[c], rank[c]
            kept += 1

    c, circle = kept - 1, 0
    for i in range(n - 1, -1, -1):
        before = c
        while c:
            gap, next_gap = abs(x[i] - centres[c]), abs(x[i] - centres[c - 1])
            if next_gap > gap or (next_gap == gap and rank[c] < rank[c - 1]):
                break
            c -= 1
        circle += c != before or not circle
        circles[i] = circle


@kernel
def circles_of(frequencies: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The circle of each tie. Ego e's frequencies are `bounds[e]:bounds[e + 1]`, in ascending order.

    The groups equal those of scikit-learn's `MeanShift()`; circle 1 is the most frequent. Where the bandwidth
    is 0, each distinct frequency is a circle.
    """
    circles = np.empty(len(frequencies), np.int32)
    for ego in range(len(bounds) - 1):
        _cluster(frequencies[bounds[ego] : bounds[ego + 1]], circles[bounds[ego] : bounds[ego + 1]])
    return circles
