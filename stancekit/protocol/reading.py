"""Reading only what can change the answer.

The cheap features answer first. A costly one reads the labelled posts and, if the folds show that it adds something,
the most doubtful others, in rounds. A student learns from what it read, and answers for the rest.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stancekit.contract.task import Prediction, Task
from stancekit.corpus.corpus import Corpus
from stancekit.ids import uniform
from stancekit.learning.student import Lexicon, Student
from stancekit.progress import in_round, log
from stancekit.protocol.crossfit import BASELINE, CrossFit, cross_fit
from stancekit.protocol.guessing import FEW_SHOTS, cross_fit_with_prior, guess_order
from stancekit.protocol.lexicon import lexicon_of
from stancekit.protocol.pool import Pool
from stancekit.registry.feature import Feature
from stancekit.registry.groups import Group
from stancekit.registry.selection import Selection
from stancekit.timing import stage

_ROUNDS = 6  # After each, the student sharpens the choice of the next.
_SHORTLIST = 5  # The rounds choose among the most doubtful posts: so many for each one that they may read.
_PER_AUTHOR = 3  # Posts of one author, before any further one of theirs.
_SETTLED = 0.01  # No one member overturns an answer with less doubt.
# Reading goes on if the costly features lower the Brier score by so much, and by at least one standard error. A
# calibrated model's score is about one and a half times its error rate, so this is worth a point of accuracy.
_WORTHWHILE = 0.015


@dataclass(frozen=True, eq=False)
class Answer:
    """A vote on every post of one target."""

    full: Prediction  # From all labels.
    out_of_fold: Prediction
    weights: dict[str, float]

    @classmethod
    def of(cls, fit: CrossFit, group: Group) -> Answer:
        if not group.members:
            return cls(fit.answers[BASELINE], fit.out_of_fold[BASELINE], {})
        full, weights = fit.vote(group)
        return cls(full, fit.vote_out_of_fold(group), weights)

    def mean(self, other: Answer) -> Answer:
        full, out_of_fold = [self.full, other.full], [self.out_of_fold, other.out_of_fold]
        return Answer(Prediction.mean(full), Prediction.mean(out_of_fold), self.weights)

    def where(self, rows: np.ndarray, other: Answer) -> Answer:
        """This on some rows, and the other on the rest."""
        weights = self.weights if rows.mean() > 0.5 else other.weights
        return Answer(self.full.where(rows, other.full), self.out_of_fold.where(rows, other.out_of_fold), weights)


class Reading:
    """Each task's query is all of its target's posts.

    A labelled post is always read, but answers as it would have without its label: with the costly features only if
    they would have chosen it. Otherwise the shares and the expected accuracy would rest on too good a model.

    The cheap features of the text have no say in what is read. They are sure of the labelled posts' words, so the
    student would never meet those, and would answer the labelled posts worse than the others.
    """

    def __init__(
        self, chosen: Selection, group: Group, corpus: Corpus, pool: Pool, tasks: Mapping[str, Task], budget: int | None
    ) -> None:
        self._chosen, self._group, self._corpus, self._pool, self._tasks = chosen, group, corpus, pool, tasks
        self._rows = {target: task.query_rows for target, task in tasks.items()}
        self._costly = [feature for feature in chosen.features if feature.costly]
        self._cheap = _without(group, self._costly)
        of_text = [feature for feature in chosen.features if "text" in feature.post_columns(corpus)]
        self._guide = _without(group, [feature for feature in of_text if not feature.costly])
        self._budget, self._labelled = budget, pool.labels >= 0
        self.picked = np.full(len(pool.labels), budget is None or not self._costly)
        self._shortlist = np.zeros_like(self.picked)
        self._students: dict[str, Student] = {}
        self.stopped = False  # Whether the costly features were found to add nothing.

    @property
    def read(self) -> int:
        """How many unlabelled posts the costly features read."""
        return sum(int((self.picked & ~self._labelled)[rows].sum()) for rows in self._rows.values()) * bool(
            self._costly
        )

    def answers(self, given: Mapping[str, Prediction]) -> dict[str, Answer]:
        if self._budget is None or not self._costly:
            fits = cross_fit_with_prior(self._chosen, self._corpus, self._pool, self._tasks, self._rows, given)
            return {target: Answer.of(fit, self._group) for target, fit in fits.items()}

        # With few labels, nothing tells which posts are doubtful, so a target reads its share at random.
        guessing = [target for target, task in self._tasks.items() if task.shots.sum() < FEW_SHOTS]
        for target in guessing:
            self.picked[guess_order(self._pool, target)[: self._budget // len(self._tasks)]] = True
        fits = cross_fit_with_prior(
            self._readers(self._chosen), self._corpus, self._pool, self._tasks, self._rows, given
        )
        others = [target for target in self._tasks if target not in guessing]
        self.stopped = bool(others) and not self._adds_something([fits[target] for target in others])
        if self.stopped:
            names = " and ".join(feature.name for feature in self._costly)
            log.info("%s adds nothing on the labelled posts, and reads no further. --read all overrides that.", names)
        elif others and self.read < self._budget:
            fits |= self._read_on({target: fits[target] for target in others}, self._budget - self.read)
        answers = {}
        for target, fit in fits.items():
            answers[target] = self._without_reading(target, fit, self._group, everywhere=True)
            if (picked := self.picked[self._rows[target]]).any():
                answers[target] = Answer.of(fit, self._group).where(picked, answers[target])
        return answers

    def _read_on(self, fits: dict[str, CrossFit], count: int) -> dict[str, CrossFit]:
        """Read so many more posts, in rounds. Where that covers every doubtful one, one round takes them."""
        tasks, before = {target: self._tasks[target] for target in fits}, self.read
        ranked = self._most_doubtful(fits)
        rounds = _ROUNDS if np.sum(~self._labelled[ranked]) > count else 1
        self._shortlist[self._first(ranked, _SHORTLIST * count)] = True
        for done in range(rounds):
            if done:
                ranked = self._most_doubtful(fits)
            share = before + count * (done + 1) // rounds - self.read
            self.picked[self._first(ranked[self._shortlist[ranked]], share)] = True
            readers = self._readers(replace(self._chosen, features=self._costly))
            with in_round(done, rounds):
                found = cross_fit(readers, self._corpus, self._pool, tasks, self._rows)
            fits = {
                target: fit.adding(found[target].answers, found[target].out_of_fold) for target, fit in fits.items()
            }
        return fits

    def _readers(self, chosen: Selection) -> Selection:
        return replace(chosen, readable=self.picked | self._labelled)

    def _adds_something(self, fits: list[CrossFit]) -> bool:
        if not self._cheap.members:
            return True
        gains = []
        for fit in (fit.labelled() for fit in fits):
            truth = np.eye(len(self._pool.classes))[fit.labels]
            cheap, whole = (fit.vote_out_of_fold(group).probabilities - truth for group in (self._cheap, self._group))
            gains.append((cheap**2 - whole**2).sum(1))
        gain = np.concatenate(gains)
        return bool(gain.mean() > max(_WORTHWHILE, gain.std() / np.sqrt(len(gain))))

    @cached_property
    def _lexicon(self) -> Lexicon:
        return lexicon_of(self._pool, self._costly)

    def _without_reading(self, target: str, fit: CrossFit, group: Group, everywhere: bool) -> Answer:
        """The vote with the student in the costly features' place, or without them if it has nothing to learn from.

        A few labels tell the student's weight only roughly. So it gets its own, and then its teacher's, for the mean.
        """
        rows = self._rows[target]
        taught = (self.picked & ~self._labelled)[rows]
        if not taught.any() or self.picked[rows].all():
            return Answer.of(fit, _without(group, self._costly))
        teacher = Prediction.mean([fit.out_of_fold[feature.name] for feature in self._costly])
        with stage("student", items=len(rows), unit="posts"):
            if target not in self._students:
                near = (self._shortlist | self.picked | self._labelled)[rows]
                self._students[target] = Student(self._pool.posts["text"].take(rows), near, target, self._lexicon)
            imitation = self._students[target].imitate(teacher, taught, everywhere)
        stand_ins = {feature.name: imitation for feature in self._costly}
        imitated = fit.adding(stand_ins, stand_ins)
        return Answer.of(imitated, group).mean(Answer.of(replace(imitated, learns_from=fit), group))

    def _doubts(self, target: str, fit: CrossFit) -> np.ndarray:
        """All are equal where no member has anything to say yet."""
        rows = self._rows[target]
        if not _without(self._guide, self._costly).members and not (self.picked & ~self._labelled)[rows].any():
            return np.ones(len(rows))
        return 1 - self._without_reading(target, fit, self._guide, everywhere=False).out_of_fold.probabilities.max(1)

    def _most_doubtful(self, fits: Mapping[str, CrossFit]) -> np.ndarray:
        """The posts that are neither picked nor settled, in the order of reading."""
        rows = np.concatenate([self._rows[target] for target in fits])
        doubts = np.concatenate([self._doubts(target, fit) for target, fit in fits.items()])
        open_ = ~self.picked[rows] & (doubts > _SETTLED)
        rows, doubts = rows[open_], doubts[open_]
        rows = rows[np.lexsort((uniform(self._pool.post_hashes[rows], "read"), -doubts.round(2)))]
        return rows[np.argsort(_turns(self._pool.authors[rows]) // _PER_AUTHOR, kind="stable")]

    def _first(self, ranked: np.ndarray, count: int) -> np.ndarray:
        """So many unlabelled posts, and the labelled ones that rank among them."""
        return ranked[(np.cumsum(~self._labelled[ranked]) <= count) & (count > 0)]


def _without(group: Group, features: Iterable[Feature]) -> Group:
    names = {feature.name for feature in features}
    return replace(group, members=tuple(name for name in group.members if name not in names))


def _turns(authors: np.ndarray) -> np.ndarray:
    """How many earlier rows each row's author has."""
    order = np.argsort(authors, kind="stable")
    turns = np.empty(len(authors), int)
    turns[order] = np.arange(len(authors)) - np.searchsorted(authors[order], authors[order])
    return turns
