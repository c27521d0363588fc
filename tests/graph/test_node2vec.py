import numpy as np
import pytest
from scipy.special import expit

import stancekit as sk
from stancekit.graph import skipgram
from stancekit.simd import aligned_zeros


def test_a_training_step_equals_the_same_step_in_numpy():
    rng = np.random.default_rng(0)
    inputs, outputs = aligned_zeros(9, 64), aligned_zeros(9, 64)
    inputs[:], outputs[:] = rng.normal(size=(2, 9, 64))
    centres, contexts = np.array([3, 1, 3, 7]), np.array([0, 2, 4, 5, 6, 8])
    x, c, scores = inputs.copy(), outputs.copy(), np.zeros(24, np.float32)

    skipgram._score(inputs, outputs, centres * 64, 0, contexts * 64, 6, scores, contexts * 64, 0, 2)
    np.testing.assert_allclose(scores.reshape(6, 4), c[contexts] @ x[centres].T, atol=1e-4)

    steps = rng.normal(size=(6, 4)).astype(np.float32)
    skipgram._update(inputs, outputs, centres * 64, 0, contexts * 64, 6, steps.ravel())
    moved = x.copy()
    np.add.at(moved, centres, steps.T @ c[contexts])
    c[contexts] += steps @ x[centres]
    np.testing.assert_allclose(inputs, moved, atol=1e-4)
    np.testing.assert_allclose(outputs, c, atol=1e-4)


def test_the_sigmoid_is_the_logistic_function():
    for x in np.linspace(-30, 30, 241, dtype=np.float32):
        assert skipgram._sigmoid(x) == pytest.approx(expit(x), abs=1e-4)


def test_scores_converge_to_the_optimum_of_negative_sampling():
    """Levy and Goldberg (2014): input · output = log(P(context | centre) / (negatives * noise(context)))."""
    rng, size = np.random.default_rng(0), 2_000  # So many that no node is thinned out.
    groups = rng.integers(size // 4, size=(60_000, 1)) * 4
    walks = (groups + rng.integers(4, size=(60_000, 12))).astype(np.uint32)
    model = skipgram.SkipGram(np.bincount(walks.ravel()), 64, window=3, negatives=5, seed=0)
    for part in range(4):
        model.train(walks, part / 4, (part + 1) / 4)
    scores = model._inputs @ model._outputs.T
    together = np.equal.outer(np.arange(size) // 4, np.arange(size) // 4)
    assert scores[together].mean() == pytest.approx(np.log(0.25 / (5 / size)), abs=0.35)
    assert scores[~together].mean() < -5


@pytest.mark.parametrize("walker", ["native", "igraph", "csrgraph"])
def test_vectors_tell_two_cliques_apart(walker):
    pairs = [(f"{side}{i}", f"{side}{j}") for side in "ab" for i in range(15) for j in range(i)] + [("a0", "b0")]
    vectors = sk.node2vec(sk.Graph.from_edges(*zip(*pairs, strict=True)), 0, sk.GraphOptions(walker=walker))
    x = vectors.matrix - vectors.matrix.mean(0)
    assert ((x @ x[3] > 0) == (np.arange(30) < 15)).all()


rng = np.random.default_rng(0)
GRAPHS = {
    "star": (["hub"] * 3_000, range(1, 3_001), None),
    "small star": (["hub"] * 5, range(5), None),
    "one edge": (["a"], ["b"], None),
    "hubs": (rng.zipf(1.5, 9_000) % 50, rng.integers(3_000, size=9_000), rng.pareto(0.7, 9_000) + 1),
    "many pairs": (range(0, 4_000, 2), range(1, 4_000, 2), None),
}


@pytest.mark.parametrize("name", GRAPHS)
@pytest.mark.parametrize("options", [{}, {"window": 40, "negatives": 20, "dimensions": 20}])
def test_vectors_stay_finite_and_small(name, options):
    matrix = sk.node2vec(sk.Graph.from_edges(*GRAPHS[name]), 0, sk.GraphOptions(**options)).matrix
    assert np.abs(matrix).max() < 20


def test_twins_are_apart_from_users_and_get_no_vector():
    graph = sk.Graph.from_edges(["a", "a", "b"], ["b", "c", "a"], [1, 2, 4], apart=[False, True, False])
    assert graph.users.to_pylist() == ["a", "b"]
    assert graph.adjacency.toarray().tolist() == [[0, 5, 2], [5, 0, 0], [2, 0, 0]]
    assert sk.node2vec(graph).matrix.shape == (2, 128)
