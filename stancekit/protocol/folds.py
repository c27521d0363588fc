"""Folds by author, which all features share."""

from collections.abc import Iterator

import numpy as np

from stancekit.protocol.engine import Question
from stancekit.protocol.pool import Pool, lots

FOLDS = 5


def author_folds(pool: Pool, question: Question) -> Iterator[Question]:
    """Questions that ask about the shots themselves. A fold's authors leave the source and the shots alike.

    An author's fold depends on the seed alone, so that every shot count has the same source in each fold.
    """
    train = question.train
    folds = (lots(pool.author_hashes[pool.authors[train]], "fold", question.seed) * FOLDS).astype(int)
    shots = pool.on(question.destination)[train]
    for fold in np.unique(folds[shots]):
        held = train[shots & (folds == fold)]
        yield Question(train[(folds != fold) & pool.unlike(train, held)], held, question.destination, question.seed)
