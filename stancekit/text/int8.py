"""Linear layers in 8-bit integers, on x86 processors.

Plain rounding ruins a transformer, since a few of its activations are a hundred times the rest. So a layer's inputs are
centred, balanced against its weights (SmoothQuant: Xiao et al. 2023) and rotated by a Hadamard matrix, which spreads
what outliers remain (QuaRot: Ashkboos et al. 2024). Each token has its own scale, so no text affects another.
"""

from functools import cache
from typing import Any

import numpy as np
import torch

from stancekit.simd import LANES, fast_kernel, hadamard, largest, load, maximum, splat, store, store_bytes

BLOCK = 128  # Inputs that are rotated together. It divides the widths of the usual models.
_WIDTH = 2 * LANES
_USUAL_BATCH = 384  # Rows, as a hint for the layout of the weights.


class Linear:
    """rows @ weight.T + bias, and then GELU if it is asked for. `sample` holds rows like those to come."""

    def __init__(self, weight: Any, bias: Any, gelu: bool, sample: Any) -> None:
        mean, spread = sample.mean(0), sample.std(0)
        spread = spread + spread.mean() / 2 + 1e-12  # An input that is quiet in the sample may not stay so.
        balance = (spread / (weight.norm(dim=0) + 1e-12)).sqrt()
        self._mean, self._gain, self._gelu = mean.numpy(), (1 / balance).numpy(), gelu
        self._bias = (weight @ mean + (0 if bias is None else bias)).numpy()

        codes, steps = _quantized(weight, np.zeros_like(self._mean), balance.numpy())
        codes = codes.view(torch.int8).sub_(_levels())
        self._packed, self._steps = _packed(codes), torch.from_numpy(steps / BLOCK)  # Two rotations multiply by BLOCK.
        self._offset = -_levels() * codes.sum(1, dtype=torch.int32) * self._steps  # The inputs' codes are unsigned.

    def __call__(self, rows: Any) -> Any:
        codes, steps = _quantized(rows.flatten(0, -2), self._mean, self._gain)
        out = _product(codes, self._packed, self._steps, self._offset)
        _finish(out.numpy(), steps, self._bias, self._gelu)
        return out.unflatten(0, rows.shape[:-1])


def _packed(codes: Any) -> Any:
    return torch.ops.onednn.qlinear_prepack(codes, [_USUAL_BATCH, codes.shape[1]])


def _product(codes: Any, packed: Any, steps: Any, offset: Any) -> Any:
    zeros = torch.zeros(len(steps), dtype=torch.long)
    # The output is neither rounded nor passed through a function.
    plain: tuple[Any, ...] = 1.0, 0, torch.float32, "none", [], ""
    return torch.ops.onednn.qlinear_pointwise(codes, 1.0, 0, packed, steps, zeros, offset, *plain)


@cache
def _levels() -> int:
    """Codes on either side of 0. Without VNNI, two products are summed in 16 bits, and 2 * 180 * 90 just fits."""
    codes, weight = (torch.full((BLOCK, BLOCK), n, dtype=kind) for n, kind in [(254, torch.uint8), (127, torch.int8)])
    exact = _product(codes, _packed(weight), torch.ones(BLOCK), None) == BLOCK * 254 * 127
    return 127 if exact.all() else 90


def _quantized(rows: Any, mean: np.ndarray, gain: np.ndarray) -> tuple[Any, np.ndarray]:
    """Codes and steps such that (codes - levels) * steps is (rows - mean) * gain, rotated."""
    codes, steps = torch.empty(rows.shape, dtype=torch.uint8), np.empty(len(rows), np.float32)
    _quantize(rows.detach().contiguous().numpy(), mean, gain, _levels(), np.empty_like(mean), codes.numpy(), steps)
    return codes, steps


@fast_kernel
def _quantize(
    rows: np.ndarray,
    mean: np.ndarray,
    gain: np.ndarray,
    levels: int,
    rotated: np.ndarray,
    codes: np.ndarray,
    steps: np.ndarray,
) -> None:
    count, width = rows.shape
    for i in range(count):
        reach = splat(1e-20, BLOCK)
        for j in range(0, width, BLOCK):
            block = hadamard((load(rows, i * width + j, BLOCK) - load(mean, j, BLOCK)) * load(gain, j, BLOCK))
            reach = maximum(reach, maximum(block, 0 - block))
            store(rotated, j, block)
        steps[i] = largest(reach) / levels
        per_step = 1 / steps[i]
        for j in range(0, width, _WIDTH):
            store_bytes(codes, i * width + j, load(rotated, j, _WIDTH) * per_step + (levels + 0.5))


@fast_kernel
def _finish(out: np.ndarray, steps: np.ndarray, bias: np.ndarray, gelu: bool) -> None:
    count, width = out.shape
    for i in range(count):
        for j in range(0, width, _WIDTH):
            x = load(out, i * width + j, _WIDTH) * steps[i] + load(bias, j, _WIDTH)
            if gelu:
                # The normal distribution's tail, to 1.5e-7 (Abramowitz and Stegun, formula 26.2.19).
                size = maximum(x, 0 - x)
                high_terms = 0.0032776263 + size * (0.0000380036 + size * (0.0000488906 + size * 0.000005383))
                tail = 1 / (1 + size * (0.049867347 + size * (0.0211410061 + size * high_terms)))
                tail = maximum(tail, 0.1)  # Its powers would be denormal floats, which are slow.
                for _ in range(4):
                    tail = tail * tail
                x = maximum(x, 0) - size * tail * 0.5
            store(out, i * width + j, x)
