"""Folds by author, which all features share."""

from collections.abc import Iterator

import numpy as np

from stancekit.protocol.engine import Question
from stancekit.protocol.pool import Pool, lots

FOLDS = 5


def fold_of(pool: Pool, rows: np.ndarray, seed: int) -> np.ndarray:
    """It depends on the author and the seed alone, so every shot count has the same source in each fold."""
    return (lots(pool.author_hashes[pool.authors[rows]], "fold", seed) * FOLDS).astype(int)


def author_folds(pool: Pool, question: Question) -> Iterator[Question]:
    """Questions that ask about the shots themselves. A fold's authors leave the source and the shots alike."""
    train = question.train
    folds = fold_of(pool, train, question.seed)
    shots = pool.on(question.destination)[train]
    for fold in np.unique(folds[shots]):
        held = train[shots & (folds == fold)]
        yield Question(train[(folds != fold) & pool.unlike(train, held)], held, question.destination, question.seed)
