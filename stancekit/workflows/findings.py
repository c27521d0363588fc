"""What `predict` finds on one target: its shares, the accuracy to expect, and what the reader must know of them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from stancekit.corpus.classes import IRRELEVANT
from stancekit.protocol.crossfit import FOLDS
from stancekit.protocol.labelling import Labelled
from stancekit.results.predict import ALL
from stancekit.scores.answers import probability_columns
from stancekit.scores.metrics import confusion
from stancekit.shares.accuracy import expected_accuracy
from stancekit.shares.dependence import instability
from stancekit.shares.differences import Term, difference
from stancekit.shares.estimate import Estimator, Share
from stancekit.shares.planning import more_labels
from stancekit.shares.population import votes_of
from stancekit.workflows.grouping import EMPTY, Grouping
from stancekit.workflows.study import Study, Survey


@dataclass(frozen=True, eq=False)
class _Group:
    posts: np.ndarray
    estimator: Estimator

    @cached_property
    def shares(self) -> list[Share]:
        return self.estimator.shares()


@dataclass(frozen=True, eq=False)
class Findings:
    study: Study
    target: str
    survey: Survey
    model: Labelled
    grouping: Grouping | None = None

    @cached_property
    def _labels(self) -> np.ndarray:
        return self.study.pool.labels[self.survey.rows]

    @property
    def is_answered(self) -> bool:
        return bool(self.model.covered.any() or (self._labels >= 0).any())

    @cached_property
    def estimator(self) -> Estimator:
        relevant = np.array([name != IRRELEVANT for name in self.study.pool.classes])
        model, people = self.model, self.survey.population
        noise = instability(model.fold_effect, FOLDS, np.where(model.seen_author, people.authors, -1), self._labels < 0)
        return Estimator(self.survey.sample, people.votes, model.out_of_fold, noise, relevant).tuned()

    @property
    def stances(self) -> np.ndarray:
        """Each post's labels, or else the model's probabilities: shape (posts, classes)."""
        outcomes = self.study.outcomes[self.survey.rows]
        return np.where(outcomes.any(1, keepdims=True), outcomes, self.model.probabilities)

    def within(self, posts: np.ndarray) -> Estimator:
        """The estimator for a group. It keeps the whole target's power, which a few labels would overfit."""
        whole, votes = self.estimator, votes_of(self.survey.population.authors[posts], self.study.settings.per)
        predictions, noise = whole.predictions[posts], whole.instability[posts]
        return Estimator(whole.sample.take(posts), votes, predictions, noise, whole.relevant, whole.power)

    @cached_property
    def _groups(self) -> dict[str, _Group]:
        parts = self.grouping.parts(self.survey.rows) if self.grouping else {}
        return {name: _Group(posts, self.within(posts)) for name, posts in parts.items()}

    def shares(self) -> Iterator[dict[str, Any]]:
        whole = _Group(np.arange(len(self.survey.rows)), self.estimator)
        yield from self._shares(f"({ALL})" if ALL in self._groups else ALL, "", whole)
        for name, group in self._groups.items():
            event = self.grouping and self.grouping.event
            yield from self._shares(name, f" {name} {event}" if event and name != EMPTY else f" in {name}", group)

    def _shares(self, name: str, where: str, group: _Group) -> Iterator[dict[str, Any]]:
        authors, labelled = self.survey.population.authors[group.posts], group.estimator.sample.labelled
        counts = {"authors": len(np.unique(authors)), "labelled_authors": len(set(authors[labelled]))}
        population = (
            f"{'authors who posted' if self.study.settings.per == 'author' else 'posts'} on {self.target}{where}"
        )
        for stance, share in zip(self.study.pool.classes, group.shares, strict=True):
            key = {"target": self.target, "group": name, "stance": stance}
            yield key | asdict(share) | counts | {"population": population}

    def differences(self) -> Iterator[dict[str, Any]]:
        if self.grouping is None:
            return
        measured = [name for name, group in self._groups.items() if group.estimator.is_possible]
        pairs = self.grouping.pairs(list(self._groups), measured)
        for k, stance in enumerate(self.study.pool.classes):
            terms = {name: Term.of(group.estimator, k, group.shares[k]) for name, group in self._groups.items()}
            for group, other in pairs:
                key = {"target": self.target, "stance": stance, "group": group, "other": other}
                yield key | asdict(difference(terms[group], terms[other]))

    def posts(self) -> pa.Table:
        """Every post, with what a regression of one's own needs."""
        pool, rows, weights = self.study.pool, self.survey.rows, self.survey.sample.weights
        kept = [name for name in ("id", "user", "target", "time") if name in pool.posts.column_names]
        columns = {name: pool.posts[name].take(rows) for name in kept}
        columns |= {"group": self.grouping.groups.take(rows)} if self.grouping else {}
        columns |= {
            "label": pool.posts["stance"].take(rows),
            "chance": pa.array(1 / np.where(weights > 0, weights, 1), mask=weights == 0),
            "votes": self.survey.population.votes,
        }
        return pa.table(columns | probability_columns(self.model.out_of_fold, pool.classes))

    def accuracy(self) -> dict[str, Any]:
        sample, model, unlabelled = self.survey.sample, self.model, self._labels < 0
        overall = expected_accuracy(sample, model.cross_validated, unlabelled)
        new = expected_accuracy(sample, model.out_of_fold, unlabelled & model.new_author)
        return {
            "target": self.target,
            "labelled": int((~unlabelled).sum()),
            "unlabelled": int(unlabelled.sum()),
            "expected_accuracy": overall.share,
            "low": overall.low,
            "high": overall.high,
            "for_new_authors": new.share,
            "coverage": float(model.covered.mean()),
        }

    def more_labels(self) -> dict[int, int]:
        return more_labels(self.estimator) if self.estimator.is_possible else {}

    def confusion(self) -> list[list[int]]:
        rows, classes = self._labels >= 0, len(self.study.pool.classes)
        return confusion(self._labels[rows], self.model.out_of_fold[rows].argmax(1), classes).tolist()

    def notes(self) -> Iterator[str]:
        target, sample = self.target, self.survey.sample
        if not self.is_answered:
            yield f"{target} has no label, so its posts are not predicted."
        elif (self._labels < 0).all():
            yield f"{target} has no label, so its posts are guessed. Nothing about them has been validated."
        if not self.estimator.is_possible:
            yield (
                f"{target} has too few labels drawn by lot, so it has no corrected share and no measured accuracy. "
                "Label a sheet from `stancekit sample`. If your labels are a random sample, say so with --drawn post "
                "or --drawn user."
            )
            return
        if only_train := int(((self._labels >= 0) & (sample.weights == 0)).sum()):
            yield f"{target}: {only_train:,} labels train the model, but cannot correct the shares."
        if as_given := int(sample.as_given.sum()):
            yield (
                f"{target}: {as_given:,} posts had a label before the draw, and count as labelled. If those labels are "
                "a model's, give them with --scores instead, and draw again."
            )
        if skipped := int(sample.skipped.sum()):
            yield f"{target}: {skipped:,} rows were skipped. The intervals allow for any label there."
        if later := int((~sample.covered).sum()):
            yield (
                f"{target}: {later:,} posts came after the sheets were drawn. The intervals allow for any label there. "
                "`stancekit sample` with the same --labels draws from them first."
            )
        if sample.unlocated:
            yield (
                f"{target}: up to {sample.unlocated:.1%} of the votes had no chance, since posts were added, rows were "
                "deleted, or an earlier sheet is missing. The intervals allow for any label there."
            )
