"""The difference between two groups' shares.

Its interval joins theirs by the method of variance estimates recovery (Newcombe 1998; Zou and Donner 2008). Posts
that were drawn together, as an author's are in a draw by user, may lie in both groups and correlate the two shares.
"""

from dataclasses import dataclass

import numpy as np

from stancekit.shares.estimate import Bounds, Estimator, Share


@dataclass(frozen=True)
class Difference:
    difference: float = np.nan
    low: float = -1.0
    high: float = 1.0


@dataclass(frozen=True, eq=False)
class Term:
    """One group's share of one class."""

    share: float
    bounds: Bounds
    errors: dict[int, float]  # Each drawn cluster's term in the share's error, in standard errors.

    @classmethod
    def of(cls, estimator: Estimator, stance: int, share: Share) -> Term | None:
        if np.isnan(share.share):
            return None
        ratio = estimator.ratio(stance)
        clusters, cluster = np.unique(estimator.sample.clusters[estimator.rows], return_inverse=True)
        errors = np.bincount(cluster, ratio.errors) / (np.sqrt(ratio.variance) or 1)
        return cls(share.share, estimator.bounds(stance), dict(zip(clusters.tolist(), errors.tolist(), strict=True)))


def difference(group: Term | None, other: Term | None) -> Difference:
    """`group` less `other`. What skipped and uncovered posts leave open adds up; margins of sampling partly cancel."""
    if group is None or other is None:
        return Difference()
    correlation = sum(error * other.errors.get(cluster, 0) for cluster, error in group.errors.items())

    def least(first: Bounds, second: Bounds) -> float:
        down, up = first.least - first.low, second.high - second.most
        return first.least - second.most - float(np.sqrt(max(down**2 + up**2 - 2 * correlation * down * up, 0)))

    value = group.share - other.share
    low, high = least(group.bounds, other.bounds), -least(other.bounds, group.bounds)
    return Difference(value, float(np.clip(low, -1, value)), float(np.clip(high, value, 1)))
