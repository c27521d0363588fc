"""Survey weights: how many posts each label stands for, given all the draws on a target.

Each draw gives an unbiased total by itself: the labels that were known when it was made, plus its own over their
chances (Des Raj 1956). Draws are averaged with the inverse of their anticipated variances, apart for each set of posts
that the same draws could reach. For simple random draws that equals pooling them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stancekit.shares.designs import chances_for, sizes_for
from stancekit.shares.draws import Draw
from stancekit.shares.population import Population

_MOSTLY_FOUND = 0.02  # A draw with more of its frame in doubt gives way to one with less.
_TINY_VARIANCE = 1e-12  # A draw that took every post has none, and takes all the weight.


@dataclass(frozen=True, eq=False)
class Sample:
    """One target's labels as a probability sample. Each array has an entry per post."""

    weights: np.ndarray  # 0 outside the sample.
    outcomes: np.ndarray  # Each class's part of the post's labels: shape (posts, classes). All 0 where it was skipped.
    by_lot: np.ndarray  # False for a label from elsewhere that stands for its own post alone.
    covered: np.ndarray  # Whether some draw could have taken the post.
    clusters: np.ndarray  # Equal for posts that were drawn together, or would have been.
    chances: np.ndarray  # Roughly, for every covered post: a sheet records them only for its own.
    unlocated: float = 0.0  # A bound on the share of the covered posts' votes that had no chance after all.

    @property
    def skipped(self) -> np.ndarray:
        return (self.weights > 0) & ~self.outcomes.any(1)

    @property
    def labelled(self) -> np.ndarray:
        """Which posts have a label drawn by lot."""
        return self.by_lot & self.outcomes.any(1)

    @property
    def as_given(self) -> np.ndarray:
        """Which posts had a label before the draw, and stand for themselves alone."""
        return (self.weights > 0) & ~self.by_lot

    def take(self, rows: np.ndarray) -> Sample:
        return replace(self, **{name: v[rows] for name, v in vars(self).items() if isinstance(v, np.ndarray)})


@dataclass(frozen=True, eq=False)
class _Reach:
    """What one draw says of the posts."""

    draw: Draw
    frame: np.ndarray
    known: np.ndarray  # The weights of the labels that were kept out of the draw.
    unlocated: float


def weigh(population: Population, draws: Sequence[Draw], outcomes: np.ndarray, elsewhere: np.ndarray) -> Sample:
    """`elsewhere` marks the posts with a label of their own that no draw took."""
    reaches = [_reach(population, draw, draws, elsewhere) for draw in draws if len(draw.reached)]
    reaches = [reach for reach in reaches if reach.unlocated <= _MOSTLY_FOUND] or reaches
    size = len(population)
    weights, covered, by_lot, clusters = np.zeros(size), np.zeros(size, bool), np.zeros(size, bool), np.arange(size)
    chances, unlocated = np.zeros(size), 0.0
    cohorts = np.zeros(size, np.int64)
    for reach in reaches:
        cohorts = np.unique(2 * cohorts + reach.frame, return_inverse=True)[1]
    for cohort in range(cohorts.max() + 1):
        within = cohorts == cohort
        precisions = np.array([_precision(population, reach, within & reach.frame) for reach in reaches])
        if not precisions.any():
            continue
        covered |= within
        chances[within] = _chances(population, reaches, within)
        for reach, part in zip(reaches, precisions / precisions.sum(), strict=True):
            alone = reach.known.copy()
            alone[reach.draw.reached] = 1 / reach.draw.chances
            weights += part * alone * within
            unlocated += part * reach.unlocated * population.votes[within].sum()
    for draw in draws:
        by_lot[draw.reached] = True
        if draw.whole_authors:
            together = np.union1d(draw.reached, np.flatnonzero(weights == 0))
            clusters[together] = size + population.authors[together]
    unlocated = min(unlocated / population.votes[covered].sum(), 1) if covered.any() else 0.0
    drawn = weights > 0
    chances[drawn & ~by_lot] = 1
    return Sample(weights, outcomes * drawn[:, None], by_lot & drawn, covered, clusters, chances, unlocated)


def _chances(population: Population, reaches: Sequence[_Reach], cohort: np.ndarray) -> np.ndarray:
    """The chances that one draw of all the cohort's rows, by the mixture of their designs, would give its posts."""
    sizes, count = np.zeros(cohort.sum()), 0
    for reach in reaches:
        own, rows = sizes_for(population, reach.draw.design)[cohort], int(cohort[reach.draw.reached].sum())
        sizes += rows * own / own.sum()
        count += rows
    return chances_for(sizes, min(count, len(sizes)))


def _precision(population: Population, reach: _Reach, within: np.ndarray) -> float:
    """The inverse of a draw's variance on some posts, were every error of size 1 (Isaki and Fuller 1982)."""
    draw = reach.draw
    inside = within[draw.reached]
    if not inside.any():
        return 0.0
    chances, votes = draw.chances[inside], population.votes[draw.reached[inside]]
    expanded = votes / chances
    variance_of_mean = (1 - chances) @ expanded**2 / expanded.sum() ** 2
    unknown_votes = population.votes[within & (reach.known == 0)].sum()
    return float(1 / (variance_of_mean * unknown_votes**2 + _TINY_VARIANCE))


def _reach(population: Population, draw: Draw, draws: Sequence[Draw], elsewhere: np.ndarray) -> _Reach:
    known = np.zeros(len(population))
    if draw.frame is None:
        return _Reach(draw, np.ones(len(population), bool), known, 0.0)
    frame, strangers = draw.frame.locate(population, draw.surviving)
    frame[draw.posts] = True
    held = draw.frame.held
    for earlier in (other for other in draws if _precedes(other, draw)):
        held -= earlier.frame.rows if earlier.frame else len(earlier.posts)
        if len(earlier.reached):
            known[earlier.reached] = len(earlier.posts) / len(earlier.reached)
        else:
            frame[earlier.posts] = False
    strangers += max(held, 0)
    if (others := elsewhere & frame).sum() <= draw.frame.labelled:  # With more, nobody can say which were kept out.
        known[others] = 1
        strangers += draw.frame.labelled - others.sum()
    else:
        strangers += draw.frame.labelled
    votes = np.sort(population.votes[frame])[::-1]
    return _Reach(draw, frame, known, votes[:strangers].sum() / votes.sum() + draw.lost)


def _precedes(earlier: Draw, later: Draw) -> bool:
    """Whether one draw's posts were kept out of another."""
    assert later.frame
    taken = earlier.frame.held + earlier.frame.rows if earlier.frame else len(earlier.posts)
    return taken <= later.frame.held and not np.isin(earlier.posts, later.posts).any()
