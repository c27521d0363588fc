"""Votes that learn nothing. A member that abstains on a post is not counted there."""

from collections.abc import Sequence

import numpy as np

from stancekit.contract.task import Prediction


def _stacked(members: Sequence[Prediction]) -> tuple[np.ndarray, np.ndarray]:
    return np.stack([m.probabilities for m in members]), np.stack([m.covered for m in members])[..., None]


def soft(members: Sequence[Prediction]) -> Prediction:
    """The mean of the members' probabilities. Where all abstain, each holds the prior, and so does the vote."""
    probabilities, covered = _stacked(members)
    counted = covered | ~covered.any(0)
    return Prediction((probabilities * counted).sum(0) / counted.sum(0), np.asarray(covered[..., 0].any(0)))


def majority(members: Sequence[Prediction]) -> Prediction:
    """Each class's share of the votes. The mean probability counts as half a vote more, and so breaks ties."""
    probabilities, covered = _stacked(members)
    votes = (np.eye(probabilities.shape[2])[probabilities.argmax(2)] * covered).sum(0)
    mean = soft(members)
    return Prediction((votes + mean.probabilities / 2) / (covered.sum(0) + 0.5), mean.covered)


VOTES = {"majority": majority, "soft": soft}
