"""A task, and a feature's answer to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stancekit.store.codec import storable

_JEFFREYS = 0.5  # The count that Jeffreys's prior adds to each class.


@dataclass(frozen=True, eq=False)
class Task:
    """Learn from `train`, then label `query`, whose posts are all on the destination.

    Both are rows of `posts`, a table without labels that the tasks of a run share. `labels` holds each training
    row's position in `classes`. A task's training labels are for that task alone: they may be another's answers.
    """

    posts: pa.Table
    train_rows: np.ndarray
    labels: np.ndarray
    query_rows: np.ndarray
    destination: str
    classes: tuple[str, ...]
    seed: int = 0

    @property
    def fingerprint(self) -> list[object]:
        """All but `posts`, which many tasks share."""
        return [self.train_rows, self.labels, self.query_rows, self.destination, self.classes, self.seed]

    @property
    def train(self) -> pa.Table:
        """The labelled rows, perhaps none: `id, user, target, text, stance`."""
        return self.posts.take(self.train_rows).append_column("stance", pa.array(self.classes).take(self.labels))

    @property
    def query(self) -> pa.Table:
        """The rows to label: `id, user, target, text`."""
        return self.posts.take(self.query_rows)

    @property
    def shots(self) -> np.ndarray:
        """Which training rows are on the destination."""
        return pc.equal(self.posts["target"].take(self.train_rows), self.destination).to_numpy()

    @property
    def prior(self) -> np.ndarray:
        """The classes' smoothed shares among the shots or, with none, among all training rows."""
        shots = self.shots
        counts = (
            np.bincount(self.labels[shots] if shots.any() else self.labels, minlength=len(self.classes)) + _JEFFREYS
        )
        return counts / counts.sum()


@storable
@dataclass(frozen=True, eq=False)
class Prediction:
    """`probabilities` has shape (query rows, classes). Where `covered` is false, the feature abstains."""

    probabilities: np.ndarray
    covered: np.ndarray

    def __getitem__(self, rows: slice | np.ndarray) -> Prediction:
        return Prediction(self.probabilities[rows], self.covered[rows])

    def where(self, rows: np.ndarray, other: Prediction) -> Prediction:
        """This on the rows of a mask, and the other on the rest."""
        probabilities = np.where(rows[:, None], self.probabilities, other.probabilities)
        return Prediction(probabilities, np.where(rows, self.covered, other.covered))

    def scattered(self, rows: np.ndarray, size: int, prior: np.ndarray) -> Prediction:
        """These at some rows of a longer prediction, which abstains elsewhere."""
        whole = Prediction.abstaining(size, prior)
        whole.probabilities[rows], whole.covered[rows] = self.probabilities, self.covered
        return whole

    @classmethod
    def mean(cls, parts: Sequence[Prediction]) -> Prediction:
        """Of those that do not abstain. Where all do, it keeps the first one's prior."""
        voters = np.sum([part.covered for part in parts], axis=0)
        total = np.sum([part.probabilities * part.covered[:, None] for part in parts], axis=0)
        return cls(total / np.maximum(voters, 1)[:, None], voters > 0).where(voters > 0, parts[0])

    @classmethod
    def abstaining(cls, rows: int, prior: np.ndarray) -> Prediction:
        return cls(np.tile(prior, (rows, 1)), np.zeros(rows, bool))

    @classmethod
    def joined(cls, parts: Sequence[Prediction]) -> Prediction:
        return cls(np.concatenate([p.probabilities for p in parts]), np.concatenate([p.covered for p in parts]))
