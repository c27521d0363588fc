"""The graph peers. This runs in their environment: python graphs.py FUNCTION FOLDER SETTINGS."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import sparse


def skip_gram(walks: list[list], size: int, seed: int, cores: int) -> np.ndarray:
    """gensim at its best: reading a file, its workers do not wait for one thread that feeds them."""
    from gensim.models import Word2Vec

    Path("walks.txt").write_text("\n".join(" ".join(map(str, walk)) for walk in walks))
    settings = {"vector_size": 128, "window": 10, "negative": 5, "sg": 1, "epochs": 1, "min_count": 0}
    return Word2Vec(corpus_file="walks.txt", workers=cores, seed=seed, **settings).wv[list(map(str, range(size)))]


def each_seed(embed: Callable[[int], np.ndarray], seeds: list[int]) -> dict:
    seconds, vectors = [], []
    for seed in seeds:
        start = time.perf_counter()
        vectors.append(embed(seed))
        seconds.append(time.perf_counter() - start)
    return {"seconds": seconds, "vectors": vectors}


def csrgraph_node2vec(matrix: sparse.csr_matrix, seeds: list[int], cores: int) -> dict:
    import csrgraph
    import gensim  # noqa: F401  Imports are not timed.

    graph = csrgraph.csrgraph(matrix, threads=cores)
    graph.random_walks(5, normalize_self=True)

    def embed(seed: int) -> np.ndarray:
        walks = np.random.default_rng(seed).permutation(graph.random_walks(80, 10, normalize_self=True))
        return skip_gram(walks.tolist(), matrix.shape[0], seed, cores)

    return each_seed(embed, seeds)


if __name__ == "__main__":
    function, folder, settings = sys.argv[1:]
    result = globals()[function](sparse.load_npz(Path(folder, "graph.npz")), **json.loads(settings))
    np.savez(Path(folder, "result.npz"), **result)
