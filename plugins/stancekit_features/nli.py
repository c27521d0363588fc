"""Entailment of "This text is in favor of TARGET", or of the codebook's sentence. It needs no labels."""

from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import softmax

import stancekit as sk
from stancekit_features import _zero_shot

needs = ["posts.text"]
zero_shot = True
costly = True
_HYPOTHESIS_TOKENS = 16  # Roughly.
_PRIOR_SHOTS = 30  # The answer without shots weighs as much as so many of them.
# Posts read with every hypothesis: while that answer weighs most, and after. Then they are shots, which stay the same
# from one round of reading to the next.
_SAMPLES = (500, 100)


class Options(sk.ModelOptions, frozen=True):
    model: str = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
    favor: str = "This text is in favor of {target}."
    against: str = "The author of this text is against {target}."


def _read(options: Options, texts: list[str], hypotheses: str | list[str]) -> np.ndarray:
    hypotheses = [hypotheses] * len(texts) if isinstance(hypotheses, str) else hypotheses
    return sk.entail(texts, hypotheses, options.model, max_tokens=options.max_tokens, precision=options.precision)


def _passages(posts: pa.Table, options: Options) -> list[str]:
    pairs = zip(posts["text"].to_pylist(), posts["target"].to_pylist(), strict=True)
    return [sk.passage(text, target, max(options.max_tokens - _HYPOTHESIS_TOKENS, 1)) for text, target in pairs]


def _main_hypothesis(target: sk.Target, options: Options) -> str:
    stated = (sentence for name, sentence in target.meanings.items() if sk.meaning(name) == "FAVOR")
    return next(stated, options.favor.replace("{target}", target.name))


@sk.hookimpl
def embed(posts: pa.Table, codebook: dict[str, sk.Target], options: Options) -> sk.Vectors:
    posts = posts.filter(posts["text"].is_valid())
    hypotheses = {name: _main_hypothesis(target, options) for name, target in codebook.items()}
    rows = _read(options, _passages(posts, options), [hypotheses[name] for name in posts["target"].to_pylist()])
    return sk.Vectors.of_posts(posts, rows)


@sk.hookimpl
def embed_words(words: list[str], options: Options) -> np.ndarray:
    return sk.word_vectors(words, options.model, max_tokens=options.max_tokens, precision=options.precision)


@sk.hookimpl
def predict(
    vectors: sk.Vectors, tasks: list[sk.Task], codebook: dict[str, sk.Target], options: Options
) -> list[sk.Prediction]:
    """The coupled head reads the model's last state. The fewer the shots, the more the answer without them counts."""
    posts, classes = tasks[0].posts, tasks[0].classes
    rows = vectors.locate(posts)

    labelled = np.zeros(len(posts), bool)
    for task in tasks:
        labelled[task.train_rows[task.shots]] = True

    @cache
    def zero_shot_logits(target: str, many_shots: bool) -> np.ndarray:
        here = pc.equal(posts["target"], target).to_numpy() & (rows >= 0)
        templates = {"FAVOR": options.favor, "AGAINST": options.against}
        hypotheses = [_zero_shot.hypothesis(codebook[target], name, templates) for name in classes]
        logits = np.zeros((len(posts), len(classes)))
        if here.any():
            texts, states = _passages(posts.filter(here), options), vectors.matrix[rows[here]]
            sample = _zero_shot.sample(texts, labelled[here] & many_shots, _SAMPLES[many_shots])
            logits[here] = _zero_shot.logits(texts, states, hypotheses, partial(_read, options), sample)
        return logits

    predictions = []
    for task, learnt in zip(tasks, sk.fit_head("coupled", vectors, tasks), strict=True):
        shots = task.shots.sum()
        prior = zero_shot_logits(task.destination, bool(shots > _PRIOR_SHOTS))[task.query_rows]
        trust = (shots / (shots + _PRIOR_SHOTS) if shots else 0.5) * learnt.covered[:, None]
        logits = trust * np.log(learnt.probabilities + 1e-9) + (1 - trust) * prior
        predictions.append(sk.Prediction(softmax(logits, axis=1), rows[task.query_rows] >= 0))
    return predictions
