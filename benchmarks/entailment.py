"""The entailment model on random posts, against transformers on sorted batches at its best.

The peer has bfloat16 if the device does, and tries each batch size, with one at a time and with several. Loading is
left out. A CPU reads a sample of one target's posts, and a GPU the whole corpus.
"""

import itertools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
lazy import torch

import stancekit as sk
from benchmarks.common import Corpora, Row, peer_precision, timed
from benchmarks.quality import mean_f1, most_shots
from stancekit import runtime
from stancekit.hardware import chosen_precision, device_name
from stancekit.timing import recording
from stancekit_features.nli import Options

POSTS, TRIAL_POSTS = 1280, 96
BATCHES, GPU_BATCHES = (8, 16, 48), (128, 256, 512, 1024)
MODEL = Options().model


@cache
def peer_model(precision: str) -> tuple:
    tokenizer, network = sk.load_model(MODEL, "AutoModelForSequenceClassification")
    return tokenizer, network.to(device_name(), getattr(torch, precision)).eval()


def theirs(pairs: list[tuple[str, str]], precision: str, size: int, streams: int) -> np.ndarray:
    """`streams` batches run side by side, and share the cores."""
    tokenizer, network = peer_model(precision)
    tokens = tokenizer(pairs, truncation=True, max_length=128)["input_ids"]
    order = np.argsort([len(ids) for ids in tokens])

    def read(rows: np.ndarray) -> np.ndarray:
        torch.set_num_threads(runtime.CORES // streams)
        batch = tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt").to(network.device)
        with torch.inference_mode():
            output = network(**batch, output_hidden_states=True)
        return torch.cat([-output.logits.diff(), output.hidden_states[-1][:, 0]], 1).float().cpu().numpy()

    with ThreadPoolExecutor(streams) as threads:
        return np.concatenate(list(threads.map(read, np.split(order, range(size, len(order), size)))))[order.argsort()]


def best_peer(pairs: list[tuple[str, str]]) -> tuple[str, float, np.ndarray]:
    """Its settings, its seconds and its vectors. A CPU tries the settings on a few posts of like length."""
    if device_name() == "cpu":
        trial = sorted(pairs, key=lambda pair: len(pair[0]))[max(len(pairs) - TRIAL_POSTS, 0) // 2 :][:TRIAL_POSTS]
        choices = list(itertools.product([peer_precision()], BATCHES, {1, runtime.CORES}))
    else:
        trial, choices = pairs, list(itertools.product([chosen_precision("auto")], GPU_BATCHES, (1, 2)))
    theirs(trial[:2], *choices[0])
    best = min(choices, key=lambda choice: timed(theirs, trial, *choice)[0])
    return "transformers, {}, sorted batches of {}, {} at once".format(*best), *timed(theirs, pairs, *best)


def measure(corpora: Corpora) -> Iterator[Row]:
    name, corpus = next(iter(corpora.items()))
    if device_name() == "cpu":
        rows = np.flatnonzero(corpus.posts["target"].to_numpy() == corpus.targets[0])
        corpus = replace(corpus, posts=corpus.posts.take(np.random.default_rng(0).permutation(rows)[:POSTS]))
    texts, cells = corpus.posts["text"].to_pylist(), most_shots(corpus)
    hypotheses = [Options().favor.replace("{target}", target) for target in corpus.posts["target"].to_pylist()]

    def f1(matrix: np.ndarray) -> float:
        return mean_f1(cells, lambda tasks, _: sk.fit_head("coupled", sk.Vectors.of_posts(corpus.posts, matrix), tasks))

    if device_name() != "cpu":  # It loads its kernels on first use, as it does in the peer's trials.
        sk.entail(texts, hypotheses, MODEL)
    with recording() as spans:
        ours = sk.entail(texts, hypotheses, MODEL)
    seconds = next(span.end - span.start for span in spans if span.path == ("encode",))
    peer, peer_seconds, vectors = best_peer(list(zip(texts, hypotheses, strict=True)))
    correlation = np.corrcoef(ours[:, 0], vectors[:, 0])[0, 1]
    quality = f"F1 {f1(ours):.3f}, peer {f1(vectors):.3f}; log odds correlate at {correlation:.4f}"
    yield Row(f"nli, {len(texts):,} posts", name, peer, peer_seconds, seconds, quality)
