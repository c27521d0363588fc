"""Each class's share of the votes, by prediction-powered inference.

The estimand is the votes on a class's posts over the votes on all relevant posts. Each total is estimated by the
model's total over all posts, plus its weighted errors on the sample. This is the regression estimator of survey
sampling (Särndal, Swensson and Wretman 1992, ch. 6), and PPI++ (Angelopoulos, Duchi and Zrnic 2023). It is right on
average however poor the model is, and its interval narrows as the model improves.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stancekit.shares.dependence import fold_variance
from stancekit.shares.intervals import WeightedMean, wilson
from stancekit.shares.weights import Sample

MIN_LABELS = 2  # Fewer have no variance.
# A good model may make no error in a small sample. So, as for any difference of paired proportions, half an error in
# each direction is added to the variance (Agresti and Min 2005).
_PSEUDO_ERRORS = 1.0
LEAST_VARIANCE = 1e-3  # No post is beyond doubt, whatever the model says.


@dataclass(frozen=True)
class Share:
    share: float = np.nan
    low: float = 0.0
    high: float = 1.0


@dataclass(frozen=True)
class Bounds:
    """The least and most that a share may be, whatever the skipped and uncovered posts are, and the interval around."""

    low: float
    least: float
    most: float
    high: float


@dataclass(frozen=True, eq=False)
class Ratio:
    """An estimate for the covered posts, with each sampled post's term in its error."""

    value: float
    denominator: float  # As a share of the covered votes.
    errors: np.ndarray
    variance: float


