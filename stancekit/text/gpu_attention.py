"""What `attention` computes, from torch's operations, for a GPU."""

from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from stancekit.simd import padded

_ALIGNMENT = 8  # Tensor cores are slow on rows of another length.
_BACKENDS = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]  # Not cuDNN, which plans anew for every shape.


def attend(projected: Any, queries: int, positions: Any) -> Any:
    """As `attention.attend`, on tensors."""
    query, key, value = projected.permute(2, 0, 3, 1, 4)
    query, length, bias = query[:, :, :queries], key.shape[2], None
    if positions.numel():
        bias = _position_scores(query, positions[:, 0], length) + _position_scores(key, positions[:, 1], queries).mT
    with sdpa_kernel(_BACKENDS):
        attended = torch.nn.functional.scaled_dot_product_attention(query, key, value, bias, scale=1.0)
    return attended.transpose(1, 2).flatten(2)


def _position_scores(content: Any, table: Any, columns: int) -> Any:
    """[..., i, j] is row i of `content` times the table's column j - i places from its middle."""
    rows, middle = content.shape[2], table.shape[2] // 2
    near = table[..., middle - rows + 1 :][..., : padded(rows + columns - 1, _ALIGNMENT)]
    scores = torch.einsum("thid,hdj->thij", content, near.contiguous())
    *outer, down, across = scores.stride()
    # Each row starts one place further left, which turns distances into tokens with no gather.
    return scores[..., rows - 1 :].as_strided((*scores.shape[:3], columns), (*outer, down - across, across))
