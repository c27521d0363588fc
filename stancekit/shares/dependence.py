"""The variance that cross-fitting adds, since each fold's labels help to predict the other folds'.

Two labelled posts that share a rare word make each other's error smaller or larger together, which a sum of squared
errors does not show. Their covariance is at most the square of what one label does to the other's prediction. Summed
over the labels, that is how much a prediction varies with the labels that the model was given.
"""

import numpy as np

from stancekit.shares.weights import Sample


def instability(changes: np.ndarray, folds: int, strata: np.ndarray, unlabelled: np.ndarray) -> np.ndarray:
    """For each unlabelled post, a draw of its prediction's noise: shape (posts, classes), and 0 for the others.

    `changes` is what its own fold's labels do to a prediction. The model that counts has the other folds', which do
    more. What a whole stratum gets is no noise: it cancels, or it is what their author's own labels say.
    """
    _, stratum, sizes = np.unique(strata[unlabelled], return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(stratum, column) / sizes for column in changes[unlabelled].T])
    noise = np.zeros_like(changes)
    noise[unlabelled] = np.sqrt(folds - 1) * (changes[unlabelled] - means[stratum])
    return noise


def fold_variance(sample: Sample, terms: np.ndarray) -> float:
    """What it adds to the variance of a total, where `terms` is each post's instability times its part in that.

    A post adds 1 / chance - 1 times its square, and shows that only when it was not drawn: with 1 - chance.
    """
    uncertain = sample.covered & (sample.chances < 1)
    scaled = terms[uncertain] / np.sqrt(sample.chances[uncertain])
    return float((np.bincount(sample.clusters[uncertain], scaled) ** 2).sum())
