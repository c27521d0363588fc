"""Compiled training of a network with two hidden layers: backpropagation, and SGD with momentum.

A layer with n inputs is a matrix whose row n is its bias, so a 1 follows each row of inputs. A layer's rows are
padded with zeros to a multiple of `TILE_ROWS`, and hidden widths must be multiples of 64.
"""

import numpy as np

from stancekit.matmul import TILE_ROWS, multiply_tile
from stancekit.simd import WIDE, aligned_zeros, fast_kernel, mix

BATCH, RATE, MOMENTUM = 128, 0.01, 0.9
_TILE = 2 * WIDE  # The columns of a product that are summed in registers at once.
_BIAS_PADDING = 16  # A cache line of floats: it holds the bias's 1, and keeps the next row aligned.
# Smaller values would lead to denormal floats, which are slow.
_MIN_LOGIT, _MIN_VELOCITY = -30, 1e-25
_BELOW_ANY_LOGIT = -1e30  # Fast math rules out infinities.
# Multipliers that hash a counter to 32 random bits: the golden ratio's, and the two of MurmurHash3's finaliser.
_GOLDEN, _MURMUR_1, _MURMUR_2 = 0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35


def train(
    layers: list[np.ndarray],
    x: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    dropout: float,
    seed: int,
) -> None:
    """Train in place on the weighted cross-entropy. It equals torch's SGD.

    `x` has shape (rows, inputs), and `order` (epochs, rows): the order in which each epoch takes the rows.
    """
    inputs = np.zeros((len(x), len(layers[0])), np.float32)
    inputs[:, : x.shape[1]] = x
    inputs[:, x.shape[1]] = 1
    width1, width2 = layers[0].shape[1], layers[1].shape[1]
    activation_widths = inputs.shape[1], width1 + _BIAS_PADDING, width2 + _BIAS_PADDING
    activations = tuple(aligned_zeros(BATCH, width) for width in activation_widths)
    deltas = aligned_zeros(BATCH, width1), aligned_zeros(BATCH, width2)
    velocities = tuple(aligned_zeros(*layer.shape) for layer in layers)
    w2_transposed = aligned_zeros(width2, width1)
    labels, weights = labels.astype(np.int64), weights.astype(np.float32)
    _train(tuple(layers), velocities, activations, deltas, w2_transposed, inputs, labels, weights, order, dropout, seed)


@fast_kernel
def _train(
    layers: tuple,
    velocities: tuple,
    activations: tuple,
    deltas: tuple,
    w2_transposed: np.ndarray,
    inputs: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    dropout: float,
    seed: int,
) -> None:
    """`activations`, `deltas` and `w2_transposed` are work space. A delta is the loss's gradient at a hidden layer."""
    w1, w2, w3 = layers
    velocity1, velocity2, velocity3 = velocities
    x, h1, h2 = activations
    delta1, delta2 = deltas
    width0, width1, width2 = len(w1), delta1.shape[1], delta2.shape[1]
    h1_stride = h1.shape[1]
    unit_stride = len(x) // BATCH  # 1. Given a literal, numba would compile `_matmul` again for each place it takes.
    counter = mix(np.uint64(seed))
    for epoch in range(len(order)):
        for start in range(0, order.shape[1], BATCH):
            batch = order[epoch, start : start + BATCH]
            rows = len(batch)
            for i in range(rows):
                row = inputs[batch[i]]
                for j in range(width0):
                    x[i, j] = row[j]
            counter += np.uint64(2 * BATCH)  # Each row of each hidden layer has a dropout mask of its own.

            # Forward: h1 = f(x @ w1), and h2 = f(h1 @ w2).
            _matmul(x, width0, unit_stride, w1, rows, width0, 0.0, h1)
            _relu_dropout(h1, rows, width1, dropout, counter)
            _matmul(h1, h1_stride, unit_stride, w2, rows, width1 + 1, 0.0, h2)
            _relu_dropout(h2, rows, width2, dropout, counter + np.uint64(BATCH))

            # Backward: delta2 from the loss, and delta1 = f' * (delta2 @ w2.T).
            _output_layer(w3, velocity3, h2, labels, weights, batch, delta2)
            _relu_dropout_backward(delta2, h2, rows, dropout)
            for j in range(width2):
                for i in range(width1):
                    w2_transposed[j, i] = w2[i, j]
            _matmul(delta2, width2, unit_stride, w2_transposed, rows, width2, 0.0, delta1)
            _relu_dropout_backward(delta1, h1, rows, dropout)

            # velocity = MOMENTUM * velocity + gradient, where the gradients are h1.T @ delta2 and x.T @ delta1.
            _matmul(h1, unit_stride, h1_stride, delta2, len(w2), rows, MOMENTUM, velocity2)
            _matmul(x, unit_stride, width0, delta1, width0, rows, MOMENTUM, velocity1)
            for k in range(len(layers)):
                layer, velocity = layers[k].reshape(-1), velocities[k].reshape(-1)
                for j in range(len(layer)):
                    layer[j] -= np.float32(RATE) * velocity[j]
                    velocity[j] = velocity[j] if abs(velocity[j]) > np.float32(_MIN_VELOCITY) else np.float32(0)


