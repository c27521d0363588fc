"""Ridge regression on the target's labels, with the scores of a model of each other labelled target as covariates.

This is stacked generalisation (Wolpert 1992). A source's model gives every post a score. The shots then decide
that score's coefficient: positive where the targets are alike, negative where they are opposed, near zero where
they are unrelated. The penalty and the calibration are chosen by leaving out whole authors, from the sources too.

Scores estimate centred class shares, and have shape (rows, classes).
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

import stancekit as sk
from stancekit_heads._folds import NO_AUTHOR, FoldModels
from stancekit_heads._ridge import CLOSED_FORM_ROWS, Points, Sample, inverse, left_out_residuals

# Ridge penalties, in units of the points' mean squared length.
PENALTIES = (0.3, 1.0, 3.0)
SOURCE_PENALTY = 1.0
_FOLDED_PENALTIES = PENALTIES[::2]  # By folds, each candidate costs several fits.
# The prior variance of the intercept and of a source's coefficient, over that of the noise. Whichever penalty the
# vector's coefficients get, theirs is the reciprocal of this.
COVARIATE_VARIANCE = 10.0

# The calibration's slope turns scores into logits. At 2, two classes near even odds keep their estimated shares.
_SLOPE_PRIOR_MEAN, _SLOPE_PRIOR_PRECISION = 2.0, 0.2
_MIN_SLOPE = 0.2  # Positive, so that calibration neither reverses nor erases the order of the scores.
_ZERO_SHOT_SLOPE = 4  # Fixed, since without shots there is nothing to calibrate on.
_MODEL_WEIGHT = 0.25  # The model's part in a score that one labelled post with the same vector also informs.
_MIN_BASE_RATE = 1e-9  # A class without shots has a base rate of 0.
_MIN_OVERLAP = 0.5  # The share of a problem's rows that a batch must have already, to take the problem in.


@sk.hookimpl
def classify(matrix: Any, problems: Sequence[sk.Problem]) -> Iterator[np.ndarray]:
    """Each problem's probabilities, shape (queries, classes)."""
    for batch in _batches(problems):
        rows = np.unique(np.concatenate([problem.train for problem in batch]))
        points = Points(matrix, rows)
        model = _ClosedForm(points) if len(rows) <= CLOSED_FORM_ROWS else _Folded(points)
        yield from (_solve(model, problem) for problem in batch)


def _batches(problems: Sequence[sk.Problem]) -> Iterator[list[sk.Problem]]:
    """Runs of problems that mostly share their rows, as a pair's shot counts and folds do."""
    batch: list[sk.Problem] = []
    rows = np.zeros(0, int)
    for problem in problems:
        if batch and np.isin(problem.train, rows).mean() < _MIN_OVERLAP:
            yield batch
            batch, rows = [], rows[:0]
        batch.append(problem)
        rows = np.union1d(rows, problem.train)
    if batch:
        yield batch


def _solve(model: _ClosedForm | _Folded, problem: sk.Problem) -> np.ndarray:
    shots, *sources = _samples(model.points, problem)
    transferred = [model.transfer(source, shots, problem.query) for source in sources]
    on_shots = [scores for scores, _ in transferred]
    on_queries = [scores for _, scores in transferred]
    if not len(shots):  # With nothing to tell the relation from, the sources are taken as alike.
        scores = model.query_scores(np.mean(on_queries, axis=0), problem.query)
        return softmax(_ZERO_SHOT_SLOPE * scores, axis=1)

    contrasts = _contrasts(problem.polarity)
    intercept = np.ones((len(shots), 1))
    covariates = np.hstack([intercept, *(scores @ contrasts for scores in on_shots)])
    query_covariates = [scores @ contrasts for scores in on_queries]
    left_out_scores, scores = model.fit(shots, covariates, problem.query, query_covariates)

    _shrink_to_observed(scores, problem.query, shots, model.points.rows[shots.indices])
    slope, bias = _calibrate(left_out_scores, shots)
    return softmax(slope * scores + bias, axis=1)


def _samples(points: Points, problem: sk.Problem) -> Iterator[Sample]:
    """The shots, then each source's posts."""
    indices = np.searchsorted(points.rows, problem.train)
    for target in range(problem.targets.max() + 1):
        rows = problem.targets == target
        yield Sample.of(indices[rows], problem.authors[rows], problem.labels[rows], problem.classes)


def _contrasts(polarity: np.ndarray) -> np.ndarray:
    """What turns a source's class scores into covariates: shape (classes, covariates).

    One contrast sets the poles against each other. Among more than two classes, each class that is no pole has
    a covariate of its own.
    """
    poles = polarity[:, None] / 2
    if len(polarity) <= 2:
        return poles
    indicators = np.eye(len(polarity))[:, polarity == 0]
    return np.hstack([poles, indicators]) if polarity.any() else indicators


def _calibrate(left_out_scores: np.ndarray, shots: Sample) -> tuple[float, np.ndarray]:
    """The slope and the class biases that turn scores into logits. Classes weigh equally, as in macro F1."""
    class_weights = 1 / np.maximum(shots.base_rates, _MIN_BASE_RATE)
    weights = shots.weights * (shots.shares @ class_weights)
    weights *= shots.weights.sum() / weights.sum()
    [slope], bias = sk.fit_weights(
        left_out_scores[..., None], shots.shares, weights, _SLOPE_PRIOR_MEAN, _SLOPE_PRIOR_PRECISION, _MIN_SLOPE
    )
    return slope, bias


