"""How a batch of tokenised texts goes through a sequence classifier: in parts that fit a laptop's memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from stancekit.simd import padded

Tokens = dict[str, list[int]]  # Of one text, as the tokenizer gives them.
Part = tuple[np.ndarray, dict[str, Any]]  # Some texts' places in the batch, and the tensors that hold them.
_CPU_PART, _GPU_PART = 1024, 8192  # Tokens.
TEXTS = 32  # A part's logits have spare rows up to a multiple of this, so that parts take few shapes.
_WIDTH = 128  # Of a line. Wider ones fill better, and spend more on attention.


def classifier_of(network: Any, tokenizer: Any) -> Lined | Padded:
    size, config = _CPU_PART if network.device.type == "cpu" else _GPU_PART, network.config
    if config.model_type in ("roberta", "xlm-roberta") and not config.is_decoder:
        return Lined(network, size)
    return Padded(network, size, tokenizer)


@dataclass(frozen=True)
class Padded:
    """Any network, on texts of like length."""

    network: Any
    part_size: int
    tokenizer: Any

    def parts(self, texts: list[Tokens]) -> Iterator[Part]:
        lengths = _lengths(texts)
        count = min(-(-len(texts) * lengths.max() // self.part_size), len(texts))
        for rows in np.array_split(np.argsort(lengths, kind="stable"), count):
            yield rows, dict(self.tokenizer.pad([texts[row] for row in rows], return_tensors="pt"))

    def __call__(self, **part: Any) -> Any:
        return self.network(**part).logits


@dataclass(frozen=True)
class Lined:
    """RoBERTa, on texts laid end to end in lines, where each attends to itself alone. So little is padding.

    Its logits are transformers' to rounding.
    """

    network: Any
    part_size: int

    def parts(self, texts: list[Tokens]) -> Iterator[Part]:
        lengths = _lengths(texts)
        width = padded(lengths.max(), _WIDTH)
        starts = _first_fit(lengths, width)
        size = padded(self.part_size, width)
        for number in np.unique(starts // size):
            rows = np.flatnonzero(starts // size == number)
            yield rows, self._lines([texts[row] for row in rows], starts[rows] % size, width)

    def _lines(self, texts: list[Tokens], starts: np.ndarray, width: int) -> dict[str, Any]:
        lengths = _lengths(texts)
        owners = np.repeat(np.arange(len(texts)), lengths)
        positions = np.arange(lengths.sum()) - (lengths.cumsum() - lengths)[owners]
        lines = np.zeros((3, padded(starts.max() + 1, width)), int)
        lines[:, starts[owners] + positions] = (
            np.concatenate([text["input_ids"] for text in texts]),
            positions + self.network.config.pad_token_id + 1,
            owners + 1,
        )
        firsts = np.pad(starts, (0, -len(starts) % TEXTS))
        return {"lines": torch.from_numpy(lines).view(3, -1, width), "firsts": torch.from_numpy(firsts)}

    def __call__(self, lines: Any, firsts: Any) -> Any:
        (ids, positions, owners), base = lines, self.network.base_model
        states = base.embeddings(input_ids=ids, position_ids=positions, token_type_ids=torch.zeros_like(ids))
        apart = torch.where(owners[:, None, :, None] == owners[:, None, None], 0, -torch.inf).to(states.dtype)
        *layers, last = base.encoder.layer
        for layer in layers:
            states = _layer(layer, states, apart)
        # Only each text's first token goes on to the head.
        attended, states = (x.flatten(0, 1).index_select(0, firsts) for x in (_attend(last, states, apart), states))
        return self.network.classifier(_finish(last, attended, states)[:, None])


def _layer(layer: Any, states: Any, apart: Any) -> Any:
    return _finish(layer, _attend(layer, states, apart), states)


def _attend(layer: Any, states: Any, apart: Any) -> Any:
    attention = layer.attention.self
    maps = attention.query, attention.key, attention.value
    projected = functional.linear(states, torch.cat([m.weight for m in maps]), torch.cat([m.bias for m in maps]))
    query, key, value = (
        x.transpose(1, 2) for x in projected.unflatten(2, (3, attention.num_attention_heads, -1)).unbind(2)
    )
    dropout = attention.dropout.p * attention.training
    return functional.scaled_dot_product_attention(query, key, value, apart, dropout).transpose(1, 2).flatten(2)


def _finish(layer: Any, attended: Any, states: Any) -> Any:
    states = layer.attention.output(attended, states)
    return layer.output(layer.intermediate(states), states)


def _lengths(texts: list[Tokens]) -> np.ndarray:
    return np.array([len(text["input_ids"]) for text in texts])


def _first_fit(lengths: np.ndarray, width: int) -> np.ndarray:
    """Where each text starts, counted through all lines. The longest goes first, into the first line with room."""
    room, starts = np.full(len(lengths), width), np.empty_like(lengths)
    for text in np.argsort(-lengths, kind="stable"):
        line = np.argmax(room >= lengths[text])
        starts[text] = (line + 1) * width - room[line]
        room[line] -= lengths[text]
    return starts
