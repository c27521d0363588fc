"""The entailment model on random posts of one target, against transformers on sorted batches at its best.

The peer has bfloat16 if the CPU does, and tries each batch size and both ways of using the cores. Loading is left out.
"""

import itertools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np

import stancekit as sk
from benchmarks.common import Corpora, Row, peer_precision, timed
from benchmarks.quality import mean_f1, most_shots
from stancekit import runtime
from stancekit.timing import recording
from stancekit_features.nli import Options

POSTS, TRIAL_POSTS = 1280, 96
BATCHES = (8, 16, 48)
MODEL = Options().model


@cache
def peer_model(precision: str) -> tuple:
    import torch

    tokenizer, network = sk.load_model(MODEL, "AutoModelForSequenceClassification")
    return tokenizer, network.to(getattr(torch, precision)).eval()


def theirs(texts: list[str], hypothesis: str, precision: str, size: int, streams: int) -> np.ndarray:
    """`streams` batches run side by side, and share the cores."""
    import torch

    tokenizer, network = peer_model(precision)
    tokens = tokenizer(texts, [hypothesis] * len(texts), truncation=True, max_length=128)["input_ids"]
    order = np.argsort([len(ids) for ids in tokens])

    def read(rows: np.ndarray) -> np.ndarray:
        torch.set_num_threads(runtime.CORES // streams)
        batch = tokenizer.pad({"input_ids": [tokens[row] for row in rows]}, return_tensors="pt")
        with torch.inference_mode():
            output = network(**batch, output_hidden_states=True)
        return torch.cat([-output.logits.diff(), output.hidden_states[-1][:, 0]], 1).float().numpy()

    with ThreadPoolExecutor(streams) as threads:
        return np.concatenate(list(threads.map(read, np.split(order, range(size, len(order), size)))))[order.argsort()]


def best_peer(texts: list[str], hypothesis: str) -> tuple[str, float, np.ndarray]:
    """Its settings, its seconds and its vectors. Settings are tried on posts of like length."""
    middle = sorted(texts, key=len)[max(len(texts) - TRIAL_POSTS, 0) // 2 :][:TRIAL_POSTS]
    precision = peer_precision()
    theirs(middle[:2], hypothesis, precision, 2, 1)
    choices = itertools.product([precision], BATCHES, {1, runtime.CORES})
    best = min(choices, key=lambda choice: timed(theirs, middle, hypothesis, *choice)[0])
    return "transformers, {}, sorted batches of {}, {} at once".format(*best), *timed(theirs, texts, hypothesis, *best)


def measure(corpora: Corpora) -> Iterator[Row]:
    name, corpus = next(iter(corpora.items()))
    rows = np.flatnonzero(corpus.posts["target"].to_numpy() == corpus.targets[0])
    corpus = replace(corpus, posts=corpus.posts.take(np.random.default_rng(0).permutation(rows)[:POSTS]))
    texts, cells = corpus.posts["text"].to_pylist(), most_shots(corpus)
    hypothesis = Options().favor.replace("{target}", corpus.targets[0])

    def f1(matrix: np.ndarray) -> float:
        return mean_f1(cells, lambda tasks, _: sk.fit_head("coupled", sk.Vectors.of_posts(corpus.posts, matrix), tasks))

    with runtime.using(device="cpu"), recording() as spans:
        ours = sk.entail(texts, [hypothesis] * len(texts), MODEL)
    seconds = next(span.end - span.start for span in spans if span.path == ("encode",))
    peer, peer_seconds, vectors = best_peer(texts, hypothesis)
    correlation = np.corrcoef(ours[:, 0], vectors[:, 0])[0, 1]
    quality = f"F1 {f1(ours):.3f}, peer {f1(vectors):.3f}; log odds correlate at {correlation:.4f}"
    yield Row(f"nli, {len(texts):,} posts", name, peer, peer_seconds, seconds, quality)
