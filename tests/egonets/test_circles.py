import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from sklearn.cluster import MeanShift

from stancekit.egonets.meanshift import circles_of


def circles(frequencies):
    return circles_of(np.sort(np.asarray(frequencies, float)), np.array([0, len(frequencies)])).tolist()


def reference(frequencies):
    labels = MeanShift().fit_predict(np.sort(frequencies)[:, None])
    order = list(dict.fromkeys(labels[::-1]))
    return [order.index(label) + 1 for label in labels]


@settings(max_examples=80)
@given(st.integers(0, 10**6), st.integers(1, 90), st.booleans())
def test_circles_equal_scikit_learns(seed, alters, whole_counts):
    frequencies = 1 + np.random.default_rng(seed).pareto(1.0, alters)
    frequencies = np.floor(frequencies) if whole_counts else frequencies
    assert circles(frequencies) == reference(frequencies)


@pytest.mark.parametrize(("frequencies", "expected"), [([0.1] * 9, [1] * 9), ([1, 2, 2, 9], [3, 2, 2, 1]), ([4], [1])])
def test_with_no_bandwidth_each_frequency_is_a_circle(frequencies, expected):
    assert circles(frequencies) == expected
