"""node2vec from graph to vectors: 128 dimensions, 10 walks of 80, window 10, 5 negatives, one epoch."""

from collections.abc import Iterator
from functools import partial

import stancekit as sk
from benchmarks.common import Corpora, Row, ego_graphs, run_peer, timed
from benchmarks.quality import SEEDS, grid, vectors_f1
from stancekit.runtime import parallel_map


def ours(graph: sk.Graph, seeds: list[int]) -> dict[int, sk.Vectors]:
    return dict(zip(seeds, parallel_map(partial(sk.node2vec, graph), seeds), strict=True))


def measure(corpora: Corpora) -> Iterator[Row]:
    sk.node2vec(sk.Graph.from_edges(["a"], ["b"]))  # Compile time is left out, on both sides.
    for name, graph in ego_graphs(corpora):
        cells = grid(corpora[name])
        seconds, vectors = timed(ours, graph, SEEDS)
        peer = run_peer("csrgraph_node2vec", graph, seeds=SEEDS)
        theirs = {seed: sk.Vectors.of_users(graph.users, x) for seed, x in zip(SEEDS, peer["vectors"], strict=True)}
        quality = f"F1 {vectors_f1(cells, vectors):.3f}, peer {vectors_f1(cells, theirs):.3f}"
        yield Row("node2vec, five seeds", name, "csrgraph + gensim", peer["seconds"].sum(), seconds, quality)