@fast_kernel
def _matmul(
    a: np.ndarray,
    row_stride: int,
    column_stride: int,
    b: np.ndarray,
    rows: int,
    depth: int,
    beta: float,
    out: np.ndarray,
) -> None:
    """out[:rows] = beta * out[:rows] + A @ b[:depth], as BLAS's gemm.

    A[i, k] is a.flat[i * row_stride + k * column_stride], so swapping the strides transposes it.
    """
    flat, width, out_stride = a.reshape(-1), b.shape[1], out.shape[1]
    for j in range(0, width, _TILE):
        for i in range(0, rows, TILE_ROWS):
            a_place, out_place = (i * row_stride, row_stride), (i * out_stride + j, out_stride)
            multiply_tile(flat, a_place, column_stride, b, (j, width), depth, beta, out, out_place, _TILE)


@fast_kernel
def _relu_dropout(hidden: np.ndarray, rows: int, width: int, dropout: float, counter: np.uint64) -> None:
    """ReLU and inverted dropout in place, then the 1 that meets the next layer's bias."""
    u32 = np.uint32
    scale = np.float32(1 / (1 - dropout))
    threshold = u32(dropout * 2.0**32)
    for i in range(rows):
        row_counter = u32(mix(counter + np.uint64(i)))
        for j in range(width):
            bits = u32(u32(row_counter + u32(j)) * u32(_GOLDEN))
            bits = u32(u32(bits ^ (bits >> u32(15))) * u32(_MURMUR_1))
            bits = u32(u32(bits ^ (bits >> u32(13))) * u32(_MURMUR_2))
            value = hidden[i, j]
            hidden[i, j] = value * scale if (value > 0) & (bits >= threshold) else np.float32(0)
        hidden[i, width] = 1


@fast_kernel
def _relu_dropout_backward(delta: np.ndarray, hidden: np.ndarray, rows: int, dropout: float) -> None:
    """Multiply `delta` by the derivative of `_relu_dropout`, whose result is `hidden`."""
    scale = np.float32(1 / (1 - dropout))
    for i in range(rows):
        for j in range(delta.shape[1]):
            value = delta[i, j] * scale
            delta[i, j] = value if hidden[i, j] > 0 else np.float32(0)


@fast_kernel
def _output_layer(
    layer: np.ndarray,
    velocity: np.ndarray,
    hidden: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    batch: np.ndarray,
    delta: np.ndarray,
) -> None:
    """Softmax and cross-entropy: the layer's gradient goes into `velocity`, and that of its input into `delta`."""
    classes, width = layer.shape[1], delta.shape[1]
    transposed = np.empty((classes, width + 1), np.float32)
    gradient = np.zeros((classes, width + 1), np.float32)
    logits, odds = np.empty(classes, np.float32), np.empty(classes, np.float32)
    for c in range(classes):
        for j in range(width + 1):
            transposed[c, j] = layer[j, c]
    for i in range(len(batch)):
        max_logit, total = np.float32(_BELOW_ANY_LOGIT), np.float32(0)
        for c in range(classes):
            logit = np.float32(0)
            for j in range(width + 1):
                logit += hidden[i, j] * transposed[c, j]
            logits[c] = logit
            max_logit = max(max_logit, logit)
        for c in range(classes):
            odds[c] = np.exp(max(logits[c] - max_logit, np.float32(_MIN_LOGIT)))
            total += odds[c]
        for j in range(width):
            delta[i, j] = 0
        for c in range(classes):
            residual = odds[c] / total - np.float32(c == labels[batch[i]])
            logit_gradient = residual * weights[batch[i]] / np.float32(len(batch))
            for j in range(width):
                delta[i, j] += logit_gradient * transposed[c, j]
            for j in range(width + 1):
                gradient[c, j] += logit_gradient * hidden[i, j]
    for c in range(classes):
        for j in range(width + 1):
            velocity[j, c] = np.float32(MOMENTUM) * velocity[j, c] + gradient[c, j]