def _shrink_to_observed(scores: np.ndarray, queries: np.ndarray, shots: Sample, shot_rows: np.ndarray) -> None:
    """Move the score of each query that has a shot's very vector towards that shot's labels, in place.

    The model is tuned for new authors, but such a query is by the shot's author. `queries` and `shot_rows` are
    rows of the matrix.
    """
    matched = np.isin(queries, shot_rows)
    order = np.argsort(shot_rows)
    shot = order[np.searchsorted(shot_rows[order], queries[matched])]
    observed_weight = 1 - _MODEL_WEIGHT / shots.posts[shot, None]
    scores[matched] += (shots.response[shot] - scores[matched]) * observed_weight


class _ClosedForm:
    """Dual coefficients stand in for scores on the queries until the end, so the queries are passed over once."""

    def __init__(self, points: Points) -> None:
        self.points = points
        self._source_fits: dict[bytes, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def query_scores(self, dual_coef: np.ndarray, queries: np.ndarray) -> np.ndarray:
        return self.points.predict(dual_coef, queries)

    def _fit_source(self, source: Sample) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The precision matrix, dual coefficients and left-out residuals. A pair's cells share them."""
        key = b"".join(part.tobytes() for part in (source.indices, source.shares, source.posts))
        if key not in self._source_fits:
            gram = self.points.gram[source.indices][:, source.indices]
            precision = inverse(gram, SOURCE_PENALTY / source.weights)
            dual_coef = precision @ source.response.astype(np.float32)
            self._source_fits[key] = precision, dual_coef, left_out_residuals(precision, dual_coef, source)
        return self._source_fits[key]

    def transfer(self, source: Sample, shots: Sample, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A source model's scores for the shots, each without its own author, and its dual coefficients."""
        precision, dual_coef, residuals = self._fit_source(source)
        cross_gram = self.points.gram[shots.indices][:, source.indices]
        scores = cross_gram @ dual_coef
        # Leaving out an author's rows A takes precision[:, A] @ residuals[A] from the dual coefficients.
        shot, row = np.nonzero(shots.authors[:, None] == source.authors)
        influence = np.einsum("ij,ij->i", cross_gram[shot], precision[row])
        np.subtract.at(scores, shot, influence[:, None] * residuals[row])
        return scores, self.points.scatter(source.indices, dual_coef)

    def fit(
        self, shots: Sample, covariates: np.ndarray, queries: np.ndarray, query_covariates: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Scores for the shots, each without its own author, and for the queries, under the best penalty.

        `covariates` has shape (shots, 1 + sources * contrasts), the intercept first. `query_covariates` has a
        matrix per source, in the form that `transfer` gives for the queries.
        """
        gram = self.points.gram[shots.indices][:, shots.indices].astype(float)
        candidates = []
        for penalty in PENALTIES:
            covariate_gram = penalty * COVARIATE_VARIANCE * covariates @ covariates.T
            precision = inverse(gram + covariate_gram, penalty / shots.weights)
            dual_coef = precision @ shots.response
            candidates.append((left_out_residuals(precision, dual_coef, shots), penalty, dual_coef))
        residuals, penalty, dual_coef = min(candidates, key=lambda candidate: shots.squared_error(candidate[0]))

        covariate_coef = penalty * COVARIATE_VARIANCE * covariates.T @ dual_coef
        intercept, source_coef = covariate_coef[0], covariate_coef[1:]
        total_dual_coef = self.points.scatter(shots.indices, dual_coef)
        if query_covariates:
            total_dual_coef += np.hstack(query_covariates) @ source_coef
        return shots.response - residuals, self.query_scores(total_dual_coef, queries) + intercept


class _Folded:
    """The same steps by cross-fitting, for rows too many for a Gram matrix. The queries' scores are explicit."""

    def __init__(self, points: Points) -> None:
        self.points = points

    def query_scores(self, scores: np.ndarray, queries: np.ndarray) -> np.ndarray:
        return scores

    def transfer(self, source: Sample, shots: Sample, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points = self.points
        models = FoldModels.fit([points.x[source.indices]], source, SOURCE_PENALTY * points.total_variance)
        on_queries = models.scores([points.transform(queries)], np.full(len(queries), NO_AUTHOR))
        return models.scores([points.x[shots.indices]], shots.authors), on_queries

    def fit(
        self, shots: Sample, covariates: np.ndarray, queries: np.ndarray, query_covariates: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        points, candidates = self.points, []
        x = points.x[shots.indices]
        for penalty in np.array(_FOLDED_PENALTIES) * points.total_variance:
            scale = np.sqrt(penalty * COVARIATE_VARIANCE)  # Scaling a column by s divides its penalty by s^2.
            blocks = [x, (scale * covariates).astype(np.float32)]
            models = FoldModels.fit(blocks, shots, penalty)
            candidates.append((models.scores(blocks, shots.authors), models, scale))
        scores, models, scale = min(
            candidates, key=lambda candidate: shots.squared_error(shots.response - candidate[0])
        )
        new_covariates = scale * np.hstack([np.ones((len(queries), 1)), *query_covariates])
        return scores, models.scores([points.transform(queries), new_covariates], np.full(len(queries), NO_AUTHOR))
