"""The coupled head: ridge regression on the shots, given what a model of each source target says.

A source's model gives every post a score. The shots then decide that score's coefficient: positive where the
targets are alike, negative where they are opposed, near zero where they are unrelated. The penalty and the
calibration are chosen by leaving out whole authors, from the sources too.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from stancekit.heads.calibration import fit_weights, softmax
from stancekit.heads.problem import Problem
from stancekit.heads.ridge import CLOSED_FORM_ROWS, Points, Sample, by_folds, inverse, left_out_errors

PENALTIES = (0.3, 1.0, 3.0)
SOURCE_PENALTY = 1.0
RELATION = 10.0  # The prior variance of a source's coefficient.


def solve(matrix: Any, problems: Sequence[Problem], seed: int) -> Iterator[np.ndarray]:
    for batch in _batches(problems):
        points = Points(matrix, np.unique(np.concatenate([problem.train for problem in batch])))
        model = _ClosedForm(points) if len(points.rows) <= CLOSED_FORM_ROWS else _Folded(points)
        yield from (_solve(model, problem) for problem in batch)


def _batches(problems: Sequence[Problem]) -> Iterator[list[Problem]]:
    """Runs of problems that mostly share their rows, as a pair's shot counts and folds do."""
    batch: list[Problem] = []
    rows = np.zeros(0, int)
    for problem in problems:
        if batch and np.isin(problem.train, rows).mean() < 0.5:
            yield batch
            batch, rows = [], rows[:0]
        batch.append(problem)
        rows = np.union1d(rows, problem.train)
    if batch:
        yield batch


def _solve(model: "_ClosedForm | _Folded", problem: Problem) -> np.ndarray:
    places = np.searchsorted(model.points.rows, problem.train)
    shots, *sources = (
        Sample.of(places[rows], problem.authors[rows], problem.labels[rows], problem.classes)
        for rows in (problem.targets == target for target in range(problem.targets.max() + 1))
    )
    said = [model.transfer(source, shots, problem.query) for source in sources]
    if not len(shots.places):  # With nothing to tell the relation from, the sources are taken as alike.
        return softmax(4 * model.scores(np.mean([theirs for _, theirs in said], 0), problem.query))
    # A source speaks on FAVOR against AGAINST, and on NONE apart, so each has a coefficient of its own.
    axes = np.column_stack([problem.polarity / 2, *([problem.polarity == 0] if problem.classes > 2 else [])])
    hints = np.hstack([np.ones((len(shots.places), 1)), *(own @ axes for own, _ in said)])
    left_out, scores = model.fit(shots, hints, problem.query, [theirs @ axes for _, theirs in said])
    weights = shots.weights * (shots.shares @ (1 / np.maximum(shots.level, 1e-9)))  # Macro F1 weighs classes equally.
    weights *= shots.weights.sum() / weights.sum()
    [slope], bias = fit_weights(left_out[..., None], shots.shares, weights, prior=2.0, precision=0.2, floor=0.2)
    # The model is tuned for new authors. A query with a shot's very vector is by that shot's author.
    rows = model.points.rows[shots.places]
    known, shot = np.isin(problem.query, rows), np.argsort(rows)
    twin = shot[np.searchsorted(rows[shot], problem.query[known])]
    scores[known] += (shots.shares[twin] - shots.level - scores[known]) * (1 - 0.25 / shots.posts[twin, None])
    return softmax(slope * scores + bias)


class _ClosedForm:
    """Dual coefficients stand in for scores on the queries until the end, so the queries are passed over once."""

    def __init__(self, points: Points) -> None:
        self.points, self.scores = points, points.scores
        self._sources: dict[bytes, tuple] = {}

    def transfer(self, source: Sample, shots: Sample, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A source model's scores for the shots, each without its own author, and for the queries."""
        points, key = self.points, b"".join(part.tobytes() for part in (source.places, source.shares, source.posts))
        if key not in self._sources:
            precision = inverse(points.gram[source.places][:, source.places], SOURCE_PENALTY / source.weights)
            duals = precision @ (source.shares - source.level).astype(np.float32)
            # Leaving out an author takes precision[:, their rows] @ (their left-out errors) from the duals.
            errors = left_out_errors(precision, duals, source)
            self._sources[key] = precision, duals, errors
        precision, duals, errors = self._sources[key]
        across = points.gram[shots.places][:, source.places]
        own = across @ duals
        shot, row = np.nonzero(shots.authors[:, None] == source.authors)
        np.subtract.at(own, shot, np.einsum("ij,ij->i", across[shot], precision[row])[:, None] * errors[row])
        return own, points.spread(source.places, duals)

    def fit(
        self, shots: Sample, hints: np.ndarray, queries: np.ndarray, query_hints: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Scores for the shots, each without its own author, and for the queries."""
        points, goal = self.points, shots.shares - shots.level
        gram, trials = points.gram[shots.places][:, shots.places].astype(float), []
        for penalty in PENALTIES:
            precision = inverse(gram + penalty * RELATION * hints @ hints.T, penalty / shots.weights)
            duals = precision @ goal
            errors = left_out_errors(precision, duals, shots)
            trials.append((shots.weights @ (errors**2).sum(1), penalty, duals, goal - errors))
        _, penalty, duals, left_out = min(trials, key=lambda trial: trial[0])
        level, *relations = penalty * RELATION * hints.T @ duals
        whole = points.spread(shots.places, duals)
        if query_hints:
            whole += np.hstack(query_hints) @ relations
        return left_out, points.scores(whole, queries) + level


class _Folded:
    """The same two steps for rows too many for a Gram matrix."""

    def __init__(self, points: Points) -> None:
        self.points = points

    def scores(self, said: np.ndarray, queries: np.ndarray) -> np.ndarray:
        return said

    def transfer(self, source: Sample, shots: Sample, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, nobody = self.points.x, np.full(len(queries), -1)
        others = _join([x[shots.places], self.points.other(queries)], 0)
        _, scores = by_folds(
            x[source.places], source, SOURCE_PENALTY * self.points.scale, others, np.r_[shots.authors, nobody]
        )
        return scores[: len(shots.places)], scores[len(shots.places) :]

    def fit(
        self, shots: Sample, hints: np.ndarray, queries: np.ndarray, query_hints: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        trials, nobody = [], np.full(len(queries), -1)
        theirs = np.hstack([np.ones((len(queries), 1)), *query_hints])
        for penalty in np.array(PENALTIES[::2]) * self.points.scale:
            size = np.sqrt(penalty * RELATION)
            x = _join([self.points.x[shots.places], size * hints], 1)
            others = _join([self.points.other(queries), size * theirs], 1)
            trials.append(by_folds(x, shots, penalty, others, nobody))
        return min(trials, key=lambda trial: shots.weights @ ((shots.shares - shots.level - trial[0]) ** 2).sum(1))


def _join(parts: list[Any], axis: int) -> Any:
    if sparse.issparse(parts[0]):
        return (sparse.hstack if axis else sparse.vstack)([sparse.csr_array(part) for part in parts], "csr", np.float32)
    return np.concatenate(parts, axis, dtype=np.float32)
