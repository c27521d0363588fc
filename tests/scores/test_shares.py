import numpy as np
import pytest

from stancekit.scores.design import Design
from stancekit.scores.expectation import expected_accuracy, with_known_labels
from stancekit.scores.shares import author_shares

# Busy authors lean one way, so the share of posts is far from the share of authors. The model leans too.
rng = np.random.default_rng(0)
POSTS = np.minimum(rng.zipf(1.8, 900), 40)
SIDE = (rng.random(900) < np.where(POSTS > 3, 0.8, 0.35)).astype(int)
AUTHORS = np.repeat(np.arange(900), POSTS)
TRUTH = SIDE[AUTHORS]
GUESS = np.clip(0.3 + 0.55 * SIDE + rng.normal(0, 0.17, 900), 0.01, 0.99)[AUTHORS]
PROBABILITIES = np.column_stack([1 - GUESS, GUESS])


def design(seed, way):
    rng = np.random.default_rng(seed)
    rows = rng.choice(len(AUTHORS), 300, replace=False)
    drawn = np.full(len(AUTHORS), "post", object)
    if way == "user":
        rows, drawn[:] = np.searchsorted(AUTHORS, rng.choice(900, 300, replace=False)), "user"
    elif way == "informative":
        picked = np.setdiff1d(np.flatnonzero(PROBABILITIES.argmax(1) != TRUTH), rows)[:150]
        rows, drawn[picked] = np.r_[rows[:150], picked], "informative"
    return Design(AUTHORS, np.where(np.isin(np.arange(len(AUTHORS)), rows), TRUTH, -1), drawn, 2)


@pytest.mark.parametrize("way", ["post", "user", "informative"])
def test_intervals_cover_the_share_of_authors_and_beat_the_labels_alone(way):
    designs = [design(seed, way) for seed in range(150)]
    powered, alone = ([author_shares(d, p)[1] for d in designs] for p in (PROBABILITIES, None))
    assert np.mean([s.low <= SIDE.mean() <= s.high for s in powered]) >= 0.9
    assert np.mean([s.share for s in powered]) == pytest.approx(SIDE.mean(), abs=0.015)
    assert np.mean([s.high - s.low for s in powered]) < 0.75 * np.mean([s.high - s.low for s in alone])


@pytest.mark.parametrize("way", ["post", "user", "informative"])
def test_the_promised_accuracy_is_delivered(way):
    gaps = []
    for d in (design(seed, way) for seed in range(30)):
        delivered = (with_known_labels(d, PROBABILITIES).argmax(1) == TRUTH)[d.labels < 0].mean()
        gaps.append(expected_accuracy(d, PROBABILITIES).accuracy - delivered)
    assert abs(np.mean(gaps)) < 0.03


def test_with_every_post_labelled_the_share_is_exact_and_counts_commonest_labels():
    whole = Design(np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 0, 1, 1]), np.full(6, "post"), 2)
    share = author_shares(whole, np.full((6, 2), 0.5))[0]
    assert (share.share, share.low, share.high, share.authors) == pytest.approx((0.5, 0.5, 0.5, 3))


def test_the_interval_covers_a_rare_stance():
    rare = (np.arange(900) % 25 == 0).astype(int)
    shares = []
    for seed in range(300):
        drawn = np.isin(np.arange(len(AUTHORS)), np.random.default_rng(seed).choice(len(AUTHORS), 150, replace=False))
        shares += author_shares(
            Design(AUTHORS, np.where(drawn, rare[AUTHORS], -1), np.full(len(drawn), "post"), 2), None
        )[1:]
    assert np.mean([s.low <= rare.mean() <= s.high for s in shares]) >= 0.93
    assert all(0 <= s.low <= s.share <= s.high < 0.3 for s in shares)
