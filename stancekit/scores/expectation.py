"""Labelling a post whose author has other labels, and the accuracy to expect overall."""

from dataclasses import dataclass

import numpy as np

from stancekit.scores.design import WHOLE_USER, Design


@dataclass(frozen=True)
class Expectation:
    """`accuracy` is for all unlabelled posts; `new_authors` for those whose author has no label. NaN is unknown."""

    accuracy: float
    new_authors: float


def with_known_labels(design: Design, probabilities: np.ndarray) -> np.ndarray:
    """Each post's probabilities, updated by the labels on its author's other posts."""
    size, labelled = design.classes, design.labels >= 0
    keeps = np.where(np.eye(size, dtype=bool), 1 - design.lapse, design.lapse / (size - 1))
    others = design.counts(labelled)[design.authors] - np.eye(size)[design.labels] * labelled[:, None]
    evidence = others @ np.log(keeps)
    updated = probabilities * (np.exp(evidence - evidence.max(1, keepdims=True)) @ keeps)
    return updated / updated.sum(1, keepdims=True)


def expected_accuracy(design: Design, held_out: np.ndarray) -> Expectation:
    """From probabilities made without each post's author. Labels stand for the posts that they were drawn from."""
    counts, unlabelled = design.counts(design.labels >= 0), design.labels < 0
    known = design.known
    if not design.random.any():
        return Expectation(np.nan, np.nan)

    # A labelled author stands for the posts of those like them whom chance passed over.
    rows = design.random
    chance, tried = (
        design.inclusion(design.posts)[design.authors[rows]],
        design.counts(rows).sum(1)[design.authors[rows]],
    )
    weights = design.posts[design.authors[rows]] * (1 - chance + 1e-9) / chance / tried
    new_authors = float(np.average(held_out[rows].argmax(1) == design.labels[rows], weights=weights))
    if not (known & unlabelled).any():
        return Expectation(new_authors, new_authors)

    # Labels with a sibling test the other case. Where they are few, the model's own confidence fills in.
    updated = with_known_labels(design, held_out)
    rows = ~unlabelled & (counts.sum(1)[design.authors] > 1) & (design.drawn != WHOLE_USER)
    hits = (updated[rows].argmax(1) == design.labels[rows]).sum()
    old_authors = (hits + 10 * updated[known & unlabelled].max(1).mean()) / (rows.sum() + 10)
    share = known[unlabelled].mean()
    return Expectation(float(share * old_authors + (1 - share) * new_authors), new_authors)
