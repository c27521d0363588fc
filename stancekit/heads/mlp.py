"""The paper's head: two hidden layers, dropout 0.2, batches of 128, SGD at 0.01, 100 epochs.

The widths (128 and 64) and the momentum (0.9) are ours. A cell's whole training is one compiled call.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from stancekit.heads.aligned import align
from stancekit.heads.problem import Problem
from stancekit.simd import WIDE, aligned_zeros, fast_kernel, load, mix, padded, splat, store

WIDTHS = (128, 64)
DROPOUT, BATCH, RATE, MOMENTUM, EPOCHS = 0.2, 128, 0.01, 0.9, 100
_TILE = 2 * WIDE


def solve(matrix: Any, problems: Sequence[Problem], seed: int) -> Iterator[np.ndarray]:
    for problem in problems:
        rows = align(matrix, problem)
        rng = np.random.default_rng(seed)
        layers = initial_layers(rows.inputs.shape[1], problem.classes, rng)
        order = np.stack([rng.permutation(len(rows.labels)) for _ in range(EPOCHS)])
        train(layers, rows.inputs, rows.labels, rows.weights, order, DROPOUT, seed)
        yield forward(layers, rows.query)


def initial_layers(inputs: int, classes: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Three matrices, drawn as torch draws them. Row `n` of a layer with `n` inputs is its bias."""
    layers = []
    for size, width in zip((inputs, *WIDTHS), (*WIDTHS, classes), strict=True):
        layer = aligned_zeros(padded(size + 1, 4), width)
        layer[: size + 1] = rng.uniform(-1, 1, (size + 1, width)) / np.sqrt(size)
        layers.append(layer)
    return layers


def forward(layers: list[np.ndarray], x: np.ndarray) -> np.ndarray:
    for layer in layers:
        logits = x @ layer[: x.shape[1]] + layer[x.shape[1]]
        x = np.maximum(logits, 0)
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def train(
    layers: list[np.ndarray],
    x: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    dropout: float,
    seed: int,
) -> None:
    """Train in place on the weighted cross-entropy, an epoch per row of `order`. It equals torch's SGD."""
    inputs = np.zeros((len(x), len(layers[0])), np.float32)
    inputs[:, : x.shape[1]], inputs[:, x.shape[1]] = x, 1
    first, second = WIDTHS
    room = tuple(aligned_zeros(BATCH, width) for width in (len(layers[0]), first + 16, second + 16, first, second))
    speeds = tuple(aligned_zeros(*layer.shape) for layer in layers)
    flipped = aligned_zeros(second, first)
    labels, weights = labels.astype(np.int64), weights.astype(np.float32)
    _train(tuple(layers), speeds, room, flipped, inputs, labels, weights, order, dropout, seed)


@fast_kernel
def _product(
    a: np.ndarray, across: int, along: int, b: np.ndarray, rows: int, depth: int, kept: float, out: np.ndarray
) -> None:
    """out[:rows] = kept * out[:rows] + A @ b[:depth], where A[i, k] is a.flat[i * across + k * along]."""
    flat, width, stride = a.reshape(-1), b.shape[1], out.shape[1]
    for j in range(0, width, _TILE):
        for i in range(0, rows, 4):
            at, share = i * stride + j, splat(kept, _TILE)
            c0, c1 = share * load(out, at, _TILE), share * load(out, at + stride, _TILE)
            c2, c3 = share * load(out, at + 2 * stride, _TILE), share * load(out, at + 3 * stride, _TILE)
            for k in range(depth):
                row, cell = load(b, k * width + j, _TILE), i * across + k * along
                c0 = c0 + splat(flat[np.uint64(cell)], _TILE) * row
                c1 = c1 + splat(flat[np.uint64(cell + across)], _TILE) * row
                c2 = c2 + splat(flat[np.uint64(cell + 2 * across)], _TILE) * row
                c3 = c3 + splat(flat[np.uint64(cell + 3 * across)], _TILE) * row
            store(out, at, c0)
            store(out, at + stride, c1)
            store(out, at + 2 * stride, c2)
            store(out, at + 3 * stride, c3)


