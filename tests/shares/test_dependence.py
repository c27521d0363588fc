import numpy as np
import pytest

from stancekit.shares.dependence import fold_variance, instability
from stancekit.shares.estimate import Estimator
from stancekit.shares.weights import Sample

POSTS, WORDS, FOLDS, CHANCE = 4000, 200, 5, 0.05


def sample_of(truth, drawn, clusters=None):
    clusters = np.arange(len(truth)) if clusters is None else clusters
    chances, outcomes = np.full(len(truth), CHANCE), np.eye(2)[truth] * drawn[:, None]
    return Sample(drawn / CHANCE, outcomes, drawn, np.ones(len(truth), bool), clusters, chances)


def test_coverage_where_the_model_only_remembers_the_labelled_posts_words():
    rng = np.random.default_rng(0)
    words, folds = rng.integers(WORDS, size=POSTS), rng.integers(FOLDS, size=POSTS)
    truth, covers = words % 2, []

    def learnt(rows):
        favor = np.where(np.isin(words, words[rows]), truth, 0.5)
        return np.column_stack([1 - favor, favor])

    for _ in range(800):
        drawn = rng.random(POSTS) < CHANCE
        out_of_fold = np.choose(folds[:, None], [learnt(drawn & (folds != fold)) for fold in range(FOLDS)])
        noise = instability(learnt(drawn) - out_of_fold, FOLDS, np.zeros(POSTS, int), ~drawn)
        estimators = (
            Estimator(sample_of(truth, drawn), np.ones(POSTS), out_of_fold, each, np.ones(2, bool), 1.0)
            for each in (noise, 0 * noise)
        )
        covers.append([each.bounds(1).low <= truth.mean() <= each.bounds(1).high for each in estimators])
    with_it, without = np.mean(covers, 0)
    assert without < 0.92 and 0.94 <= with_it < 0.99


def test_what_a_whole_stratum_gets_is_no_noise_and_a_posts_own_label_is_none_either():
    changes = np.array([[0.3], [0.3], [0.9], [0.1], [-0.1]])
    noise = instability(changes, 5, np.array([7, 7, 7, -1, -1]), np.array([True, True, False, True, True]))
    assert noise.ravel() == pytest.approx([0, 0, 0, 0.2, -0.2])
    assert not instability(changes, 5, np.arange(5), np.zeros(5, bool)).any()


def test_posts_that_would_be_drawn_together_err_together():
    truth, drawn = np.zeros(6, int), np.zeros(6, bool)
    apart, together = (fold_variance(sample_of(truth, drawn, each), np.ones(6)) for each in (None, np.arange(6) // 3))
    assert (apart, together) == pytest.approx((6 / CHANCE, 18 / CHANCE))
