"""Running one stage of a feature: timed, cached on the inputs that it takes, and with its result checked."""

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from stancekit import runtime
from stancekit.contract.task import Prediction, Task
from stancekit.contract.vectors import Vectors
from stancekit.corpus.codebook import Codebook
from stancekit.corpus.corpus import Corpus
from stancekit.graph.graph import Graph
from stancekit.graph.node2vec import check_node2vec_memory
from stancekit.hardware import device_stamp
from stancekit.registry import returns
from stancekit.registry.defaults import graph_options
from stancekit.registry.feature import Feature
from stancekit.registry.head import Head, installed_heads_stamp
from stancekit.store.cache import key_of, remember
from stancekit.store.codec import digest
from stancekit.timing import stage

# A plugin may seed a global generator, as np.random.seed does, so its seeded hooks take turns.
_global_generators = threading.Lock()


@dataclass(frozen=True, eq=False)
class Built:
    """What `build` gave, with the hash that stands for it in the keys of later stages."""

    value: Any
    fingerprint: str


def build(feature: Feature, corpus: Corpus, codebook: Codebook) -> Built:
    if not feature.has("build"):
        return Built(None, "")
    visible, rows = corpus.unlabelled(feature.post_columns(corpus)), sum(corpus.kinds.values()) + len(corpus.posts)
    with stage(feature.name, "build", items=rows, unit="rows"), feature.blamed("build"):
        value = _cached(feature, "build", returns.as_plain, corpus=visible, codebook=codebook)
        return Built(value, digest(value) if runtime.current().cache else "")


def embed(feature: Feature, built: Built, posts: pa.Table, codebook: Codebook, seed: int) -> Vectors | None:
    if not feature.takes("predict", "vectors"):
        return None
    if isinstance(built.value, Vectors) and not feature.implements("embed"):
        return built.value
    items, unit = (len(posts), "posts") if feature.implements("embed") else (len(built.value), "nodes")
    with stage(feature.name, "embed", items=items, unit=unit), feature.blamed("embed"):
        inputs = {"built": built, "posts": posts, "codebook": codebook, "seed": seed}
        return _cached(feature, "embed", lambda given: returns.as_vectors(given, posts), **inputs)


def predict(
    feature: Feature, built: Built, vectors: Vectors | None, tasks: Sequence[Task], head: Head, codebook: Codebook
) -> list[Prediction]:
    """The tasks share their posts and their seed."""
    inputs = {"built": built, "vectors": vectors, "tasks": list(tasks), "head": head, "codebook": codebook}

    def also() -> list[Any]:
        """A hook may call any installed head by name, so their code is part of the key."""
        return [tasks[0].posts, installed_heads_stamp() if feature.implements("predict") else None]

    with stage(feature.name, "predict", items=len(tasks), unit="tasks"), feature.blamed("predict"):
        return _cached(
            feature, "predict", lambda given: returns.as_predictions(given, tasks), also, seed=tasks[0].seed, **inputs
        )


def embed_words(feature: Feature, words: list[str]) -> np.ndarray:
    with stage(feature.name, "embed_words", items=len(words), unit="words"), feature.blamed("embed_words"):
        return _cached(feature, "embed_words", lambda given: returns.as_word_vectors(given, words), words=words)


def check_memory(feature: Feature, built: Built, at_once: int) -> None:
    """Refuse beforehand if this machine cannot hold node2vec for so many seeds."""
    by_node2vec = feature.has("embed") and not feature.implements("embed") and isinstance(built.value, Graph)
    if by_node2vec and not runtime.current().scheduler:
        options = graph_options(feature.options)
        check_node2vec_memory(built.value, options.dimensions, options.length, at_once)


def _cached(
    feature: Feature, hook: str, check: Callable[[Any], Any], also: Callable[[], Any] = list, **inputs: Any
) -> Any:
    def compute() -> Any:
        arguments = {name: value.value if isinstance(value, Built) else value for name, value in inputs.items()}
        seeded = feature.implements(hook) and feature.takes(hook, "seed")
        with _global_generators if seeded else nullcontext():
            return check(feature.call(hook, **arguments))

    if hook in feature.uncached:
        return compute()
    taken = {name: value for name, value in inputs.items() if feature.takes(hook, name)}
    return remember(key_of(lambda: [feature, hook, taken, also(), device_stamp()]), compute)
