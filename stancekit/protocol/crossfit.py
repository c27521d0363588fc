"""Cross-fitting: features answer tasks, and predict some rows again without those rows' authors. Votes learn from that.

`run`, `predict` and `sample` all come here, and differ only in the tasks that they pose.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stancekit.contract.task import Prediction, Task
from stancekit.corpus.corpus import Corpus
from stancekit.protocol.engine import answer
from stancekit.protocol.pool import Pool
from stancekit.registry.groups import ZERO_SHOT, Group
from stancekit.registry.selection import Selection

FOLDS = 5
BASELINE = "commonest"
_FEW_AUTHORS = 15  # Labelled authors, up to whom the answer without labels gives way to the vote.


@dataclass(frozen=True, eq=False)
class CrossFit:
    """What each feature says on one task. All but `answers` have an entry per held-out row."""

    answers: dict[str, Prediction]  # On the query, from all training rows.
    out_of_fold: dict[str, Prediction]  # On the held-out rows, each from the training rows outside its fold.
    labels: np.ndarray  # -1 where there is none.
    authors: np.ndarray
    folds: np.ndarray
    learns_from: CrossFit | None = None  # Whose out-of-fold predictions the votes learn from, if not these.

    def adding(self, answers: Mapping[str, Prediction], out_of_fold: Mapping[str, Prediction]) -> CrossFit:
        return replace(self, answers={**self.answers, **answers}, out_of_fold={**self.out_of_fold, **out_of_fold})

    def labelled(self) -> CrossFit:
        """With only the labelled rows held out."""
        rows = self.labels >= 0
        out_of_fold = {name: prediction[rows] for name, prediction in self.out_of_fold.items()}
        return CrossFit(self.answers, out_of_fold, self.labels[rows], self.authors[rows], self.folds[rows])

    def vote(self, group: Group) -> tuple[Prediction, dict[str, float]]:
        """A group's answer on the query, and its members' weights if the vote has any."""
        learnt = self._learn(group, self.labels >= 0)
        weights = dict(zip(self._members(group), map(float, getattr(learnt, "weights", ())), strict=False))
        return self._combined(group, self.answers, slice(None), learnt), weights

    def vote_out_of_fold(self, group: Group) -> Prediction:
        """A group's answer on the held-out rows. The vote learns anew for each fold, or it would flatter itself."""
        parts = []
        for fold in np.unique(self.folds):
            rows = np.flatnonzero(self.folds == fold)
            learnt = self._learn(group, (self.labels >= 0) & (self.folds != fold))
            parts.append((rows, self._combined(group, self.out_of_fold, rows, learnt)))
        return _in_order(parts, self.answers[BASELINE])

    def _members(self, group: Group) -> list[str]:
        return [*group.members, *([ZERO_SHOT] if group.guesses and ZERO_SHOT in self.answers else [])]

    def _combined(
        self, group: Group, found: Mapping[str, Prediction], rows: slice | np.ndarray, learnt: Any
    ) -> Prediction:
        members = self._members(group)
        voted = group.vote.combine([found[name][rows] for name in members], learnt)
        # With a handful of labelled authors, the other members follow a source blindly, and no vote can tell.
        prior_part = 1 - len(np.unique(self.authors[self.labels >= 0])) / _FEW_AUTHORS
        if ZERO_SHOT not in members or prior_part <= 0:
            return voted
        prior = found[ZERO_SHOT][rows]
        part = prior_part * prior.covered[:, None]
        covered = prior.covered | (voted.covered & (prior_part < 1))
        return Prediction(part * prior.probabilities + (1 - part) * voted.probabilities, covered)

    def _learn(self, group: Group, rows: np.ndarray) -> Any:
        members = [(self.learns_from or self).out_of_fold[name][rows] for name in self._members(group)]
        return group.vote.learn(members, self.labels[rows], self.authors[rows])


def cross_fit[Key](
    chosen: Selection, corpus: Corpus, pool: Pool, tasks: Mapping[Key, Task], held_out: Mapping[Key, np.ndarray]
) -> dict[Key, CrossFit]:
    """The features' answers to each task, and their out-of-fold predictions of its `held_out` rows, which ascend."""
    posed: dict[tuple[Key, int | None], Task] = {(key, None): task for key, task in tasks.items()}
    for key, task in tasks.items():
        posed |= {(key, fold): part for fold, part in fold_tasks(pool, task, held_out[key]).items()}
    found = answer(chosen.features, chosen.head, corpus, posed, chosen.readable)
    found[BASELINE] = {key: _commonest(task) for key, task in posed.items()}

    fits = {}
    for key, task in tasks.items():
        rows = held_out[key]
        folds = fold_of(pool, rows, task.seed)
        answers, out_of_fold = {}, {}
        for name, predictions in found.items():
            answers[name] = predictions[key, None]
            parts = [(rows[folds == fold], predictions[key, fold]) for fold in np.unique(folds).tolist()]
            out_of_fold[name] = _in_order(parts, answers[name])
        labels = np.full(len(pool.labels), -1)
        labels[task.train_rows] = task.labels
        fits[key] = CrossFit(answers, out_of_fold, labels[rows], pool.authors[rows], folds)
    return fits


def fold_of(pool: Pool, rows: np.ndarray, seed: int) -> np.ndarray:
    """It depends on the author and the seed alone, so every shot count has the same source in each fold."""
    return (pool.uniform_by_author(rows, "fold", seed) * FOLDS).astype(int)


def fold_tasks(pool: Pool, task: Task, rows: np.ndarray) -> dict[int, Task]:
    """A task for each fold of some rows. Its authors, and the texts of its labelled posts, leave the training rows."""
    folds, train_folds = fold_of(pool, rows, task.seed), fold_of(pool, task.train_rows, task.seed)
    tasks = {}
    for fold in np.unique(folds).tolist():
        query = rows[folds == fold]
        kept = (train_folds != fold) & pool.unlike(task.train_rows, query[np.isin(query, task.train_rows)])
        tasks[fold] = replace(task, train_rows=task.train_rows[kept], labels=task.labels[kept], query_rows=query)
    return tasks


def _commonest(task: Task) -> Prediction:
    size = len(task.query_rows)
    return Prediction(np.tile(task.prior, (size, 1)), np.ones(size, bool))


def _in_order(parts: list[tuple[np.ndarray, Prediction]], like: Prediction) -> Prediction:
    """Predictions of some rows each, as one in the rows' order. With no parts, an empty one like `like`."""
    if not parts:
        return like[:0]
    rows, predictions = zip(*parts, strict=True)
    return Prediction.joined(predictions)[np.argsort(np.concatenate(rows))]
