"""What the labels on an author's other posts, its siblings, say of a post. They count as far as they help."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from stancekit.learning.calibration import fit_weights

_PRIOR_MEANS = np.array([1.0, 0.0])  # With no evidence, the model stands as it is and siblings count for nothing.
_PRIOR_PRECISIONS = np.array(
    [4.0, 0.05]
)  # That of the siblings is weak: for a steady author they are worth logits of 8.
_SMOOTHING = 1e-3  # Bounds the logarithm of a model that is certain.


@dataclass(frozen=True, eq=False)
class Siblings:
    """One target's posts. `probabilities` come from a model that saw no label of the post's author."""

    probabilities: np.ndarray
    labels: np.ndarray  # -1 where there is none.
    counts: np.ndarray  # Of each class among the labels on the author's other posts.
    authors: np.ndarray

    @classmethod
    def of(cls, probabilities: np.ndarray, labels: np.ndarray, authors: np.ndarray) -> Siblings:
        own = np.eye(probabilities.shape[1])[labels] * (labels >= 0)[:, None]
        by_author = np.column_stack([np.bincount(authors, column) for column in own.T])
        return cls(probabilities, labels, by_author[authors] - own, authors)

    @property
    def present(self) -> np.ndarray:
        return np.asarray(self.counts.any(1))

    def evidence(self, rows: np.ndarray) -> np.ndarray:
        """The model's log probabilities, and the siblings' class shares as if one more were undecided."""
        counts = self.counts[rows]
        return np.stack([np.log(self.probabilities[rows] + _SMOOTHING), counts / (counts.sum(1, keepdims=True) + 1)], 2)

    def updated(self, coefficients: np.ndarray) -> np.ndarray:
        probabilities = self.probabilities.copy()
        probabilities[self.present] = softmax(self.evidence(self.present) @ coefficients, axis=1)
        return probabilities


def fit_siblings(targets: Sequence[Siblings]) -> np.ndarray:
    """A logistic regression on the labelled posts that have a labelled sibling, over all targets."""
    evidence, labels, weights = [], [], []
    for target in targets:
        rows = target.present & (target.labels >= 0)
        siblings = target.counts[rows].sum(1)
        evidence.append(target.evidence(rows))
        labels.append(target.labels[rows])
        weights.append(siblings / (siblings + 1))  # An author's n labels hold n - 1 independent comparisons.
    observed = np.eye(evidence[0].shape[1])[np.concatenate(labels)]
    return fit_weights(np.concatenate(evidence), observed, np.concatenate(weights), _PRIOR_MEANS, _PRIOR_PRECISIONS)[0]
