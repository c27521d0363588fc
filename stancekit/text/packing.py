"""Linear layers whose weights are laid out for oneDNN once, where torch would do so in every call."""

from collections.abc import Callable
from typing import Any

import torch

from stancekit.text import int8

CPU_BATCH = 384  # Tokens. A batch of this size stays in a core's cache.
_FEWEST_ROWS = 32  # From which int8 can be calibrated. A layer that gets fewer sees a token a text, and costs little.
Linear = Callable[[Any], Any]


def linear(weight: Any, bias: Any, in_int8: bool, gelu: bool = False) -> Linear:
    """rows @ weight.T + bias, and then GELU if it is asked for. It keeps the rows' type."""
    if in_int8 and _can_pack(weight) and not any(size % int8.BLOCK for size in weight.shape):
        return _Calibrating(weight, bias, gelu)
    product = _packed(weight, bias, gelu) if _can_pack(weight) else _plain(weight, bias, gelu)
    kind = weight.dtype
    return lambda rows: product(rows.to(kind)).to(rows.dtype)


def pack(network: Any, in_int8: bool) -> None:
    """Give every linear layer of a network packed weights."""
    for layer in network.modules():
        if type(layer) is torch.nn.Linear and _can_pack(layer.weight):
            layer.forward = linear(layer.weight, layer.bias, in_int8)


class _Calibrating:
    """A layer that answers its first call in float32, and calibrates int8 on those rows."""

    def __init__(self, weight: Any, bias: Any, gelu: bool) -> None:
        self._weight, self._bias, self._gelu = weight, bias, gelu
        self._layer: Linear | None = None

    def __call__(self, rows: Any) -> Any:
        if self._layer:
            return self._layer(rows)
        weight, bias, gelu, sample = self._weight, self._bias, self._gelu, rows.flatten(0, -2)
        enough = len(sample) >= _FEWEST_ROWS
        self._layer = int8.Linear(weight, bias, gelu, sample) if enough else linear(weight, bias, False, gelu)
        del self._weight  # So that its memory is freed.
        return _plain(weight, bias, gelu)(rows)


def _can_pack(weight: Any) -> bool:
    if weight.device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    supported = weight.dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return bool(supported and torch.backends.cpu.get_cpu_capability().startswith("AVX"))


def _plain(weight: Any, bias: Any, gelu: bool) -> Linear:
    activation = torch.nn.GELU() if gelu else torch.nn.Identity()
    return lambda rows: activation(torch.nn.functional.linear(rows, weight, bias))


def _packed(weight: Any, bias: Any, gelu: bool) -> Linear:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach(), CPU_BATCH)
    fused: tuple[str, list[float], str] = ("gelu", [], "none") if gelu else ("none", [], "")

    def product(rows: Any) -> Any:
        if rows.numel() == rows.shape[-1]:  # oneDNN would sum a lone row in another order.
            return product(torch.stack([rows, rows]))[0]
        return torch.ops.mkldnn._linear_pointwise(rows, packed, bias, *fused)

    return product
