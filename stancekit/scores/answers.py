"""The predictions of several features on the same rows, and their form as one long table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stancekit.contract.task import Prediction
from stancekit.corpus.classes import probability_column
from stancekit.ids import number
from stancekit.scores.metrics import score


class Cell(NamedTuple):
    """The key of a task in the few-shot protocol."""

    source: str
    destination: str
    shots: int
    seed: int


def probability_columns(probabilities: np.ndarray, classes: tuple[str, ...]) -> dict[str, pa.Array]:
    """The columns `predicted`, and `p_NAME` for each class."""
    columns = {probability_column(name): pa.array(probabilities[:, k]) for k, name in enumerate(classes)}
    return {"predicted": pa.array(classes).take(probabilities.argmax(1)), **columns}


@dataclass(frozen=True, eq=False)
class Answers:
    """`rows` has the fields of Cell, `id`, `user` and `stance`, with each cell's rows together."""

    rows: pa.Table
    classes: tuple[str, ...]
    features: dict[str, Prediction]

    @cached_property
    def truth(self) -> np.ndarray:
        return np.asarray(pc.index_in(self.rows["stance"], pa.array(self.classes)))

    @cached_property
    def authors(self) -> np.ndarray:
        return number(self.rows["user"])[1][0]

    @cached_property
    def cells(self) -> dict[Cell, slice]:
        """The rows of each cell."""
        if not len(self.rows):
            return {}
        changes = [pc.not_equal(self.rows[name][1:], self.rows[name][:-1]).to_numpy() for name in Cell._fields]
        starts = np.flatnonzero(np.r_[True, np.any(changes, axis=0)])
        keys = self.rows.select(Cell._fields).take(starts).to_pylist()
        ends = [*starts[1:], len(self.rows)]
        return {Cell(**key): slice(a, b) for key, a, b in zip(keys, starts, ends, strict=True)}

    def adding(self, features: dict[str, Prediction]) -> Answers:
        return replace(self, features=self.features | features)

    def take(self, rows: np.ndarray) -> Answers:
        features = {name: prediction[rows] for name, prediction in self.features.items()}
        return Answers(self.rows.take(rows), self.classes, features)

    def by_shot_counts(self) -> list[Answers]:
        """The answers in parts whose destinations have the same shot counts, from the most counts to the fewest."""
        most: dict[str, int] = {}
        for cell in self.cells:
            most[cell.destination] = max(cell.shots, most.get(cell.destination, 0))
        if len(set(most.values())) == 1:
            return [self]
        row_most = np.array([most[destination] for destination in self.rows["destination"].to_pylist()])
        return [self.take(np.flatnonzero(row_most == shots)) for shots in sorted(set(most.values()), reverse=True)]

    def scores(self) -> pa.Table:
        records = []
        for name, prediction in self.features.items():
            predicted = prediction.probabilities.argmax(1)
            for cell, rows in self.cells.items():
                figures = score(self.truth[rows], predicted[rows], self.classes)
                coverage = float(prediction.covered[rows].mean())
                records.append({"feature": name, **cell._asdict(), **figures, "coverage": coverage})
        return pa.Table.from_pylist(records)

    def to_table(self) -> pa.Table:
        shared = dict(zip(self.rows.column_names, self.rows.columns, strict=True))
        return pa.concat_tables(
            pa.table(
                {"feature": pa.repeat(name, len(self.rows))}
                | shared
                | probability_columns(prediction.probabilities, self.classes)
                | {"covered": prediction.covered}
            )
            for name, prediction in self.features.items()
        )

    @classmethod
    def from_table(cls, table: pa.Table, classes: tuple[str, ...]) -> Answers:
        features, part = {}, table
        for name in pc.unique(table["feature"]).to_pylist():
            part = table.filter(pc.field("feature") == name)
            probabilities = np.column_stack([part[probability_column(label)] for label in classes])
            features[name] = Prediction(probabilities, part["covered"].to_numpy())
        return cls(part.select(table.column_names[1 : table.column_names.index("predicted")]), classes, features)
