import numpy as np
import pytest
from hypothesis import given, strategies as st

from stancekit.ids import hashes
from stancekit.shares import designs
from stancekit.shares.draws import Draw
from stancekit.shares.estimate import Estimator
from stancekit.shares.frames import Frame
from stancekit.shares.planning import more_labels
from stancekit.shares.population import Population, votes_of
from stancekit.shares.weights import Sample, weigh


def population(authors):
    size = len(authors)
    ids = hashes([str(post) for post in range(size)])
    return Population(ids, np.arange(size), np.full(size, np.nan), authors, votes_of(authors, "author"))


def estimator(truth, guess, rows, chances, votes=None):
    size, weights = len(truth), np.zeros(len(truth))
    chances = np.broadcast_to(chances, size)
    weights[rows] = 1 / chances[rows]
    sample = Sample(weights, np.eye(2)[truth], weights > 0, np.ones(size, bool), np.arange(size), chances)
    votes = np.ones(size) if votes is None else votes
    return Estimator(sample, votes, np.column_stack([1 - guess, guess]), np.zeros((size, 2)), np.ones(2, bool)).tuned()


def noisy(size, rng):
    guess = rng.beta(0.7, 1, size)
    return (rng.random(size) < 0.1 + 0.8 * guess).astype(int), guess


def test_a_simple_random_sample_agrees_with_ppi_py():
    from benchmarks.ppi import differences

    assert max(differences(seed).max() for seed in range(3)) < 0.003


@pytest.mark.parametrize(("rate", "error"), [(0.5, 0.2), (0.05, 0.05), (0.5, 0.004)])
def test_coverage_of_common_and_rare_classes_and_under_a_nearly_perfect_model(rate, error):
    rng = np.random.default_rng(0)
    people = population(np.repeat(np.arange(2000), np.minimum(rng.zipf(1.8, 2000), 40)))
    guess = (rng.random(len(people)) < rate).astype(int)
    truth = np.where(rng.random(len(people)) < 2 * error, rng.random(len(people)) < rate, guess).astype(int)
    chances, covers = designs.chances_for(people.votes, 150), []
    for seed in range(400):
        rows = designs.draw(people, chances, None, seed)
        share = estimator(truth, guess * 1.0, rows, chances, people.votes).shares()[1]
        covers.append(share.low <= np.average(truth, weights=people.votes) <= share.high)
    assert np.mean(covers) >= 0.93


def test_coverage_where_a_class_lies_on_the_few_posts_with_many_votes():
    posts_by_author = np.r_[np.repeat([1, 3, 5], [10, 20, 20]), np.full(280, 27)]
    people, rng = population(np.repeat(np.arange(330), posts_by_author)), np.random.default_rng(0)
    truth = (people.authors < 50).astype(int)
    guess, covers = 0.02 + 0.3 * truth * rng.random(len(truth)), []
    for _ in range(400):
        rows = rng.choice(len(truth), 300, replace=False)
        share = estimator(truth, guess, rows, 300 / len(truth), people.votes).shares()[1]
        covers.append(share.low <= 50 / 330 <= share.high)
    assert np.mean(covers) >= 0.9  # The hardest case known: it reaches 0.92, and drawing by vote avoids it.


def test_with_every_post_labelled_the_share_is_exact():
    votes = votes_of(np.array([0, 0, 0, 1, 1, 2]), "author")
    share = estimator(np.array([0, 0, 1, 0, 1, 1]), np.full(6, 0.5), np.arange(6), np.ones(6), votes).shares()[0]
    assert (share.share, share.low, share.high) == pytest.approx([(2 / 3 + 1 / 2) / 3] * 3)


def test_so_many_more_labels_do_give_that_margin():
    truth, guess = noisy(20_000, np.random.default_rng(0))
    needed = more_labels(estimator(truth, guess, np.arange(300), 300 / 20_000))
    for margin in (5, 3, 2):
        size = 300 + needed[margin]
        share = estimator(truth, guess, np.arange(size), size / 20_000).shares()[0]
        assert 100 * (share.high - share.low) / 2 == pytest.approx(margin, rel=0.08)


@given(st.lists(st.floats(0.001, 1000), min_size=1, max_size=30), st.data())
def test_a_draw_has_the_size_asked_for_and_no_post_twice(sizes, data):
    count = data.draw(st.integers(1, len(sizes)))
    chances = designs.chances_for(np.array(sizes), count)
    assert (chances.sum(), chances.max() <= 1) == (pytest.approx(count), True)
    assert len(set(designs.draw(population(np.arange(len(sizes))), chances, None, count))) == count


def test_each_post_is_drawn_as_often_as_its_chance_says():
    people, chances = population(np.arange(8)), designs.chances_for(np.array([1, 1, 2, 2, 3, 4, 5, 50.0]), 3)
    drawn = np.concatenate([designs.draw(people, chances, None, seed) for seed in range(4000)])
    assert np.bincount(drawn) / 4000 == pytest.approx(chances, abs=0.025)


def test_two_simple_random_sheets_count_as_one():
    people = population(np.arange(100))
    first = Draw("post", np.arange(30), np.arange(30), np.full(30, 30 / 100), Frame.of(people, "a", 30, 0, 0))
    second = Draw("post", np.arange(30, 50), np.arange(30, 50), np.full(20, 20 / 70), Frame.of(people, "b", 20, 30, 0))
    weights = weigh(people, [first, second], np.ones((100, 1)), np.zeros(100, bool)).weights
    assert weights.tolist() == pytest.approx([2] * 50 + [0] * 50)
