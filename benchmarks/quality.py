"""The macro F1 that some vectors reach in the protocol."""

from collections.abc import Callable, Sequence

import numpy as np

import stancekit as sk
from stancekit.runtime import parallel_map
from stancekit.scores.metrics import score
from stancekit.workflows.run import plan_cells
from stancekit.workflows.settings import DEFAULTS, resolve

SEEDS = DEFAULTS["seeds"]
Grid = dict[int, list[tuple[sk.Task, np.ndarray]]]


def grid(corpus: sk.Corpus, **options: object) -> Grid:
    """For each seed, its tasks and their answers."""
    pool, cells = plan_cells(corpus, resolve(options))
    posts, tasks = corpus.unlabelled().posts, Grid()
    for cell in cells:
        task = sk.Task(posts, cell.train, pool.labels[cell.train], cell.test, cell.destination, pool.classes)
        tasks.setdefault(cell.seed, []).append((task, pool.labels[cell.test]))
    return tasks


def mean_f1(cells: Grid, predict: Callable[[list[sk.Task], int], Sequence[sk.Prediction]]) -> float:
    def scores(seed: int) -> list[float]:
        predictions = predict([task for task, _ in cells[seed]], seed)
        pairs = zip(cells[seed], predictions, strict=True)
        return [score(truth, p.probabilities.argmax(1), task.classes)["macro_f1"] for (task, truth), p in pairs]

    return float(np.mean(list(parallel_map(scores, cells))))


def vectors_f1(cells: Grid, vectors: dict[int, sk.Vectors]) -> float:
    return mean_f1(cells, lambda tasks, seed: sk.fit_head("mlp", vectors[seed], tasks, seed))
