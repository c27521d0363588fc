"""The three hooks. A feature implements any of them, and each takes any of the arguments named here."""

from typing import Any

import pluggy

hookspec = pluggy.HookspecMarker("stancekit")
hookimpl = pluggy.HookimplMarker("stancekit")
HOOKS = ("build", "embed", "predict")


@hookspec(firstresult=True)
def build(corpus: Any, options: Any) -> Any:
    """Read the corpus, whose posts carry no labels. Give a graph, table, array, sparse matrix or a dict of them."""


@hookspec(firstresult=True)
def embed(built: Any, posts: Any, options: Any, seed: int) -> Any:
    """Give `Vectors`, or a matrix with one row per row of `posts`. By default, node2vec on the built graph."""


@hookspec(firstresult=True)
def predict(built: Any, vectors: Any, tasks: Any, options: Any, seed: int) -> Any:
    """Give a `Prediction`, or a matrix of probabilities, for each task. By default, the chosen head's."""
