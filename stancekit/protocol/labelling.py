"""The tasks of `predict` and `sample`: label every post on a target from the corpus's own labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stancekit.contract.task import Prediction, Task
from stancekit.corpus.corpus import Corpus
from stancekit.learning.siblings import Siblings, fit_siblings
from stancekit.protocol.pool import Pool
from stancekit.protocol.reading import Reading
from stancekit.registry.selection import MODEL, Selection


@dataclass(frozen=True, eq=False)
class Labelled:
    """The model's word on one target, with a row for each of its posts."""

    probabilities: np.ndarray  # The best guess that does not rest on the post's own label.
    out_of_fold: np.ndarray  # From no label of the post's author.
    fold_effect: np.ndarray  # What the labels of the post's own fold add to that.
    cross_validated: np.ndarray  # That, updated by the author's other labels. It treats all posts alike.
    covered: np.ndarray
    new_author: np.ndarray  # Whether the post's author has no label on the target.
    seen_author: np.ndarray  # Whether a label of theirs, on any target, was trained on.
    weights: dict[str, float]  # The vote's, if it has any.
    read: int  # The unlabelled posts that costly features read, or would have.
    stopped: bool  # Whether costly features added nothing on the labelled posts, and read no further.
    source_posts: int  # The labelled posts on other targets that were trained on.


@dataclass(frozen=True, eq=False)
class Labeller:
    corpus: Corpus
    pool: Pool
    chosen: Selection
    scores: Mapping[str, Prediction]  # Other models' predictions of every post, which vote beside the features.
    by_account: np.ndarray  # Which posts have a label only through their author.
    source_posts: int
    seed: int
    budget: int | None  # The most unlabelled posts that a costly feature reads.

    def label(self, targets: Sequence[str]) -> dict[str, Labelled]:
        tasks = {target: self._task(target) for target in targets}
        rows = {target: task.query_rows for target, task in tasks.items()}
        group = self.chosen.groups[MODEL]
        group = replace(group, members=(*group.members, *self.scores))
        reading = Reading(self.chosen, group, self.corpus, self.pool, tasks, self.budget)
        answers, siblings = reading.answers(self.scores), {}
        for target, found in answers.items():
            # An account's posts agree by decree, and say nothing of how steady authors are.
            labels = np.where(self.by_account, -1, self.pool.labels)[rows[target]]
            siblings[target] = Siblings.of(found.out_of_fold.probabilities, labels, self.pool.authors[rows[target]])
        coefficients = fit_siblings(list(siblings.values()))

        results = {}
        for target, found in answers.items():
            authors, labels = self.pool.authors[rows[target]], self.pool.labels[rows[target]]
            # The model of all labels has seen the labelled authors. Theirs count once: as siblings, beside the folds.
            new = ~np.isin(authors, authors[labels >= 0])
            updated = siblings[target].updated(coefficients)
            results[target] = Labelled(
                probabilities=np.where(new[:, None], found.full.probabilities, updated),
                out_of_fold=found.out_of_fold.probabilities,
                fold_effect=found.full.probabilities - found.out_of_fold.probabilities,
                cross_validated=updated,
                covered=found.full.covered,
                new_author=new,
                seen_author=np.isin(authors, self.pool.authors[tasks[target].train_rows]),
                weights=found.weights,
                read=int((reading.picked[rows[target]] & (labels < 0)).sum()),
                stopped=reading.stopped,
                source_posts=int((~tasks[target].shots).sum()),
            )
        return results

    def _task(self, target: str) -> Task:
        """Without shots a source might be opposed, so it is used only where a text model can tell."""
        pool = self.pool
        here, labelled = pool.on(target), pool.labels >= 0
        shots = np.flatnonzero(here & labelled)
        oriented = len(shots) or self.chosen.guesses or all(feature.zero_shot for feature in self.chosen.features)
        source = pool.shuffled(labelled & ~here, "source", self.seed)[: self.source_posts if oriented else 0]
        return pool.task(np.r_[source, shots], np.flatnonzero(here), target, self.seed)
