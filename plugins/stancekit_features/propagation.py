"""Labels spread over the contact graph. The shots tell whether a tie joins allies or opponents."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

import stancekit as sk
from stancekit_features._contacts import contact_graph

needs = ["posts.user", "contacts"]


@sk.hookimpl
def build(corpus: sk.Corpus) -> sk.Graph:
    return contact_graph(corpus)


@sk.hookimpl
def predict(built: sk.Graph, tasks: list[sk.Task]) -> list[sk.Prediction]:
    """What reaches a user in one, two and three steps is that user's vector, for the coupled head to weigh."""
    posts = tasks[0].posts
    node = np.asarray(pc.index_in(posts["user"], built.users).fill_null(-1))
    present = np.unique(node[node >= 0])
    scale = sparse.diags_array(built.adjacency.sum(1) ** -0.5)
    step = sparse.csr_array(scale @ built.adjacency @ scale)
    echoes = _echoes(step, np.unique(np.concatenate([node[task.train_rows] for task in tasks]).clip(0)))
    predictions = []
    for task in tasks:
        shots, nodes = task.shots, node[task.train_rows]
        parts = [rows & (nodes >= 0) for rows in (shots, ~shots)]
        seeds = np.hstack([_seeds(len(built), nodes[rows], task.labels[rows], len(task.classes)) for rows in parts])
        arrived, spread = [], seeds
        for echo in echoes:
            spread = step @ spread
            arrived.append(((spread - echo[:, None] * seeds) * scale.diagonal()[:, None])[present])
        vectors = sk.Vectors.of_users(built.users.take(present), np.hstack(arrived))
        taught = replace(task, train_rows=task.train_rows[shots], labels=task.labels[shots]) if shots.any() else task
        predictions += sk.fit_head("coupled", vectors, [taught])
    return predictions


def _seeds(size: int, nodes: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """Each labelled user's class shares, less the mean of such users."""
    seeds = np.zeros((size, classes), np.float32)
    np.add.at(seeds, (nodes, labels), 1)
    if len(known := np.unique(nodes)):
        shares = seeds[known] / seeds[known].sum(1, keepdims=True)
        seeds[known] = shares - shares.mean(0)
    return seeds[:, 1:]


def _echoes(step: sparse.csr_array, nodes: np.ndarray) -> np.ndarray:
    """How much of a user's own label comes back in one, two and three steps. Left in, it would teach nothing."""
    echoes = np.zeros((3, step.shape[0]), np.float32)
    for part in np.array_split(nodes, len(nodes) // 128 + 1):
        rows = step[part]
        echoes[1, part], echoes[2, part] = (rows * rows).sum(1), ((rows @ step) * rows).sum(1)
    return echoes
