"""Carrying a text model's guesses to everyone, by self-training (Yarowsky 1995) of the features of authors.

Which side a post is on is mostly its author's, and is carried. Whether it takes a side at all stays the text's word.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from stancekit.contract.task import Prediction, Task
from stancekit.corpus.classes import polarity
from stancekit.corpus.corpus import Corpus
from stancekit.protocol.crossfit import cross_fit
from stancekit.protocol.pool import Pool
from stancekit.registry.selection import Selection

_TINY = 1e-6
_TAILS = (1 / 3, 2 / 3)  # Only the outer thirds of the guesses teach. They need no threshold, which a model lacks.
# Authors count as far as their features foresee the guesses on unseen authors: not at all up to the first of these
# z-scores, and fully from the second.
_CHANCE, _CERTAIN = 1.5, 3.0
_AUTHOR_LOG_ODDS = 2.0  # Those of a typical author then,
_TEXT_LEFT = 0.15  # beside this part of the post's own.
# A second round learns from the first's answers. Below this correlation with the text, it may drift to another divide.
_STRONG = 0.5
_SURER = 0.6  # The part of each side that teaches in that round.


@dataclass(frozen=True, eq=False)
class Carrier:
    chosen: Selection
    corpus: Corpus
    pool: Pool

    @cached_property
    def _signs(self) -> np.ndarray:
        return polarity(self.pool.classes)

    def carry[Key](
        self, tasks: Mapping[Key, Task], texts: Mapping[Key, Prediction], guessed: Mapping[str, np.ndarray]
    ) -> dict[Key, Prediction]:
        """`texts` and the results have a row for every post of the pool. `guessed` are the rows that teach."""
        if not (self.chosen.features and {1, -1} <= set(self._signs)):
            return dict(texts)
        rows = {key: guessed[task.destination] for key, task in tasks.items()}
        rows = {key: rows[key][texts[key].covered[rows[key]]] for key in tasks}
        guesses = {key: self._log_odds(texts[key]) for key in tasks}
        first = {key: self._taught(tasks[key], rows[key], guesses[key], _TAILS) for key in tasks if len(rows[key])}
        sides = self._sides(first, guesses, rows)
        strong = [key for key in sides if _correlation(sides[key][rows[key]], guesses[key][rows[key]]) > _STRONG]
        sides |= self._sides({key: self._taught(tasks[key], rows[key], sides[key]) for key in strong}, guesses, rows)
        return dict(texts) | {key: self._blended(texts[key], sides[key], rows[key]) for key in sides}

    def _log_odds(self, prediction: Prediction) -> np.ndarray:
        return np.log(prediction.probabilities + _TINY) @ self._signs * prediction.covered

    def _taught(
        self, task: Task, rows: np.ndarray, scores: np.ndarray, tails: tuple[float, float] | None = None
    ) -> Task:
        """A task whose shots are the lowest and highest scores: by default, the surer part of each side."""
        own = scores[rows]
        if tails:
            low, high = np.quantile(own, tails)
        else:
            low, high = np.quantile(own[own < 0], _SURER), np.quantile(own[own > 0], 1 - _SURER)
        shots = rows[(own <= low) | (own >= high)]
        labels = np.where(scores[shots] >= high, self._signs.argmax(), self._signs.argmin())
        return replace(task, train_rows=np.r_[task.train_rows, shots], labels=np.r_[task.labels, labels])

    def _sides[Key](
        self, tasks: Mapping[Key, Task], guesses: Mapping[Key, np.ndarray], rows: Mapping[Key, np.ndarray]
    ) -> dict[Key, np.ndarray]:
        """Each post's side by its author, out of fold, at unit size. A feature weighs as its z squared."""
        held_out = {key: task.query_rows for key, task in tasks.items()}
        sides = {}
        for key, fit in cross_fit(self.chosen, self.corpus, self.pool, tasks, held_out).items() if tasks else ():
            total = np.zeros(len(self.pool.labels))
            for feature in self.chosen.features:
                scores = np.zeros(len(total))
                scores[held_out[key]] = _unit(self._log_odds(fit.out_of_fold[feature.name]))
                total += max(self._z_score(scores, guesses[key], rows[key]), 0) ** 2 * scores
            sides[key] = _unit(total)
        return sides

    def _z_score(self, scores: np.ndarray, guesses: np.ndarray, rows: np.ndarray) -> float:
        """Their covariance on some rows over its standard error, clustered by author."""
        products = (scores[rows] - scores[rows].mean()) * (guesses[rows] - guesses[rows].mean())
        by_author = np.bincount(self.pool.authors[rows], products)
        return float(by_author.sum() / (np.linalg.norm(by_author) + _TINY))

    def _blended(self, text: Prediction, sides: np.ndarray, rows: np.ndarray) -> Prediction:
        guesses = self._log_odds(text)
        trust = np.clip((self._z_score(sides, guesses, rows) - _CHANCE) / (_CERTAIN - _CHANCE), 0, 1) * (sides != 0)
        favour = expit(trust * _AUTHOR_LOG_ODDS * sides + (1 - trust * (1 - _TEXT_LEFT)) * guesses)
        probabilities = text.probabilities.copy()
        sided = probabilities @ np.abs(self._signs)
        probabilities[:, self._signs.argmax()] = sided * favour
        probabilities[:, self._signs.argmin()] = sided * (1 - favour)
        return Prediction(probabilities, text.covered | (trust > 0))


def _unit(scores: np.ndarray) -> np.ndarray:
    """At a root mean square of 1, over those that are not 0."""
    return scores / np.sqrt(np.mean(scores[scores != 0] ** 2)) if scores.any() else scores


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """0 unless the first has both signs."""
    return float(np.corrcoef(first, second)[0, 1]) if first.min() < 0 < first.max() and second.std() else 0.0
