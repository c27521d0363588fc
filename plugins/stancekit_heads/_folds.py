"""Ridge regression that leaves out authors by folds, for rows too many for a Gram matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from stancekit_heads._ridge import Sample

NO_AUTHOR = -1
_FOLDS = 3
_TOLERANCE = 1e-2  # Of the conjugate gradients.


@dataclass(frozen=True, eq=False)
class FoldModels:
    """A model for each fold of a sample's authors. Inputs come as blocks of columns, sparse or dense."""

    authors: np.ndarray
    coef: list[np.ndarray]  # For each block: shape (columns, folds * (classes - 1)). A row's scores sum to 0.
    intercept: np.ndarray

    @classmethod
    def fit(cls, blocks: Sequence[Any], sample: Sample, penalty: float) -> FoldModels:
        """It equals scikit-learn's weighted Ridge on each fold, but passes over the rows once for them all."""
        authors, author = np.unique(sample.authors, return_inverse=True)
        train = (author[:, None] % _FOLDS != np.arange(_FOLDS)) | (len(authors) == 1)
        response = np.tile(sample.response[:, 1:], _FOLDS).astype(np.float32)
        weights = np.repeat(train * sample.weights[:, None], response.shape[1] // _FOLDS, axis=1).astype(np.float32)
        shares, ends = weights / weights.sum(0), np.cumsum([block.shape[1] for block in blocks])

        def mean(values: np.ndarray) -> np.ndarray:
            return np.einsum("ij,ij->j", shares, values)

        def by_block(flat: np.ndarray) -> list[np.ndarray]:
            return np.split(flat.reshape(ends[-1], -1), ends[:-1])

        def covariance_with(values: np.ndarray) -> np.ndarray:
            weighted = weights * (values - mean(values))
            return np.concatenate([block.T @ weighted for block in blocks]).ravel()

        def times_system(flat: np.ndarray) -> np.ndarray:
            return covariance_with(_product(blocks, by_block(flat))) + np.float32(penalty) * flat

        right = covariance_with(response)
        system = LinearOperator((len(right), len(right)), times_system, dtype=np.float32)
        coef = by_block(cg(system, right, rtol=_TOLERANCE)[0])
        return cls(authors, coef, mean(response - _product(blocks, coef)))

    def scores(self, blocks: Sequence[Any], authors: np.ndarray) -> np.ndarray:
        """Each row's, from the model that never saw its author. An author outside the sample gets the models' mean."""
        shape = len(authors), _FOLDS, len(self.intercept) // _FOLDS
        by_fold = (_product(blocks, self.coef) + self.intercept).reshape(shape)
        own = by_fold[np.arange(len(authors)), np.searchsorted(self.authors, authors) % _FOLDS]
        scores = np.where(np.isin(authors, self.authors)[:, None], own, by_fold.mean(1))
        return np.column_stack([-scores.sum(1), scores]).astype(float)


def _product(blocks: Sequence[Any], coef: Sequence[np.ndarray]) -> np.ndarray:
    return np.sum([block @ part for block, part in zip(blocks, coef, strict=True)], axis=0)
