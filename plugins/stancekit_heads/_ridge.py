"""Ridge regression that can leave out whole authors, in closed form.

That is the dual form: kernel ridge regression with a linear kernel. The response is each class's share.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

CLOSED_FORM_ROWS = 3000  # The closed form takes memory as the square of the rows, and time as their cube.
_MIN_VARIANCE = 1e-6  # Rows that are all equal have none to divide by.
_COMMON = 20  # A column is common if more than one row in this many has it.
# A standard deviation this small beside the mean is float32's rounding error, or underflow.
_RELATIVE_NOISE, _ABSOLUTE_NOISE = 1e-6, 1e-30
_INDEX_BITS = 32  # An author and a point's index share one int64 sort key.


def safe_std(std: Any, mean: np.ndarray) -> np.ndarray:
    """Standard deviations to divide by. That of a constant column is infinite, so the column becomes 0."""
    varies = std > _RELATIVE_NOISE * np.abs(mean) + _ABSOLUTE_NOISE
    return np.where(varies, std, np.float32(np.inf))


class Points:
    """Some rows of a matrix, centred and scaled to a mean squared length of 1 without being made dense.

    The points are (x - mean) / sqrt(total_variance), where `x` has shape (points, columns). Dense columns are
    standardised first, and sparse ones that no point has are dropped. `rows` must ascend.
    """

    def __init__(self, matrix: Any, rows: np.ndarray) -> None:
        self.rows, self._matrix = rows, matrix
        self._last_transformed: tuple[bytes | None, Any] = None, None
        x = matrix[rows]
        if sparse.issparse(x):
            self._columns = np.flatnonzero(np.bincount(x.indices, minlength=x.shape[1]))
            self.x = x[:, self._columns]
            mean = np.asarray(self.x.mean(0, dtype=np.float64))
            mean_square = float(self.x.power(2).sum(dtype=np.float64)) / len(rows)
            total_variance = mean_square - mean @ mean
        else:
            self._column_mean = x.mean(0)
            self._column_std = safe_std(x.std(0), self._column_mean)
            self.x = self._standardise(x)
            mean, total_variance = np.zeros(x.shape[1]), x.shape[1]
        self.mean = mean.astype(np.float32)
        self.total_variance = max(total_variance, _MIN_VARIANCE)

    def _standardise(self, x: np.ndarray) -> np.ndarray:
        return (x - self._column_mean) / self._column_std

    def transform(self, rows: np.ndarray) -> Any:
        """Any rows of the matrix, in the columns and units of `x`."""
        key = rows.tobytes()
        if key != self._last_transformed[0]:  # The cells of a pair ask about the same rows.
            x = self._matrix[rows]
            self._last_transformed = key, x[:, self._columns] if sparse.issparse(x) else self._standardise(x)
        return self._last_transformed[1]

    @cached_property
    def gram(self) -> np.ndarray:
        """The points' inner products, shape (points, points)."""
        x = self.x
        if sparse.issparse(x):  # The few common columns make most of a sparse product's work, so they go dense.
            common = np.bincount(x.indices, minlength=x.shape[1]) > x.shape[0] / _COMMON
            dense, rare = x[:, common].toarray(), x[:, ~common]
            gram = dense @ dense.T + (rare @ rare.T).toarray()
        else:
            gram = x @ x.T
        # (a - m)·(b - m) = a·b - (a·m - m·m / 2) - (b·m - m·m / 2)
        centring = (x @ self.mean - self.mean @ self.mean / 2).astype(np.float32)
        return (gram - centring - centring[:, None]) / np.float32(self.total_variance)

    def predict(self, dual_coef: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Scores for any rows of the matrix, shape (rows, classes), from `dual_coef`, shape (points, classes)."""
        dual_coef = dual_coef.astype(np.float32)
        if np.isin(rows, self.rows).all():  # A fold's rows are in the Gram matrix already.
            return self.gram[np.searchsorted(self.rows, rows)] @ dual_coef
        coef = (self.x.T @ dual_coef - self.mean[:, None] * dual_coef.sum(0)) / np.float32(self.total_variance)
        distinct, which = np.unique(rows, return_inverse=True)
        return (self.transform(distinct) @ coef - self.mean @ coef)[which]

    def scatter(self, indices: np.ndarray, dual_coef: np.ndarray) -> np.ndarray:
        """The dual coefficients of the points at `indices`, summed into a row for every point."""
        scattered = np.zeros((len(self.rows), dual_coef.shape[1]))
        np.add.at(scattered, indices, dual_coef)
        return scattered


@dataclass(frozen=True, eq=False)
class Sample:
    """The labelled posts on one target, with a row per distinct (vector, author), sorted by author."""

    indices: np.ndarray  # Of each row's vector among the points.
    authors: np.ndarray
    shares: np.ndarray  # Of each class among a row's posts: shape (rows, classes).
    posts: np.ndarray  # How many each row stands for.

    @classmethod
    def of(cls, indices: np.ndarray, authors: np.ndarray, labels: np.ndarray, classes: int) -> Sample:
        """From arrays with an entry per post."""
        keys, row = np.unique(authors.astype(np.int64) << _INDEX_BITS | indices, return_inverse=True)
        counts = np.bincount(row * classes + labels, minlength=len(keys) * classes).reshape(-1, classes)
        posts = counts.sum(1)
        row_authors, row_indices = np.divmod(keys, 1 << _INDEX_BITS)
        return cls(row_indices, row_authors, counts / posts[:, None], posts)

    def __len__(self) -> int:
        return len(self.indices)

    @cached_property
    def weights(self) -> np.ndarray:
        """An author's posts mostly share a label, so n of them weigh as the square root of n."""
        _, author = np.unique(self.authors, return_inverse=True)
        author_posts = np.bincount(author, self.posts)
        return self.posts / np.sqrt(author_posts)[author]

    @cached_property
    def base_rates(self) -> np.ndarray:
        """The weighted mean share of each class."""
        return np.average(self.shares, axis=0, weights=self.weights)

    @cached_property
    def response(self) -> np.ndarray:
        """The centred shares, which the regressions fit."""
        return self.shares - self.base_rates

    @cached_property
    def author_blocks(self) -> list[np.ndarray]:
        """The rows of each author: a matrix of shape (authors, n) for all authors with n rows."""
        _, starts, sizes = np.unique(self.authors, return_index=True, return_counts=True)
        return [starts[sizes == size, None] + np.arange(size) for size in np.unique(sizes)]

    def squared_error(self, residuals: np.ndarray) -> float:
        """The weighted sum of squares of `residuals`, shape (rows, classes)."""
        return self.weights @ (residuals**2).sum(1)


def inverse(gram: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """(gram + diag(noise))^-1, by Cholesky."""
    system = gram.copy()
    diagonal = slice(None, None, len(system) + 1)
    system.flat[diagonal] += noise
    potrf, potri = lapack.get_lapack_funcs(("potrf", "potri"), (system,))
    cholesky, _ = potrf(system.T, lower=True, overwrite_a=True)  # The transpose is in LAPACK's order: no copy.
    lower_triangle, _ = potri(cholesky, lower=True, overwrite_c=True)
    symmetric = lower_triangle + lower_triangle.T
    symmetric.flat[diagonal] /= 2
    return symmetric


def left_out_residuals(precision: np.ndarray, dual_coef: np.ndarray, sample: Sample) -> np.ndarray:
    """Each row's residual under the model that never saw its author, shape (rows, classes).

    For an author's rows A it is precision[A, A]^-1 @ dual_coef[A], where `precision` is the result of `inverse`.
    This is the block form of equation 5.12 in Rasmussen and Williams (2006), Gaussian Processes for Machine Learning.
    """
    residuals = np.empty_like(dual_coef)
    for rows in sample.author_blocks:
        diagonal_blocks = precision[rows[:, :, None], rows[:, None, :]]
        residuals[rows] = np.linalg.solve(diagonal_blocks, dual_coef[rows])
    return residuals
