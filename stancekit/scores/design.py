"""One target's posts, with how their labels were drawn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

BY_POST, BY_USER, INFORMATIVE, WHOLE_USER = "post", "user", "informative", "whole_user"


@dataclass(frozen=True, eq=False)
class Design:
    """Each array has an entry per post. `labels` is -1 for an unlabelled one, and authors count from 0."""

    authors: np.ndarray
    labels: np.ndarray
    drawn: np.ndarray  # A label of unknown origin has BY_POST.
    classes: int

    @cached_property
    def posts(self) -> np.ndarray:
        """By author."""
        return np.bincount(self.authors)

    @cached_property
    def random(self) -> np.ndarray:
        """Which posts have a label that chance alone chose."""
        return (self.labels >= 0) & (self.drawn != INFORMATIVE)

    @cached_property
    def known(self) -> np.ndarray:
        """Which posts have an author with a label."""
        return np.isin(self.authors, self.authors[self.labels >= 0])

    def inclusion(self, posts: np.ndarray) -> np.ndarray:
        """Each author's chance of having such a label on one of so many of their posts."""
        by_user = self.random & np.isin(self.drawn, (BY_USER, WHOLE_USER))
        reached = len(np.unique(self.authors[by_user]))
        each = np.minimum(by_user.sum() / max(reached, 1), self.posts)  # Labels per author who was drawn.
        missed_by_user = 1 - reached / len(self.posts) * (1 - (1 - posts / self.posts) ** each)
        drawn, left = (self.random & ~by_user).sum(), len(self.authors) - np.arange(self.posts.max())
        missed_by_post = np.cumprod(np.maximum(left - drawn, 0) / left)[posts - 1]
        return 1 - missed_by_user * missed_by_post

    def counts(self, among: np.ndarray) -> np.ndarray:
        """The labels of some posts, with a row per author and a column per class."""
        slots = self.authors[among] * self.classes + self.labels[among]
        return np.bincount(slots, minlength=len(self.posts) * self.classes).reshape(-1, self.classes)

    def means(self, values: np.ndarray, among: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Each author's mean of a matrix with a row per post."""
        totals = np.zeros((len(self.posts), values.shape[1]))
        np.add.at(totals, self.authors[among], values[among])
        return totals / np.maximum(np.bincount(self.authors[among], minlength=len(self.posts)), 1)[:, None]

    @cached_property
    def _pairs(self) -> tuple[float, float]:
        """Of the pairs of labels that share an author, how many differ and how many there are."""
        counts = self.counts((self.labels >= 0) & (self.drawn != WHOLE_USER))
        counts = counts[counts.sum(1) > 1]
        size = counts.sum(1)
        return float(((size**2 - (counts**2).sum(1)) / size).sum()), float((size - 1).sum())

    @property
    def lapse(self) -> float:
        """How often a post departs from its author's usual stance. With no evidence, it is taken as 1 in 20."""
        differing, pairs = self._pairs
        return min((differing / 2 + 0.5) / (pairs + 10), 1 - 1 / self.classes)

    @property
    def lapse_is_measured(self) -> bool:
        return self._pairs[1] >= 10