@fast_kernel
def _activate(hidden: np.ndarray, rows: int, width: int, dropout: float, key: np.uint64) -> None:
    """ReLU and dropout in place, then the 1 that meets the next layer's bias."""
    scale, limit, u = np.float32(1 / (1 - dropout)), np.uint32(dropout * 2.0**32), np.uint32
    for i in range(rows):
        start = u(mix(key + np.uint64(i)))
        for j in range(width):
            bits = u(u(start + u(j)) * u(0x9E3779B1))
            bits = u(u(bits ^ (bits >> u(15))) * u(0x85EBCA6B))
            bits = u(u(bits ^ (bits >> u(13))) * u(0xC2B2AE35))
            value = hidden[i, j]
            hidden[i, j] = value * scale if (value > 0) & (bits >= limit) else np.float32(0)
        hidden[i, width] = 1


@fast_kernel
def _gate(gradient: np.ndarray, hidden: np.ndarray, rows: int, dropout: float) -> None:
    scale = np.float32(1 / (1 - dropout))
    for i in range(rows):
        for j in range(gradient.shape[1]):
            value = gradient[i, j] * scale
            gradient[i, j] = value if hidden[i, j] > 0 else np.float32(0)


@fast_kernel
def _output(
    layer: np.ndarray,
    speed: np.ndarray,
    hidden: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    batch: np.ndarray,
    back: np.ndarray,
) -> None:
    """The last layer and the loss: its own gradient goes into `speed`, and that of its input into `back`."""
    classes, size = layer.shape[1], back.shape[1]
    across, change = np.empty((classes, size + 1), np.float32), np.zeros((classes, size + 1), np.float32)
    odds = np.empty(classes, np.float32)
    for c in range(classes):
        for j in range(size + 1):
            across[c, j] = layer[j, c]
    for i in range(len(batch)):
        top, total = np.float32(-1e30), np.float32(0)
        for c in range(classes):
            logit = np.float32(0)
            for j in range(size + 1):
                logit += hidden[i, j] * across[c, j]
            odds[c], top = logit, max(top, logit)
        for c in range(classes):
            odds[c] = np.exp(max(odds[c] - top, np.float32(-30)))  # Smaller odds would make slow denormals.
            total += odds[c]
        for j in range(size):
            back[i, j] = 0
        for c in range(classes):
            error = (odds[c] / total - np.float32(c == labels[batch[i]])) * weights[batch[i]] / np.float32(len(batch))
            for j in range(size):
                back[i, j] += error * across[c, j]
            for j in range(size + 1):
                change[c, j] += error * hidden[i, j]
    for c in range(classes):
        for j in range(size + 1):
            speed[j, c] = np.float32(MOMENTUM) * speed[j, c] + change[c, j]


@fast_kernel
def _train(
    layers: tuple,
    speeds: tuple,
    room: tuple,
    flipped: np.ndarray,
    inputs: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    dropout: float,
    seed: int,
) -> None:
    x, h1, h2, back1, back2 = room
    w1, w2, w3 = layers
    size, one, two, unit, key = len(w1), back1.shape[1], back2.shape[1], len(x) // BATCH, mix(np.uint64(seed))
    for epoch in range(len(order)):
        for start in range(0, order.shape[1], BATCH):
            batch = order[epoch, start : start + BATCH]
            rows = len(batch)
            for i in range(rows):
                row = inputs[batch[i]]
                for j in range(size):
                    x[i, j] = row[j]
            key += np.uint64(2 * BATCH)
            _product(x, size, unit, w1, rows, size, 0.0, h1)
            _activate(h1, rows, one, dropout, key)
            _product(h1, h1.shape[1], unit, w2, rows, one + 1, 0.0, h2)
            _activate(h2, rows, two, dropout, key + np.uint64(BATCH))
            _output(w3, speeds[2], h2, labels, weights, batch, back2)
            _gate(back2, h2, rows, dropout)
            for j in range(two):
                for i in range(one):
                    flipped[j, i] = w2[i, j]
            _product(back2, two, unit, flipped, rows, two, 0.0, back1)
            _gate(back1, h1, rows, dropout)
            _product(h1, unit, h1.shape[1], back2, len(w2), rows, MOMENTUM, speeds[1])
            _product(x, unit, size, back1, size, rows, MOMENTUM, speeds[0])
            for k in range(3):
                layer, speed = layers[k].reshape(-1), speeds[k].reshape(-1)
                for j in range(len(layer)):
                    layer[j] -= np.float32(RATE) * speed[j]
                    speed[j] = speed[j] if abs(speed[j]) > np.float32(1e-25) else np.float32(0)
