"""The stack: a vote whose weights are learnt from the members' out-of-fold predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stancekit.contract.task import Prediction
from stancekit.heads.calibration import fit_weights, softmax

# The prior on the weights: equal, and adding up to more than 1, since members see different evidence.
_TOTAL, _PRECISION = 2.5, 20.0
_BALANCE = 0.5  # Halfway between classes as they occur, which calibrates, and equal ones, which macro F1 rewards.


def _evidence(members: Sequence[Prediction]) -> np.ndarray:
    """Centred log probabilities, shape (rows, classes, members). A member that abstains gives none."""
    logs = np.stack([np.log(m.probabilities + 1e-3) * m.covered[:, None] for m in members], 2)
    return logs - logs.mean(1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Stack:
    """softmax(sum of weight * log probability + bias). No weight is negative."""

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, members: Sequence[Prediction], truth: np.ndarray, authors: np.ndarray) -> "Stack":
        """With few authors the weights stay close to equal, and with none they are."""
        evidence = _evidence(members)
        classes = evidence.shape[1]
        _, which, posts = np.unique(authors, return_inverse=True, return_counts=True)
        weights = posts[which] ** -0.5
        if len(truth):
            tilt = np.bincount(truth, weights, classes)[truth] ** -_BALANCE
            weights = weights * tilt / np.average(tilt, weights=weights)
        prior = min(_TOTAL / len(members), len(members) ** -0.5)
        return cls(*fit_weights(evidence, np.eye(classes)[truth], weights, prior, _PRECISION))

    def __call__(self, members: Sequence[Prediction]) -> Prediction:
        covered = np.any([member.covered for member in members], 0)
        stacked = softmax(_evidence(members) @ self.weights + self.bias)
        return Prediction(np.where(covered[:, None], stacked, members[0].probabilities), covered)
