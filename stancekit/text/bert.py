"""The encoders of BERT, RoBERTa and DeBERTa-v3 on the CPU or a CUDA GPU, for unpadded batches.

They equal transformers' to rounding, and do less. The queries, keys and values come from one product, attention is one
kernel, and relative positions are projected once. The last layer can finish the first token alone.
"""

from typing import Any

import torch

from stancekit.text import attention, gpu_attention
from stancekit.text.packing import linear

_PLAIN, _DISENTANGLED = ("bert", "roberta", "xlm-roberta"), "deberta-v2"


def is_supported(network: Any) -> bool:
    """Whether a network is on such a device, and built as the published models are."""
    config = network.config
    if network.device.type not in ("cpu", "cuda"):
        return False
    if config.model_type not in (*_PLAIN, _DISENTANGLED) or config.hidden_act != "gelu":
        return False
    if config.model_type in _PLAIN:
        return not getattr(config, "is_decoder", False)
    disentangled = config.relative_attention and set(config.pos_att_type or ()) == {"c2p", "p2c"}
    return bool(disentangled and getattr(config, "share_att_key", False) and network.base_model.encoder.conv is None)


class Encoder:
    def __init__(self, network: Any, max_length: int, in_int8: bool) -> None:
        self._embeddings, encoder = network.base_model.embeddings, network.base_model.encoder
        positions = _by_distance(encoder, max_length) if network.config.model_type == _DISENTANGLED else None
        self._kind = torch.float32 if network.device.type == "cpu" else network.dtype  # Between the products.
        self._layers = [_Layer(layer, positions, in_int8, self._kind) for layer in encoder.layer]

    def __call__(self, batch: dict[str, Any], first_only: bool = False) -> Any:
        """The last layer's vectors in float32: shape (texts, tokens, width), with one token if `first_only`."""
        states = self._embeddings(input_ids=batch["input_ids"], token_type_ids=batch.get("token_type_ids"))
        states = states.to(self._kind)
        for layer in self._layers:
            states = layer(states, queries=1 if first_only and layer is self._layers[-1] else states.shape[1])
        return states.float()


def _by_distance(encoder: Any, max_length: int) -> Any:
    """DeBERTa's vector for each distance from a query back to a key, from 1 - max_length to max_length - 1."""
    table = encoder.get_rel_embedding()
    buckets = encoder.get_rel_pos(table.new_zeros(1, max_length, 1))[0]
    by_distance = torch.cat([buckets[0, 1:].flip(0), buckets[:, 0]]) + len(table) // 2
    return table[by_distance.clamp(0, len(table) - 1)]


class _Layer:
    def __init__(self, layer: Any, positions: Any, in_int8: bool, kind: Any) -> None:
        before, after, wide = layer.attention.self, layer.attention.output, layer.intermediate.dense
        suffix, terms = ("", 1) if positions is None else ("_proj", 3)  # A score is the sum of so many products.
        query, key, value = (getattr(before, name + suffix) for name in ("query", "key", "value"))
        scale = (terms * before.attention_head_size) ** -0.5
        self._heads = before.num_attention_heads, before.attention_head_size

        weight = torch.cat([query.weight * scale, key.weight, value.weight])
        self._project = linear(weight, torch.cat([query.bias * scale, key.bias, value.bias]), in_int8)
        self._mix = linear(after.dense.weight, after.dense.bias, in_int8)
        self._widen = linear(wide.weight, wide.bias, in_int8, gelu=True)
        self._narrow = linear(layer.output.dense.weight, layer.output.dense.bias, in_int8)
        self._mix_norm, self._norm = after.LayerNorm.to(kind), layer.output.LayerNorm.to(kind)

        tables = attention.NO_POSITIONS
        if positions is not None:
            parts = key(positions).flip(0), query(positions) * scale
            tables = attention.position_tables(*(x.float().cpu().unflatten(1, self._heads).numpy() for x in parts))
        self._positions = torch.from_numpy(tables).to(weight.device, kind)

    def __call__(self, states: Any, queries: int) -> Any:
        """The next states of the first `queries` tokens."""
        projected = self._project(states).unflatten(2, (3, *self._heads))
        if projected.is_cuda:
            attended = gpu_attention.attend(projected, queries, self._positions)
        else:
            attended = torch.from_numpy(attention.attend(projected.numpy(), queries, self._positions.numpy()))
        states = self._mix_norm(self._mix(attended).add_(states[:, :queries]))
        return self._norm(self._narrow(self._widen(states)).add_(states))
