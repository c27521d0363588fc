"""How often ties join the same side, corrected by the labels.

An author's stance is the part of their posts in each class. The estimand is the chance that a post from each end of a
tie are on the same side, given that both take one. Write each stance as the model's plus an error. The total over
ties then has three terms: the model's own, one with the error at either end, and one with the errors at both. The
second is estimated from the sampled posts, as a share is. The third is not 0, since a model that uses the graph errs
alike on neighbours, and is estimated from the ties with a sampled post at both ends (Frank 1977).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from stancekit.shares.dependence import fold_variance
from stancekit.shares.estimate import LEAST_VARIANCE, Estimator
from stancekit.shares.intervals import wilson

# The errors at a tie's ends have a correlation between -1 and 1. Before any sampled tie, that is two such deviations.
_PRIOR_DEVIATION = 0.5


@dataclass(frozen=True)
class Mixing:
    same_side: float = np.nan
    low: float = 0.0
    high: float = 1.0
    by_chance: float = np.nan  # If the egos' sides were independent of their alters' (Newman 2003).


def exact_mixing(stances: np.ndarray, egos: np.ndarray, alters: np.ndarray) -> Mixing:
    """`stances` has a row for each author, and a column for each side."""
    pairs = stances[egos].T @ stances[alters]
    if pairs.sum() <= 0:
        return Mixing()
    same_side = float(np.trace(pairs) / pairs.sum())
    return Mixing(same_side, same_side, same_side, _by_chance(pairs))


def _by_chance(pairs: np.ndarray) -> float:
    egos, alters = np.maximum(pairs.sum(1), 0), np.maximum(pairs.sum(0), 0)
    return float(egos @ alters / (egos.sum() * alters.sum()))


def by_author(authors: np.ndarray) -> csr_array:
    """The matrix that averages each author's posts."""
    return csr_array((1 / np.bincount(authors)[authors], (authors, np.arange(len(authors)))))


@dataclass(frozen=True, eq=False)
class MixingEstimator:
    """For one target. `authors` numbers each post's author from 0, and `sides` marks the classes that are one."""

    shares: Estimator
    authors: np.ndarray
    sides: np.ndarray

    @cached_property
    def _averaging(self) -> csr_array:
        return by_author(self.authors)

    @cached_property
    def _predictions(self) -> np.ndarray:
        return self.shares.predictions[:, self.sides]

    @cached_property
    def _answered(self) -> np.ndarray:
        return self.shares.sample.outcomes.sum(1) > 0

    @cached_property
    def _residuals(self) -> np.ndarray:
        return (self.shares.sample.outcomes[:, self.sides] - self._predictions) * self._answered[:, None]

    @cached_property
    def _expected_errors(self) -> np.ndarray:
        """The squared error that the model expects of itself on each post."""
        return (self._predictions * (1 - self._predictions)).sum(1) + LEAST_VARIANCE

    @cached_property
    def _dispersion(self) -> float:
        """The squared errors in the sample, over those expected."""
        return float((self._residuals**2).sum() / self._expected_errors[self._answered].sum())

    def mixing(self, egos: np.ndarray, alters: np.ndarray) -> Mixing:
        if not self.shares.is_possible or not len(egos):
            return Mixing()
        sample = self.shares.sample
        model = self._averaging @ self._predictions
        errors = self._averaging @ (sample.weights[:, None] * self._residuals)
        both_ends = errors[egos].T @ errors[alters]
        trust, squared_bias = self._trust_in_pairs(egos, alters, errors)
        pairs = model[egos].T @ (model + errors)[alters] + errors[egos].T @ model[alters] + trust * both_ends
        if (total := pairs.sum()) <= 0:
            return Mixing()
        value = float(np.clip(np.trace(pairs) / total, 0, 1))

        ties = csr_array((np.ones(len(egos)), (egos, alters)), shape=(len(model), len(model)))
        ties = ties + ties.T
        # How the ratio moves with each post's stance, as in a jackknife. That counts the third term's noise too.
        neighbours = ties @ (model + trust * errors)
        slopes = self._averaging.T @ (neighbours @ (np.eye(model.shape[1]) - value)) / total
        variance = self._variance(slopes) + squared_bias / total**2
        # An estimate of 0 or 1 takes the sample size at which a half would have this variance.
        low, high = wilson(value, variance, 4 * variance, self.shares.mean.quantile)
        # Ties at skipped and uncovered posts may go either way.
        unknown = sample.weights * sample.skipped + ~sample.covered + sample.unlocated
        open_ = ties.sum(1) @ (self._averaging @ unknown) / total
        return Mixing(value, float(max(low - open_, 0)), float(min(high + open_, 1)), _by_chance(pairs))

    def _variance(self, slopes: np.ndarray) -> float:
        """The larger of the sample's variance and the model's, since a sample may miss the few authors of many ties."""
        sample, rows = self.shares.sample, self.shares.rows
        weights = sample.weights[rows]
        terms = np.sqrt(np.maximum(weights * (weights - 1), 0)) * (slopes * self._residuals)[rows].sum(1)
        spread = (self._predictions * slopes**2).sum(1) - (self._predictions * slopes).sum(1) ** 2
        spread += LEAST_VARIANCE * (slopes**2).sum(1)
        across_folds = fold_variance(sample, (slopes * self.shares.instability[:, self.sides]).sum(1))
        return max(self.shares.mean.variance(terms), float(self._dispersion * self._odds @ spread)) + across_folds

    @cached_property
    def _odds(self) -> np.ndarray:
        """Against each post's being drawn."""
        sample = self.shares.sample
        return np.divide(1, sample.chances, out=np.ones(len(sample.chances)), where=sample.covered) - 1

    def _trust_in_pairs(self, egos: np.ndarray, alters: np.ndarray, errors: np.ndarray) -> tuple[float, float]:
        """How far the third term counts, and the expected square of the bias that this leaves.

        A sparse sample holds few ties or none, so the term is shrunk towards 0 (Fay and Herriot 1979).
        """
        squared = self._dispersion * self._expected_errors
        size = np.sqrt(self._averaging @ squared)  # Of each author's error, at most.
        prior = (_PRIOR_DEVIATION * size[egos] @ size[alters]) ** 2
        noise = self._averaging**2 @ (squared * self._odds)  # The variance of each author's estimated error.
        drawn = self.shares.sample.weights > 1  # A post that was sure to be labelled adds no noise.
        uncertain = errors * (self._averaging @ drawn > 0)[:, None]
        observed = ((uncertain[egos] * uncertain[alters]).sum(1) ** 2).sum()
        variance = max(float(noise[egos] @ noise[alters]), float(observed))
        trust = prior / (prior + variance) if variance else 1.0
        return trust, (1 - trust) ** 2 * prior
