"""Ridge regression that can leave out whole authors: in closed form, or by folds where the rows are many."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

CLOSED_FORM_ROWS = 3000
_FOLDS = 3


class Points:
    """Some rows of a matrix, centred and scaled to a mean squared length of 1 without being made dense."""

    def __init__(self, matrix: Any, rows: np.ndarray) -> None:
        self.rows, self._matrix = rows, matrix
        self._other: tuple[bytes | None, Any] = None, None
        x = matrix[rows]
        if sparse.issparse(x):
            self._columns = np.flatnonzero(np.bincount(x.indices, minlength=x.shape[1]))
            self.x = x[:, self._columns]
            self.mean = np.asarray(self.x.mean(0, dtype=np.float64))
            self.scale = float(self.x.power(2).sum(dtype=np.float64)) / len(rows) - self.mean @ self.mean
        else:
            self._centre, spread = x.mean(0), x.std(0)
            self._spread = np.where(spread > 1e-6 * np.abs(self._centre) + 1e-30, spread, np.float32(np.inf))
            self.x, self.mean, self.scale = (x - self._centre) / self._spread, np.zeros(x.shape[1]), x.shape[1]
        self.mean, self.scale = self.mean.astype(np.float32), max(self.scale, 1e-6)

    def other(self, rows: np.ndarray) -> Any:
        """Other rows of the matrix, in the same columns and units."""
        if (key := rows.tobytes()) != self._other[0]:  # The cells of a pair ask about the same rows.
            x = self._matrix[rows]
            self._other = key, x[:, self._columns] if sparse.issparse(x) else (x - self._centre) / self._spread
        return self._other[1]

    @cached_property
    def gram(self) -> np.ndarray:
        x = self.x
        if sparse.issparse(x):  # The few common columns make most of a sparse product's work, so they go dense.
            common = np.bincount(x.indices, minlength=x.shape[1]) > x.shape[0] / 20
            dense, rare = x[:, common].toarray(), x[:, ~common]
            gram = dense @ dense.T + (rare @ rare.T).toarray()
        else:
            gram = x @ x.T
        along = (x @ self.mean - self.mean @ self.mean / 2).astype(np.float32)
        return (gram - along - along[:, None]) / np.float32(self.scale)

    def scores(self, duals: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """What the model with a dual coefficient for each point says of any rows of the matrix."""
        duals = duals.astype(np.float32)
        if np.isin(rows, self.rows).all():  # A fold's rows are in the Gram matrix already.
            return self.gram[np.searchsorted(self.rows, rows)] @ duals
        slopes = (self.x.T @ duals - self.mean[:, None] * duals.sum(0)) / np.float32(self.scale)
        distinct, which = np.unique(rows, return_inverse=True)
        return (self.other(distinct) @ slopes - self.mean @ slopes)[which]

    def spread(self, places: np.ndarray, duals: np.ndarray) -> np.ndarray:
        """The dual coefficients of some points, as a row for every point."""
        whole = np.zeros((len(self.rows), duals.shape[1]))
        np.add.at(whole, places, duals)
        return whole


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct (vector, author) pairs on one target, sorted by author."""

    places: np.ndarray  # Among the points.
    authors: np.ndarray
    shares: np.ndarray  # Of each class among the pair's posts.
    posts: np.ndarray

    @classmethod
    def of(cls, places: np.ndarray, authors: np.ndarray, labels: np.ndarray, classes: int) -> "Sample":
        keys, which = np.unique(authors.astype(np.int64) << 32 | places, return_inverse=True)
        counts = np.bincount(which * classes + labels, minlength=len(keys) * classes).reshape(-1, classes)
        return cls(keys & 0xFFFFFFFF, keys >> 32, counts / counts.sum(1, keepdims=True), counts.sum(1))

    @cached_property
    def weights(self) -> np.ndarray:
        """An author's posts mostly share a label, so n of them weigh as the square root of n."""
        _, which = np.unique(self.authors, return_inverse=True)
        return self.posts / np.sqrt(np.bincount(which, self.posts))[which]

    @cached_property
    def level(self) -> np.ndarray:
        return np.average(self.shares, 0, self.weights)

    @cached_property
    def blocks(self) -> list[np.ndarray]:
        """The rows of each author, as one matrix for all authors with the same number of rows."""
        _, starts, sizes = np.unique(self.authors, return_index=True, return_counts=True)
        return [starts[sizes == size, None] + np.arange(size) for size in np.unique(sizes)]


def inverse(gram: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """(gram + diag(noise))^-1, by Cholesky."""
    system = gram.copy()
    system.flat[:: len(system) + 1] += noise
    factor, invert = lapack.get_lapack_funcs(("potrf", "potri"), (system,))
    lower, _ = invert(factor(system.T, lower=True, overwrite_a=True)[0], lower=True, overwrite_c=True)
    full = lower + lower.T
    full.flat[:: len(system) + 1] /= 2
    return full


def left_out_errors(precision: np.ndarray, duals: np.ndarray, sample: Sample) -> np.ndarray:
    """Each row's error under the model that never saw its author."""
    errors = np.empty_like(duals)
    for rows in sample.blocks:
        errors[rows] = np.linalg.solve(precision[rows[:, :, None], rows[:, None, :]], duals[rows])
    return errors


def by_folds(x: Any, sample: Sample, penalty: float, others: Any, authors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores for `x` and for `others`, each from a model that never saw its author. An author of -1 gets their mean."""
    from sklearn.linear_model import Ridge

    own, theirs = np.zeros(sample.shares.shape), np.zeros((others.shape[0], sample.shares.shape[1]))
    known, dealt = np.unique(sample.authors, return_inverse=True)
    folds = np.where(np.isin(authors, known), np.searchsorted(known, authors) % _FOLDS, -1)
    for fold in range(_FOLDS):
        held = dealt % _FOLDS == fold
        seen = ~held if len(known) > 1 else np.ones(len(held), bool)
        model = Ridge(penalty, tol=1e-2).fit(x[seen], sample.shares[seen] - sample.level, sample.weights[seen])
        own[held] = model.predict(x)[held]
        theirs += model.predict(others) * np.where(folds < 0, 1 / _FOLDS, folds == fold)[:, None]
    return own, theirs