@dataclass(frozen=True, eq=False)
class Estimator:
    """For the posts of one group. A post's `predictions` must come from a model that saw no label of its author."""

    sample: Sample
    votes: np.ndarray
    predictions: np.ndarray
    instability: np.ndarray  # Of the predictions. It is 0 for a model that learnt nothing from the sample.
    relevant: np.ndarray  # For each class, whether it is among the relevant ones.
    power: float = 0.0  # PPI++'s lambda: how far the model counts. At 0, the labels stand alone.

    @cached_property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.sample.weights)

    @cached_property
    def mean(self) -> WeightedMean:
        return WeightedMean(self.sample.weights[self.rows], self.votes[self.rows], self.sample.clusters[self.rows])

    @property
    def is_possible(self) -> bool:
        return bool(self.sample.labelled.sum() >= min(MIN_LABELS, len(self.votes)))

    def tuned(self) -> Estimator:
        """With the power that minimises the variance. One serves all classes, so that their shares sum to 1."""
        if not self.is_possible:
            return self
        answered = ~self.sample.skipped[self.rows]
        outcomes, predictions = (
            np.concatenate([self.mean.errors(column)[answered] for column in values.T])
            for values in (self._outcomes, self.predictions[self.rows])
        )
        slope = outcomes @ predictions / (predictions @ predictions) if predictions.any() else 0
        candidates = [replace(self, power=0.0), replace(self, power=float(np.clip(slope, 0, 1)))]
        # A model that saves less than its unseen errors cost is left out.
        return min(candidates, key=lambda each: sum(each.ratio(k).variance for k in range(len(self.relevant))))

    def shares(self) -> list[Share]:
        """A share for each class. That of a class that is not relevant is of all votes."""
        if not self.is_possible:
            return [Share()] * len(self.relevant)
        means = np.maximum(self._corrected(self._outcomes, np.eye(len(self.relevant))), 0)
        outside = ~self.sample.covered
        totals = means / means.sum() * self.votes[~outside].sum() + self.votes[outside] @ self.predictions[outside]
        shares = []
        for stance, total in enumerate(totals):
            if (whole := totals @ self._parts(stance)[:, 1]) > 0:
                share, bounds = float(total / whole), self.bounds(stance)
                shares.append(Share(share, min(bounds.low, share), max(bounds.high, share)))
            else:
                shares.append(Share())
        return shares

    def bounds(self, stance: int) -> Bounds:
        """The 95% interval, under any labels that the skipped and the uncovered posts might have (Manski 1989)."""
        least, most = self.ratio(stance, skipped_as=0), self.ratio(stance, skipped_as=1)
        low, high = self._wilson(least)[0], self._wilson(most)[1]
        below, above = self._known_part(least), self._known_part(most)
        return Bounds(low * below, least.value * below, 1 - (1 - most.value) * above, 1 - (1 - high) * above)

    def ratio(self, stance: int, skipped_as: int | None = None) -> Ratio:
        """A class's share, linearised. A skipped post is in the class, in another, or else as the model has it."""
        parts = self._parts(stance)
        outcomes = self._outcomes @ parts
        if skipped_as is not None:
            outcomes[self.sample.skipped[self.rows]] = skipped_as, 1
        numerator, denominator = self._corrected(outcomes, parts)
        denominator = max(denominator, np.finfo(float).eps)
        value = float(np.clip(numerator / denominator, 0, 1))
        residuals = (outcomes - self.power * self.predictions[self.rows] @ parts) @ [1, -value]
        errors = self.mean.errors(residuals) / denominator
        unseen = _PSEUDO_ERRORS * self.mean.one_error * (self.power / denominator) ** 2
        anticipated = self._anticipated_variance(parts @ [1, -value]) / denominator**2
        across_folds = self._fold_variance(parts @ [1, -value]) / denominator**2
        variance = max(self.mean.variance(errors) + unseen, anticipated) + across_folds
        return Ratio(value, float(denominator), errors, variance)

    def _parts(self, stance: int) -> np.ndarray:
        """What each class adds to a share's numerator and to its denominator: shape (classes, 2)."""
        numerator = np.arange(len(self.relevant)) == stance
        return np.column_stack([numerator, self.relevant | ~self.relevant[stance]]).astype(float)

    @cached_property
    def _outcomes(self) -> np.ndarray:
        skipped = self.sample.skipped[self.rows, None]
        return np.where(skipped, self.predictions[self.rows], self.sample.outcomes[self.rows])

    @cached_property
    def _imbalance(self) -> np.ndarray:
        """The model's mean over all covered posts, less its mean over the sample."""
        covered = self.sample.covered
        return np.average(self.predictions[covered], 0, self.votes[covered]) - self.mean(self.predictions[self.rows])

    def _anticipated_variance(self, contrast: np.ndarray) -> float:
        """The variance of a mean of `contrast` under the model, summed over all posts (Isaki and Fuller 1982).

        A sample that misses the few posts with many votes understates its own variance, and this does not. A post's
        variance is the multinomial one, times the dispersion that the sample shows (Wedderburn 1974).
        """
        means = self.predictions @ contrast
        variances = self.predictions @ contrast**2 - means**2 + LEAST_VARIANCE
        answered = self.rows[~self.sample.skipped[self.rows]]
        residuals = self.sample.outcomes[answered] @ contrast - self.power * means[answered]
        squared_errors = (residuals - residuals.mean()) ** 2
        dispersion = squared_errors.sum() / variances[answered].sum()
        covered = self.sample.covered
        odds = 1 / self.sample.chances[covered] - 1
        return float(
            dispersion * (odds * self.votes[covered] ** 2) @ variances[covered] / self.votes[covered].sum() ** 2
        )

    def _fold_variance(self, contrast: np.ndarray) -> float:
        parts = self.votes / self.votes[self.sample.covered].sum()
        return fold_variance(self.sample, self.power * parts * (self.instability @ contrast))

    def _corrected(self, outcomes: np.ndarray, parts: np.ndarray) -> np.ndarray:
        return self.mean(outcomes) + self.power * self._imbalance @ parts

    def _wilson(self, ratio: Ratio) -> tuple[float, float]:
        return wilson(ratio.value, ratio.variance, self.mean.unit_variance / ratio.denominator, self.mean.quantile)

    def _known_part(self, ratio: Ratio) -> float:
        """The least share of the denominator that is on posts with a chance."""
        known = self.votes[self.sample.covered].sum() * (1 - self.sample.unlocated)
        return float(known * ratio.denominator / (known * ratio.denominator + self.votes.sum() - known))
