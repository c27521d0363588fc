"""The paper's head on a whole grid of `ego` cells, against a plain torch loop. Each has one thread."""

from collections.abc import Iterator
from unittest.mock import patch

import torch
from threadpoolctl import threadpool_limits

import stancekit as sk
from benchmarks.common import Corpora, Row, ego_graphs, timed
from benchmarks.node2vec import ROUNDS, ours
from benchmarks.peers.pipeline import torch_head
from benchmarks.quality import GRID, grid, vectors_f1
from stancekit import runtime


def measure(corpora: Corpora) -> Iterator[Row]:
    sk.run(sk.demo(authors=60), features="ego", head="mlp", shots=20, seeds=1)  # Compile time is left out.
    for name, graph in ego_graphs(corpora):
        cells, vectors = grid(corpora[name]), ours(graph, GRID["seeds"], ROUNDS)
        with threadpool_limits(1), runtime.using(jobs=1):
            seconds, f1 = timed(vectors_f1, cells, vectors)
            with patch.object(sk, "fit_mlp", torch_head):
                peer_seconds, peer_f1 = timed(vectors_f1, cells, vectors)
        torch.set_num_threads(runtime.CORES)
        size = sum(map(len, cells.values()))
        yield Row(f"head, {size} cells", name, "torch loop", peer_seconds, seconds, f"F1 {f1:.3f}, peer {peer_f1:.3f}")
