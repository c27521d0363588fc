"""node2vec from graph to vectors: 128 dimensions, 10 walks of 80, window 10, 5 negatives, one epoch.

Every peer runs one seed, and the fastest runs the other four. Peers use all cores on each seed. stancekit uses one
core per seed.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import f1_score

import stancekit as sk
from benchmarks.common import Corpora, Row, ego_graphs, run_peer, synthetic_graph, timed
from benchmarks.quality import SEEDS, grid, vectors_f1
from stancekit.runtime import parallel_map

PEERS = ("csrgraph", "pecanpy", "ensmallen")


def ours(graph: sk.Graph, seeds: list[int], rounds: int = 10) -> dict[int, sk.Vectors]:
    embed = partial(sk.node2vec, graph, options=sk.GraphOptions(walks=rounds))
    return dict(zip(seeds, parallel_map(embed, seeds), strict=True))


def race(graph: sk.Graph, rounds: int) -> tuple[str, dict[str, np.ndarray], str]:
    results = {peer: run_peer("node2vec", graph, peer=peer, seeds=SEEDS[:1], rounds=rounds) for peer in PEERS}
    best = min(PEERS, key=lambda peer: results[peer]["seconds"][0])
    return (
        best,
        results[best],
        ", ".join(f"{peer} {results[peer]['seconds'][0]:.0f} s" for peer in PEERS if peer != best),
    )


def camp_f1(graph: sk.Graph, matrix: np.ndarray) -> float:
    camps = np.array([int(user[1:]) % 2 for user in graph.users.to_pylist()])
    return f1_score(camps[1::2], RidgeClassifier().fit(matrix[::2], camps[::2]).predict(matrix[1::2]), average="macro")


def measure(corpora: Corpora) -> Iterator[Row]:
    sk.node2vec(sk.Graph.from_edges(["a"], ["b"]))  # Compile time is left out, on both sides.
    for name, graph in ego_graphs(corpora):
        peer, first, others = race(graph, 10)
        yield Row(
            "node2vec, one seed", name, peer, first["seconds"][0], timed(ours, graph, SEEDS[:1])[0], f"others: {others}"
        )
        rest, cells = run_peer("node2vec", graph, peer=peer, seeds=SEEDS[1:], rounds=10), grid(corpora[name])
        seconds, vectors = timed(ours, graph, SEEDS)
        matrices = zip(SEEDS, [*first["vectors"], *rest["vectors"]], strict=True)
        theirs = {seed: sk.Vectors.of_users(graph.users, matrix) for seed, matrix in matrices}
        quality = f"F1 {vectors_f1(cells, vectors):.3f}, peer {vectors_f1(cells, theirs):.3f}"
        yield Row("node2vec, five seeds", name, peer, first["seconds"][0] + rest["seconds"].sum(), seconds, quality)

    graph = synthetic_graph(60_000)  # Its vectors take 61 MB, its edges 20.
    (peer, first, others), (seconds, vectors) = race(graph, 2), timed(ours, graph, SEEDS[:1], 2)
    quality = f"F1 {camp_f1(graph, vectors[SEEDS[0]].matrix):.3f}, peer {camp_f1(graph, first['vectors'][0]):.3f}"
    yield Row(
        "node2vec, one seed, 2 walks",
        "synthetic, 60,000 nodes",
        peer,
        first["seconds"][0],
        seconds,
        f"{quality}; others: {others}",
    )
