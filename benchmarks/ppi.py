"""Usage: python -m benchmarks.ppi. Shares from simple random samples, beside ppi_py's as an independent reference."""

import numpy as np
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

from stancekit.shares.estimate import Estimator
from stancekit.shares.weights import Sample

DRAWS = 400
POSTS, LABELS = 100_000, 400  # ppi_py takes the population to be infinite, so the two agree where labels are few.


def differences(seed: int) -> np.ndarray:
    """How far the estimate and the interval's two ends are from ppi_py's, on synthetic posts."""
    rng = np.random.default_rng(seed)
    guess = rng.beta(0.7, 1, POSTS)
    truth, drawn = (rng.random(POSTS) < 0.1 + 0.8 * guess).astype(int), np.arange(POSTS) < LABELS
    sample = Sample(
        drawn * POSTS / LABELS,
        np.eye(2)[truth],
        drawn,
        np.ones(POSTS, bool),
        np.arange(POSTS),
        np.full(POSTS, LABELS / POSTS),
    )
    guesses = np.column_stack([1 - guess, guess])
    ours = Estimator(sample, np.ones(POSTS), guesses, np.zeros_like(guesses), np.ones(2, bool)).tuned().shares()[1]
    data = truth[drawn].astype(float), guess[drawn], guess[~drawn]
    theirs = np.ravel([ppi_mean_pointestimate(*data), *ppi_mean_ci(*data, alpha=0.05)])
    return np.abs([ours.share, ours.low, ours.high] - theirs)


def main() -> None:
    print("Largest differences in the share, low and high:", np.max([differences(seed) for seed in range(DRAWS)], 0))


if __name__ == "__main__":
    main()
