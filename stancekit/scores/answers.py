"""The predictions of several features on the same rows, and their form as one long table."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stancekit.contract.task import Prediction
from stancekit.corpus.names import CLASSES
from stancekit.graph.graph import number
from stancekit.scores.metrics import score

CELL = ("source", "destination", "shots", "seed")


def probability_columns(probabilities: np.ndarray, classes: tuple[str, ...]) -> dict[str, pa.Array]:
    """The columns `predicted, p_favor, p_against[, p_none]`."""
    columns = {f"p_{name.lower()}": pa.array(probabilities[:, k]) for k, name in enumerate(classes)}
    return {"predicted": pa.array(classes).take(probabilities.argmax(1)), **columns}


@dataclass(frozen=True, eq=False)
class Answers:
    """`rows` has the columns of CELL, `id`, `user` and `stance`, with each cell's rows together."""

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
    def cells(self) -> dict[tuple, slice]:
        """The rows of each (source, destination, shots, seed)."""
        if not len(self.rows):
            return {}
        changes = [pc.not_equal(self.rows[name][1:], self.rows[name][:-1]).to_numpy() for name in CELL]
        starts = np.flatnonzero(np.r_[True, np.any(changes, axis=0)])
        keys = self.rows.select(CELL).take(starts).to_pylist()
        ends = [*starts[1:], len(self.rows)]
        return {tuple(key.values()): slice(a, b) for key, a, b in zip(keys, starts, ends, strict=True)}

    def adding(self, features: dict[str, Prediction]) -> "Answers":
        return replace(self, features=self.features | features)

    def scores(self) -> pa.Table:
        records = []
        for name, prediction in self.features.items():
            predicted = prediction.probabilities.argmax(1)
            for cell, rows in self.cells.items():
                figures = score(self.truth[rows], predicted[rows], self.classes)
                coverage = float(prediction.covered[rows].mean())
                records.append({"feature": name, **dict(zip(CELL, cell, strict=True)), **figures, "coverage": coverage})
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
    def from_table(cls, table: pa.Table) -> "Answers":
        classes = tuple(name for name in CLASSES if f"p_{name.lower()}" in table.column_names)
        features, part = {}, table
        for name in pc.unique(table["feature"]).to_pylist():
            part = table.filter(pc.field("feature") == name)
            probabilities = np.column_stack([part[f"p_{label.lower()}"] for label in classes])
            features[name] = Prediction(probabilities, part["covered"].to_numpy())
        return cls(part.select(table.column_names[1 : table.column_names.index("predicted")]), classes, features)
