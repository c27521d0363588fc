"""Frozen RoBERTa on the CPU, on 1,280 random posts of one target. The times leave out loading the model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
lazy import torch
lazy from sentence_transformers import SentenceTransformer

import stancekit as sk
from benchmarks.common import Corpora, Row, peer_precision, timed
from benchmarks.peers.pipeline import MODEL
from benchmarks.quality import mean_f1, most_shots
from stancekit import runtime
from stancekit.hardware import chosen_precision
from stancekit.timing import recording


def ours(texts: list[str], precision: str) -> tuple[float, np.ndarray]:
    with runtime.using(device="cpu"), recording() as spans:
        matrix = sk.encode(texts, MODEL, precision=precision)
    return next(span.end - span.start for span in spans if span.path == ("encode",)), matrix


def measure(corpora: Corpora) -> Iterator[Row]:
    name, corpus = next(iter(corpora.items()))
    rows = np.flatnonzero(corpus.posts["target"].to_numpy() == corpus.targets[0])
    corpus = replace(corpus, posts=corpus.posts.take(np.random.default_rng(0).permutation(rows)[:1280]))
    texts, cells = corpus.posts["text"].to_pylist(), most_shots(corpus)

    def f1(matrix: np.ndarray) -> float:
        return mean_f1(cells, lambda tasks, _: sk.fit_head("coupled", sk.Vectors.of_posts(corpus.posts, matrix), tasks))

    for precision, peers_precision in (("auto", peer_precision()), ("float32", "float32")):
        seconds, matrix = ours(texts, precision)
        peer = SentenceTransformer(MODEL, device="cpu", model_kwargs={"dtype": getattr(torch, peers_precision)})
        peer.max_seq_length = 128
        peer_seconds, theirs = timed(lambda peer=peer: peer.encode(texts, batch_size=16))
        stage, quality = f"RoBERTa, {chosen_precision(precision)}", f"F1 {f1(matrix):.3f}, peer {f1(theirs):.3f}"
        yield Row(stage, name, f"sentence-transformers, {peers_precision}", peer_seconds, seconds, quality)
