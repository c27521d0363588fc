import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from stancekit import Graph, StancekitError
from stancekit.graph.walks import make_walker

KITE = Graph.from_edges(list("aabbcdea"), list("bccddeea"), [1, 4, 2, 0.5, 3, 1, 2, 1])  # Its two loops are dropped.
WALKERS = [("native", 1, 1), ("native", 0.25, 4), ("native", 4, 0.25), ("native", 1e-3, 1), ("native", 1e3, 1e3)]
WALKERS += [("igraph", 1, 1), ("csrgraph", 1, 1), ("csrgraph", 0.25, 4), ("csrgraph", 4, 0.5)]


def exact_probability(weights, walk, p, q):
    """node2vec's definition, straight from its paper."""
    probability = 1.0
    for step in range(1, len(walk)):
        bias = np.ones(len(weights))
        if step > 1:
            bias = np.where(weights[walk[step - 2]] > 0, 1, 1 / q)
            bias[walk[step - 2]] = 1 / p
        odds = weights[walk[step - 1]] * bias
        probability *= odds[walk[step]] / odds.sum()
    return probability


@pytest.mark.parametrize(("walker", "p", "q"), WALKERS)
def test_walks_have_the_exact_transition_probabilities(walker, p, q):
    weights, each = KITE.adjacency.toarray().astype(float), 10_000
    walks = make_walker(KITE, walker, p, q)(np.repeat(np.arange(5), each), 4, 1)
    seen = Counter(map(tuple, walks.tolist()))
    expected = {walk: each * exact_probability(weights, walk, p, q) for walk in itertools.product(range(5), repeat=4)}
    assert all(expected[walk] > 0 for walk in seen)
    common = [walk for walk, count in expected.items() if count >= 5]
    misfit = sum((seen[walk] - expected[walk]) ** 2 / expected[walk] for walk in common)
    assert stats.chi2.sf(misfit, len(common)) > 1e-4


@pytest.mark.parametrize("walker", ["native", "igraph", "csrgraph"])
def test_a_seed_repeats_and_another_differs(walker):
    walk, starts = make_walker(KITE, walker), np.arange(5)
    assert (walk(starts, 50, 3) == walk(starts, 50, 3)).all()
    assert (walk(starts, 50, 3) != walk(starts, 50, 4)).any()


def test_csrgraph_overruns_never_leave_the_graph():
    """Float32 sums over thousands of equal weights fall short of 1, which csrgraph reads past."""
    star = Graph.from_edges(["hub"] * 9_000, [f"leaf{i}" for i in range(9_000)])
    walks = make_walker(star, "csrgraph")(np.zeros(6_000, int), 41, 0)
    assert (walks[:, ::2] == 0).all()
    assert ((walks[:, 1::2] > 0) & (walks[:, 1::2] <= 9_000)).all()


edges = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9), st.floats(1e-6, 1e6)), min_size=1, max_size=30)


@given(edges, st.sampled_from([(1, 1), (0.1, 3), (5, 0.01)]))
def test_no_walk_uses_an_edge_that_does_not_exist(edges, bias):
    graph = Graph.from_edges(*zip(*edges, strict=True))
    walks = make_walker(graph, "native", *bias)(np.arange(len(graph)), 40, 0)
    assert (graph.adjacency.toarray()[walks[:, :-1], walks[:, 1:]] > 0).all()


def test_igraph_refuses_p_and_q():
    with pytest.raises(StancekitError, match="no p and q"):
        make_walker(KITE, "igraph", 2, 1)
