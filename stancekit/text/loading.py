"""A frozen model, made ready to read. The last one stays, for the next round."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

lazy import torch

from stancekit.hardware import Precision, chosen_precision
from stancekit.text.models import load_model, model_version, torch_device
lazy from stancekit.text import readers

# The texts that calibrate int8. They are fixed, so that a text's vector is the same in every corpus.
_CALIBRATION = (
    ("The council voted on Tuesday, and honestly I can't believe it! #vote @mayor t.co/x1", "This is for the plan."),
    ("We should ban cars from the old town: they're loud, dirty and dangerous to us all.", "I am against cars."),
    ("lol what a joke... NOBODY wants 25% higher taxes, do they? Stop lying to people 😂", "This text is in favor."),
    ("Thank you for standing up for our families. ¡Muchas gracias por todo! Keep going!", "The author agrees."),
)


@dataclass(frozen=True)
class Use:
    kind: str  # A class of transformers.
    reader: str  # A function of `readers`.
    model: str
    max_tokens: int
    precision: Precision


@dataclass(frozen=True, eq=False)
class Loaded:
    tokenizer: Any
    limit: int  # Tokens.
    read: Callable[[dict[str, Any]], Any]
    token_vectors: Any


def loaded(use: Use) -> Loaded:
    return _loaded(use, chosen_precision(use.precision), torch_device(), model_version(use.model))


@lru_cache(maxsize=1)
def _loaded(use: Use, precision: Precision, device: Any, version: str) -> Loaded:
    tokenizer, network = load_model(use.model, use.kind)
    in_int8, limit = precision == "int8", min(use.max_tokens, tokenizer.model_max_length)
    network = network.to(device, torch.float32 if in_int8 else getattr(torch, precision)).eval()
    with torch.inference_mode():
        read = getattr(readers, use.reader)(network, limit, in_int8)
        if in_int8:
            read(_calibration_batch(tokenizer, limit))
    return Loaded(tokenizer, limit, read, network.get_input_embeddings().weight.detach())


def _calibration_batch(tokenizer: Any, limit: int) -> dict[str, Any]:
    """Pairs of texts, cut to one length."""
    columns = [list(column) for column in zip(*_CALIBRATION, strict=True)]
    length = min(limit, *map(len, tokenizer(*columns)["input_ids"]))
    return dict(
        tokenizer(*columns, truncation=True, max_length=length, return_attention_mask=False, return_tensors="pt")
    )
