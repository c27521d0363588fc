"""The share of authors per stance, corrected for the classifier's errors by prediction-powered inference.

The estimate is the model's mean over all authors, plus the weighted mean of its errors on the authors whom chance
had labelled. It is right on average however poor the model, and its interval narrows as the model improves.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from stancekit.scores.design import Design


@dataclass(frozen=True)
class Share:
    share: float
    low: float
    high: float
    authors: int
    labelled_authors: int


def commonest(counts: np.ndarray) -> np.ndarray:
    """Each author's commonest label as a row of 0s and a 1. A tie is split evenly."""
    top = counts == counts.max(1, keepdims=True)
    return top / top.sum(1, keepdims=True)


def author_shares(design: Design, probabilities: np.ndarray | None, among: np.ndarray | None = None) -> list[Share]:
    """A share for each class, with a 95% interval. With no probabilities it rests on the labels alone.

    A post's probabilities must come from a model that saw no label of its author. `among` keeps some posts only.
    """
    among = np.ones(len(design.labels), bool) if among is None else among
    posts = np.bincount(design.authors[among], minlength=len(design.posts))
    counts, posted = design.counts(design.random & among), posts > 0
    seen = counts.any(1)
    population, sample = int(posted.sum()), int(seen.sum())
    if sample < min(2, population):
        return [Share(np.nan, 0.0, 1.0, population, sample)] * design.classes
    truth, chance, labelled = commonest(counts[seen]), design.inclusion(posts)[seen], counts[seen].sum(1)
    weights = 1 / chance / (1 / chance).sum()
    leverage = (1 - chance) * weights**2
    guesses = np.zeros(counts.shape) if probabilities is None else design.means(probabilities, among)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - weights @ values

    # The model counts as far as it tracks the labels. One factor serves all classes, so the shares sum to 1.
    guess = centred(guesses[seen])
    trust = np.clip(leverage @ (guess * centred(truth)).sum(1) / (leverage @ (guess**2).sum(1) + 1e-12), 0, 1)
    errors = truth - trust * guesses[seen]
    estimate = np.clip(trust * guesses[posted].mean(0) + weights @ errors, 0, None)
    estimate /= estimate.sum()

    # Each error is measured from the mean of the others, as in a jackknife: a heavy author pulls the mean their way.
    variance = leverage @ (centred(errors) / np.maximum(1 - weights, 1e-9)[:, None]) ** 2
    # A sample may show no error of a good model, so the variance allows for half of one, on a heavy author.
    variance += leverage @ leverage / max(leverage.sum(), 1e-300) / 4
    # An author's labelled posts may not show their commonest label.
    variance += (chance * weights**2) @ (design.lapse / labelled * (1 - labelled / posts[seen]))
    bounds = _wilson(estimate, variance, stdtrit(max(1 / (weights @ weights) - 1, 1), 0.975))
    rows = np.column_stack([estimate, *bounds]).tolist()
    return [Share(share, low, high, population, sample) for share, low, high in rows]


def _wilson(share: np.ndarray, variance: np.ndarray, quantile: float) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval, for the simple sample that has this variance. A symmetric one misses small shares."""
    spread = share * (1 - share)
    pull = quantile**2 * variance / np.maximum(spread, np.sqrt(variance) + 1e-300)  # Also finite at a share of 0.
    middle, margin = (share + pull / 2) / (1 + pull), np.sqrt(pull * spread + pull**2 / 4) / (1 + pull)
    return np.clip(middle - margin, 0, share), np.clip(middle + margin, share, 1)
