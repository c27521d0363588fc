"""Frozen transformers over many texts.

A batch holds texts of one length in tokens, and runs on one thread. So nothing is spent on padding, and a
text's vector depends neither on `--jobs` nor on which other texts the cache lacked. A GPU orders its sums by the
batch's shape, so there every batch is filled up with repeats.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Semaphore

import numpy as np
from scipy import sparse
lazy import torch

from stancekit import runtime
from stancekit.hardware import Precision, chosen_precision, device_name
from stancekit.limits import require_memory
from stancekit.progress import bar, log
from stancekit.store.cache import key_of
from stancekit.store.code import library_stamp
from stancekit.store.rows import Batches, remember_rows
from stancekit.text.loading import Use, loaded
from stancekit.text.models import model_version, torch_device, torch_turn
from stancekit.timing import stage
lazy from stancekit.text.packing import CPU_BATCH

_CHARACTERS_PER_TOKEN = 32  # Far above any real text's, so cutting a huge text first loses no token.
_GPU_BATCH = 8192  # Tokens: enough to fill its cores.
_GPU_THREADS = 2  # One prepares a batch while the other waits. More only contend for the interpreter.
_BYTES_PER_TEXT = 20_000  # Its tokens, and its vector with a copy.
_KERNELS = ("attention", "gpu_attention", "../matmul", "../simd")
# All that a vector depends on.
_CODE = ("encoder", "loading", "models", "readers", "bert", "packing", "int8", *_KERNELS)
_ENTAILMENT = "AutoModelForSequenceClassification", "entailment"


def encode(texts: Sequence[str], model: str, *, max_tokens: int = 128, precision: Precision = "auto") -> np.ndarray:
    """The mean of each text's token vectors in the model's last layer: shape (texts, width)."""
    return _rows(Use("AutoModel", "mean_pooling", model, max_tokens, precision), [[text] for text in texts])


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
    return _rows(Use(*_ENTAILMENT, model, max_tokens, precision), pairs)


def word_vectors(
    words: Sequence[str], model: str, *, max_tokens: int = 128, precision: Precision = "auto"
) -> np.ndarray:
    """For each word, the mean of an entailment model's input vectors for its tokens, each of length 1.

    No layer is run. With the settings of the last `entail`, the model is not loaded again.
    """
    with _one_torch_thread():
        ready = loaded(Use(*_ENTAILMENT, model, max_tokens, precision))
        tokens = ready.tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
        used, columns = np.unique(np.fromiter(chain.from_iterable(tokens), int), return_inverse=True)
        table = ready.token_vectors[used].float().cpu().numpy()
    lengths = np.array([len(ids) for ids in tokens])
    weights = 1 / (np.repeat(lengths, lengths) * np.linalg.norm(table, axis=1)[columns] + 1e-12)
    return sparse.csr_array((weights, columns, np.r_[0, lengths.cumsum()]), (len(words), len(used)), np.float32) @ table


def _rows(use: Use, inputs: list[list[str]]) -> np.ndarray:
    libraries = [library_stamp(name) for name in ("torch", "transformers", "tokenizers")]
    code = [(Path(__file__).parent / f"{name}.py").read_text("utf-8") for name in _CODE]
    settings = [use.kind, use.max_tokens, chosen_precision(use.precision), device_name()]
    key = key_of(lambda: [model_version(use.model), settings, code, libraries])
    cut = [json.dumps([text[: use.max_tokens * _CHARACTERS_PER_TOKEN] for text in parts]) for parts in inputs]
    return remember_rows(key, cut, partial(_compute, use))


def _compute(use: Use, inputs: list[str]) -> Batches:
    require_memory(_BYTES_PER_TEXT * len(inputs), f"Reading {len(inputs):,} texts with {use.model}", "Lower --read.")
    with _one_torch_thread():
        with stage("load model"):
            device, ready = torch_device(), loaded(use)
        log.info("Reading %s new texts with %s.", f"{len(inputs):,}", use.model)

        with stage("encode", items=len(inputs), unit="texts"):
            columns = [list(column) for column in zip(*map(json.loads, inputs), strict=True)]
            tokens = ready.tokenizer(*columns, truncation=True, max_length=ready.limit, return_attention_mask=False)
            lengths, on_cpu = [len(ids) for ids in tokens["input_ids"]], device.type == "cpu"
            size, turns = (CPU_BATCH, nullcontext()) if on_cpu else (_GPU_BATCH, Semaphore(_GPU_THREADS))

            def forward(rows: list[int]) -> tuple[list[int], np.ndarray]:
                torch.set_num_threads(1)
                count = len(rows) if on_cpu else -(-size // lengths[rows[0]])
                filled = np.arange(count) % len(rows)
                batch = {name: np.array([ids[row] for row in rows])[filled] for name, ids in tokens.items()}
                with turns, torch.inference_mode():
                    vectors = ready.read({name: torch.from_numpy(ids).to(device) for name, ids in batch.items()})
                    return rows, vectors.cpu().numpy()[: len(rows)].copy()

            batches = _batches(lengths, size)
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
    with torch_turn:
        before = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(before)
