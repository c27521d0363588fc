"""Heads: classifiers that turn a feature's vectors into predictions. Each is told the target."""

from collections.abc import Sequence
from importlib import import_module

import numpy as np

from stancekit.contract.task import Prediction, Task
from stancekit.contract.vectors import Vectors
from stancekit.errors import unknown
from stancekit.graph.graph import number
from stancekit.heads.problem import Problem

HEADS = ("coupled", "mlp", "lightgbm")
_POLARITY = {"FAVOR": 1, "AGAINST": -1, "NONE": 0}


def fit_head(head: str, vectors: Vectors, tasks: Sequence[Task], seed: int = 0) -> list[Prediction]:
    """A head's prediction for each task. It abstains on posts without a vector, or with nothing to learn from."""
    if head not in HEADS:
        raise unknown("head", head, HEADS)
    if not tasks:
        return []
    posts = tasks[0].posts
    rows = vectors.locate(posts)
    (_, [authors]), (names, [targets]) = number(posts["user"]), number(posts["target"])
    code = {name: position for position, name in enumerate(names.to_pylist())}
    problems, predictions = {}, []
    for position, task in enumerate(tasks):
        known = rows[task.train_rows] >= 0
        train, covered = task.train_rows[known], (rows[task.query_rows] >= 0) & known.any()
        predictions.append(Prediction(np.tile(task.prior, (len(covered), 1)), covered))
        if covered.any():
            sources = np.where(targets[train] == code[task.destination], -1, targets[train])
            problems[position] = Problem(
                train=rows[train],
                labels=task.labels[known],
                targets=np.unique([-1, *sources], return_inverse=True)[1][1:],
                authors=authors[train],
                query=rows[task.query_rows][covered],
                classes=len(task.classes),
                polarity=np.array([_POLARITY[name] for name in task.classes]),
            )
    answers = import_module(f"{__name__}.{head}").solve(vectors.matrix, list(problems.values()), seed)
    for position, probabilities in zip(problems, answers, strict=True):
        predictions[position].probabilities[predictions[position].covered] = probabilities
    return predictions
