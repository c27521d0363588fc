"""Frozen transformers over many texts.

A batch holds texts of one length in tokens, and runs on one thread. So nothing is spent on padding, and a
text's vector depends neither on `--jobs` nor on which other texts the cache lacked.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from stancekit import runtime
from stancekit.hardware import Precision, chosen_precision, device_name
from stancekit.limits import require_memory
from stancekit.progress import bar, log
from stancekit.store.cache import key_of
from stancekit.store.code import library_stamp
from stancekit.store.rows import Batches, remember_rows
from stancekit.text.models import load_model, model_version, torch_device, torch_turn
from stancekit.timing import stage

_CHARACTERS_PER_TOKEN = 32  # Far above any real text's, so cutting a huge text first loses no token.
_GPU_BATCH = 16_384  # Tokens: enough to fill its cores.
_BYTES_PER_TEXT = 20_000  # Its tokens, and its vector with a copy.
# All that a vector depends on.
_CODE = ("encoder", "models", "readers", "bert", "attention", "packing", "int8", "../matmul", "../simd")
# The texts that calibrate int8. They are fixed, so that a text's vector is the same in every corpus.
_CALIBRATION = (
    ("The council voted on Tuesday, and honestly I can't believe it! #vote @mayor t.co/x1", "This is for the plan."),
    ("We should ban cars from the old town: they're loud, dirty and dangerous to us all.", "I am against cars."),
    ("lol what a joke... NOBODY wants 25% higher taxes, do they? Stop lying to people 😂", "This text is in favor."),
    ("Thank you for standing up for our families. ¡Muchas gracias por todo! Keep going!", "The author agrees."),
)


def encode(texts: Sequence[str], model: str, *, max_tokens: int = 128, precision: Precision = "auto") -> np.ndarray:
    """The mean of each text's token vectors in the model's last layer: shape (texts, width)."""
    return _rows("AutoModel", "mean_pooling", [[text] for text in texts], model, max_tokens, precision)


def entail(
    premises: Sequence[str],
    hypotheses: Sequence[str],
    model: str,
    *,
    max_tokens: int = 128,
    precision: Precision = "auto",
) -> np.ndarray:
    """For each pair, the log odds that the premise entails the hypothesis, then the model's last state."""
    pairs = [list(pair) for pair in zip(premises, hypotheses, strict=True)]
    return _rows("AutoModelForSequenceClassification", "entailment", pairs, model, max_tokens, precision)


def _rows(
    kind: str, reader: str, inputs: list[list[str]], model: str, max_tokens: int, precision: Precision
) -> np.ndarray:
    libraries = [library_stamp(name) for name in ("torch", "transformers", "tokenizers")]
    code = [(Path(__file__).parent / f"{name}.py").read_text("utf-8") for name in _CODE]
    precision = chosen_precision(precision)
    key = key_of(lambda: [kind, model_version(model), max_tokens, precision, device_name(), code, libraries])
    cut = [json.dumps([text[: max_tokens * _CHARACTERS_PER_TOKEN] for text in parts]) for parts in inputs]
    return remember_rows(key, cut, partial(_compute, kind, reader, model, max_tokens, precision))


@lru_cache(maxsize=1)
def _loaded(kind: str, reader: str, model: str, max_tokens: int, precision: str, *stamps: str) -> tuple[Any, Any, int]:
    """The tokenizer, the function that reads a batch, and the most tokens. The last model stays, for the next round."""
    import torch

    from stancekit.text import readers

    tokenizer, network = load_model(model, kind)
    in_int8, limit = precision == "int8", min(max_tokens, tokenizer.model_max_length)
    network = network.to(torch_device(), torch.float32 if in_int8 else getattr(torch, precision)).eval()
    with torch.inference_mode():
        read = getattr(readers, reader)(network, limit, in_int8)
        if in_int8:
            read(_calibration_batch(tokenizer, limit))
    return tokenizer, read, limit


def _calibration_batch(tokenizer: Any, limit: int) -> dict[str, Any]:
    """Pairs of texts, cut to one length."""
    columns = [list(column) for column in zip(*_CALIBRATION, strict=True)]
    length = min(limit, *map(len, tokenizer(*columns)["input_ids"]))
    return dict(
        tokenizer(*columns, truncation=True, max_length=length, return_attention_mask=False, return_tensors="pt")
    )


def _compute(kind: str, reader: str, model: str, max_tokens: int, precision: str, inputs: list[str]) -> Batches:
    require_memory(_BYTES_PER_TEXT * len(inputs), f"Reading {len(inputs):,} texts with {model}", "Lower --read.")
    with _one_torch_thread():
        import torch

        from stancekit.text.packing import CPU_BATCH

        with stage("load model"):
            device = torch_device()
            stamps = model_version(model), str(device)
            tokenizer, read, limit = _loaded(kind, reader, model, max_tokens, precision, *stamps)
        log.info("Reading %s new texts with %s.", f"{len(inputs):,}", model)

        with stage("encode", items=len(inputs), unit="texts"):
            columns = [list(column) for column in zip(*map(json.loads, inputs), strict=True)]
            tokens = tokenizer(*columns, truncation=True, max_length=limit, return_attention_mask=False)
            lengths = [len(ids) for ids in tokens["input_ids"]]

            def forward(rows: list[int]) -> tuple[list[int], np.ndarray]:
                torch.set_num_threads(1)
                batch = {name: torch.tensor([ids[row] for row in rows], device=device) for name, ids in tokens.items()}
                with torch.inference_mode():
                    return rows, read(batch).cpu().numpy()

            batches = _batches(lengths, CPU_BATCH if device.type == "cpu" else _GPU_BATCH)
            with bar("Reading", sum(lengths)) as advance:  # In tokens, since the longest texts come first.
                for rows, vectors in runtime.parallel_map(forward, batches):
                    advance(len(rows) * lengths[rows[0]])
                    yield rows, vectors


def _batches(lengths: list[int], size: int) -> Iterator[list[int]]:
    """Rows of one length, about `size` tokens at a time, the longest first."""
    by_length = defaultdict(list)
    for row, length in enumerate(lengths):
        by_length[length].append(row)
    for length, rows in sorted(by_length.items(), reverse=True):
        count = -(-len(rows) * length // size)
        yield from (rows[start::count] for start in range(min(count, len(rows))))


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    import torch

    with torch_turn:
        before = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(before)
