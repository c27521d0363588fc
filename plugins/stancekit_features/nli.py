"""Entailment of "This text is in favor of TARGET". It needs no labels, and improves with them."""

import numpy as np
import pyarrow as pa

import stancekit as sk

needs = ["posts.text"]


class Options(sk.ModelOptions, frozen=True):
    model: str = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
    favor: str = "This text is in favor of {target}."
    against: str = "The author of this text is against {target}."


def _entailed(posts: pa.Table, hypothesis: str, options: Options) -> np.ndarray:
    hypotheses = [hypothesis.replace("{target}", target) for target in posts["target"].to_pylist()]
    texts = posts["text"].to_pylist()
    return sk.entail(texts, hypotheses, options.model, max_tokens=options.max_tokens, precision=options.precision)


@sk.hookimpl
def embed(posts: pa.Table, options: Options) -> sk.Vectors:
    posts = posts.filter(posts["text"].is_valid())
    return sk.Vectors.of_posts(posts, _entailed(posts, options.favor, options))


@sk.hookimpl
def predict(vectors: sk.Vectors, tasks: list[sk.Task], options: Options) -> list[sk.Prediction]:
    """With labels, the coupled head reads the model's last state. Without, the two hypotheses compete."""
    learnt = iter(sk.fit_head("coupled", vectors, [task for task in tasks if len(task.labels)]))
    return [next(learnt) if len(task.labels) else _zero_shot(task, options) for task in tasks]


def _zero_shot(task: sk.Task, options: Options) -> sk.Prediction:
    covered = task.query["text"].is_valid().to_numpy()
    favor, against = (_entailed(task.query.filter(covered), h, options)[:, 0] for h in (options.favor, options.against))
    odds = {"FAVOR": favor, "AGAINST": against, "NONE": np.full(len(favor), -5.0)}
    probabilities = np.ones((len(covered), len(task.classes)))
    probabilities[covered] = np.exp(np.column_stack([odds[name] for name in task.classes]) / 6)  # They run to ±10.
    return sk.Prediction(probabilities / probabilities.sum(1, keepdims=True), covered)
