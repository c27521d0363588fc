"""What hooks give, checked once and put in one form."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from stancekit.contract.task import Prediction, Task
from stancekit.contract.vectors import Vectors
from stancekit.corpus.corpus import Corpus
from stancekit.errors import PluginError
from stancekit.graph.graph import Graph
from stancekit.ids import strings
from stancekit.store.codec import is_igraph

_ROUNDING = 0.02  # How far from 1 probabilities may sum, as they do in bfloat16.
_ENDS = (("user", "alter"), ("ego", "alter"), ("source", "target"))


def as_graph(built: Any, corpus: Corpus | None = None) -> Graph:
    """A graph from an igraph graph, an edge table or a SciPy matrix. Directions are dropped."""
    if isinstance(built, Graph):
        return built
    if is_igraph(built):
        if "name" not in built.vs.attributes():
            raise PluginError("the igraph graph does not say who its vertices are. Set graph.vs['name'] to user ids.")
        ends, names = np.array(built.get_edgelist(), np.int64).reshape(-1, 2), strings(built.vs["name"])
        weights = built.es["weight"] if built.is_weighted() else None
        return Graph.from_edges(names.take(ends[:, 0]), names.take(ends[:, 1]), weights)
    if sparse.issparse(built) and corpus is not None:
        built = {"matrix": built, "users": corpus.users}
    if isinstance(built, dict) and built.keys() == {"matrix", "users"}:
        matrix, names = sparse.coo_array(built["matrix"]), strings(built["users"])
        if matrix.shape != (len(names), len(names)):
            raise PluginError(
                f"the matrix has shape {matrix.shape} for {len(names)} users. Give a row and a column for each "
                "of corpus.users, or return {'matrix': ..., 'users': ...}."
            )
        return Graph.from_edges(names.take(matrix.row), names.take(matrix.col), matrix.data)
    if hasattr(built, "__arrow_c_stream__"):
        table = pa.table(built)
        for user, alter in _ENDS:
            if {user, alter} <= set(table.column_names):
                weight = next((table[n] for n in ("weight", "frequency", "count") if n in table.column_names), None)
                weights = None if weight is None else weight.cast(pa.float64()).to_numpy()
                return Graph.from_edges(table[user], table[alter], weights)
    raise PluginError(
        f"node2vec cannot embed this {type(built).__name__}. Return a table with user, alter and perhaps weight, "
        "an igraph graph or a SciPy matrix, or write an embed hook."
    )


def as_plain(built: Any) -> Any:
    """Data frames as Arrow tables, so that later hooks see the same thing with and without the cache."""
    if isinstance(built, dict):
        return {key: as_plain(value) for key, value in built.items()}
    return pa.table(built) if hasattr(built, "columns") and hasattr(built, "__arrow_c_stream__") else built


def as_vectors(result: Any, posts: pa.Table) -> Vectors:
    return result if isinstance(result, Vectors) else Vectors.of_posts(posts, result)


def as_word_vectors(result: Any, words: Sized) -> np.ndarray:
    vectors = np.asarray(result, np.float32)
    if vectors.ndim != 2 or len(vectors) != len(words) or not np.isfinite(vectors).all():
        raise PluginError(f"it gave shape {vectors.shape} for {len(words)} words. Give each a row of finite numbers.")
    return vectors


def one_for_each(answers: Any, asked: Sized) -> list[Any]:
    answers = list(answers)
    if len(answers) != len(asked):
        raise PluginError(f"it gave {len(answers)} answers to {len(asked)} tasks. Return a list with one for each.")
    return answers


def as_predictions(answers: Any, tasks: Sequence[Task]) -> list[Prediction]:
    return [_as_prediction(answer, task) for answer, task in zip(one_for_each(answers, tasks), tasks, strict=True)]


def _as_prediction(answer: Any, task: Task) -> Prediction:
    rows, classes = len(task.query_rows), len(task.classes)
    if isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) == 2:
        answer = Prediction(*answer)
    if not isinstance(answer, Prediction):
        answer = Prediction(answer, np.ones(rows, bool))
    scores, covered = np.asarray(answer.probabilities, np.float64), np.asarray(answer.covered, bool)
    if scores.shape != (rows, classes) or covered.shape != (rows,):
        raise PluginError(
            f"it gave shape {scores.shape} for {rows} query rows and {classes} classes. Give a row for each row "
            "of task.query, a column for each of task.classes, and a flag per row in covered."
        )
    return Prediction(as_probabilities(np.where(covered[:, None], scores, task.prior), rows, classes), covered)


def as_probabilities(answer: Any, rows: int, classes: int) -> np.ndarray:
    scores = np.asarray(answer, np.float64)
    if scores.shape != (rows, classes):
        raise PluginError(
            f"it gave shape {scores.shape}. Give {rows} rows, with a column for each of {classes} classes."
        )
    if not np.isfinite(scores).all():
        raise PluginError(
            "the probabilities hold NaN or infinity. A feature abstains with Prediction(probabilities, covered)."
        )
    totals = scores.sum(1, keepdims=True)
    if (scores < 0).any() or (np.abs(totals - 1) > _ROUNDING).any():
        raise PluginError("the probabilities of a row must be 0 or more, and sum to 1. Divide each row by its sum.")
    return scores / totals
