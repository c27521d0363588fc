"""Gradient-boosted trees, with leaves small enough to learn from a couple of dozen labels."""

from collections.abc import Iterator, Sequence
from typing import Any

import lightgbm
import numpy as np

from stancekit.heads.aligned import align
from stancekit.heads.problem import Problem

_SETTINGS = {
    "learning_rate": 0.1,
    "num_leaves": 8,
    "max_bin": 31,
    "min_data_in_bin": 1,
    "feature_fraction": 0.3,
    "lambda_l2": 1.0,
    "extra_trees": True,
    "feature_pre_filter": False,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}


def solve(matrix: Any, problems: Sequence[Problem], seed: int) -> Iterator[np.ndarray]:
    for problem in problems:
        rows = align(matrix, problem)
        goal = (
            {"objective": "multiclass", "num_class": problem.classes}
            if problem.classes > 2
            else {"objective": "binary"}
        )
        settings = (
            _SETTINGS | goal | {"min_data_in_leaf": int(np.clip(len(rows.labels) // 20, 2, 10)), "seed": seed % 2**31}
        )
        model = lightgbm.train(settings, lightgbm.Dataset(rows.inputs, rows.labels, weight=rows.weights), 150)
        answer = model.predict(rows.query, num_threads=1)
        yield answer if problem.classes > 2 else np.column_stack([1 - answer, answer])
