"""node2vec from graph to vectors: 128 dimensions, 10 walks of 80, window 10, 5 negatives, one epoch.

Every peer runs one seed, and the fastest runs the other four. Peers use all cores on each seed. stancekit uses one
core per seed.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import f1_score

import stancekit as sk
from benchmarks.common import Corpora, Row, ego_graphs, run_peer, synthetic_graph, timed
from benchmarks.quality import SEEDS, grid, vectors_f1
from stancekit.runtime import parallel_map

PEERS = ("csrgraph", "pecanpy", "ensmallen")


def ours(graph: sk.Graph, seeds: list[int], rounds: int) -> dict[int, sk.Vectors]:
    embed = partial(sk.node2vec, graph, options=sk.GraphOptions(walks=rounds))
    return dict(zip(seeds, parallel_map(embed, seeds), strict=True))


def race(name: str, graph: sk.Graph, rounds: int, f1: Callable[[dict[int, sk.Vectors]], float]) -> Iterator[Row]:
    firsts = {peer: run_peer("node2vec", graph, peer=peer, seeds=SEEDS[:1], rounds=rounds) for peer in PEERS}
    peer = min(PEERS, key=lambda peer: firsts[peer]["seconds"][0])
    first, others = firsts[peer], ", ".join(f"{p} {firsts[p]['seconds'][0]:.0f} s" for p in PEERS if p != peer)
    seconds, _ = timed(ours, graph, SEEDS[:1], rounds)
    yield Row("node2vec, one seed", name, peer, first["seconds"][0], seconds, f"others: {others}")

    rest = run_peer("node2vec", graph, peer=peer, seeds=SEEDS[1:], rounds=rounds)
    seconds, vectors = timed(ours, graph, SEEDS, rounds)
    matrices = zip(SEEDS, [*first["vectors"], *rest["vectors"]], strict=True)
    theirs = {seed: sk.Vectors.of_users(graph.users, matrix) for seed, matrix in matrices}
    quality = f"F1 {f1(vectors):.3f}, peer {f1(theirs):.3f}"
    yield Row("node2vec, five seeds", name, peer, first["seconds"][0] + rest["seconds"].sum(), seconds, quality)


def camp_f1(vectors: dict[int, sk.Vectors]) -> float:
    """How well the vectors tell a synthetic graph's two camps apart."""
    scores = []
    for each in vectors.values():
        camps = np.array([int(user[1:]) % 2 for user in each.keys.to_pylist()])
        guessed = RidgeClassifier().fit(each.matrix[::2], camps[::2]).predict(each.matrix[1::2])
        scores.append(f1_score(camps[1::2], guessed, average="macro"))
    return float(np.mean(scores))


def measure(corpora: Corpora) -> Iterator[Row]:
    sk.node2vec(sk.Graph.from_edges(["a"], ["b"]))  # Compile time is left out, on both sides.
    for name, graph in ego_graphs(corpora):
        yield from race(name, graph, 10, partial(vectors_f1, grid(corpora[name])))
    # Its vectors take 61 MB, its edges 20.
    yield from race("synthetic, 60,000 nodes, 2 walks", synthetic_graph(60_000), 2, camp_f1)
