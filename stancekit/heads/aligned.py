"""How the heads `mlp` and `lightgbm` are told the target.

A user's vector is the same whatever the target, so a source that is opposed to the destination would teach
the wrong answer. The shots first show how each source relates to the destination. An opposed source has its
FAVOR and AGAINST swapped, each source weighs as much as it is related, and a last input marks the destination.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from stancekit.heads.problem import Problem

_SPARSE_DIMENSIONS = 128


@dataclass(frozen=True, eq=False)
class Aligned:
    inputs: np.ndarray
    labels: np.ndarray
    weights: np.ndarray  # Their mean is 1.
    query: np.ndarray


def align(matrix: Any, problem: Problem) -> Aligned:
    x, query = _standardised(matrix[problem.train], matrix[problem.query])
    shots, labels, weights = problem.targets == 0, problem.labels.copy(), np.ones(len(x), np.float32)
    sides = problem.polarity[labels].astype(np.float32)
    opposite = np.array(
        [next(iter(np.flatnonzero(problem.polarity == -side)), k) for k, side in enumerate(problem.polarity)]
    )
    for source in range(1, problem.targets.max() + 1 if shots.any() else 0):
        rows = problem.targets == source
        relation = _relation(x[rows], sides[rows], x[shots], sides[shots])
        if relation < 0:
            labels[rows] = opposite[labels[rows]]
        # Fully related, the sources together weigh as much as the shots, and never outvote them.
        weights[rows] = abs(relation) * min(1, shots.sum() / (~shots).sum())
    flag = shots if shots.any() else ~shots
    return Aligned(
        np.column_stack([x, flag]),
        labels,
        weights / weights.mean(),
        np.column_stack([query, np.ones(len(query), np.float32)]),
    )


def _standardised(x: Any, query: Any) -> tuple[np.ndarray, np.ndarray]:
    if sparse.issparse(x) and x.shape[1] > _SPARSE_DIMENSIONS:
        from sklearn.utils.extmath import randomized_svd

        used = np.union1d(x.indices, [0])
        axes = randomized_svd(x[:, used], _SPARSE_DIMENSIONS, n_iter=2, random_state=0)[2].T
        x, query = x[:, used] @ axes, query[:, used] @ axes
        mean, spread = x.mean(0), x.std(0).mean()  # Minor axes stay minor.
    else:
        x, query = (part.toarray() if sparse.issparse(part) else part for part in (x, query))
        mean, spread = x.mean(0), x.std(0)
    spread = np.where(spread > 1e-6 * np.abs(mean) + 1e-30, spread, np.float32(np.inf))
    return (x - mean) / spread, (query - mean) / spread


def _relation(x: np.ndarray, sides: np.ndarray, shots: np.ndarray, shot_sides: np.ndarray) -> float:
    """The correlation between the shots' labels and what a ridge regression on the source says of them."""
    x = x - x.mean(0)
    gram = x.T @ x
    gram[np.diag_indices_from(gram)] += len(x)
    scores = shots @ np.linalg.solve(gram, x.T @ (sides - sides.mean()))
    return float(np.corrcoef(scores, shot_sides)[0, 1]) if scores.std() > 1e-9 and shot_sides.std() else 0.0
