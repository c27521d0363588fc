"""Fine-tuning a transformer on the pair (text, target), from fresh weights for every task."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa
lazy import torch

from stancekit.contract.options import Count, ModelOptions, Positive
from stancekit.contract.task import Prediction, Task
from stancekit.hardware import chosen_precision
from stancekit.progress import bar, duration, log
from stancekit.text.models import load_model, torch_device, torch_turn
lazy from stancekit.learning.trainer import Trainer

_TRIAL = 64  # Posts, from which a CPU's time is told.


class FinetuneOptions(ModelOptions, frozen=True):
    """The paper's recipe: AdamW at 3e-5, 40 epochs, batches of 128, dropout 0.2."""

    allows_int8: ClassVar[bool] = False
    epochs: Count = 40
    batch: Count = 128
    rate: Positive = 3e-5
    dropout: float = 0.2


def finetune(tasks: Sequence[Task], options: FinetuneOptions, seed: int) -> list[Prediction]:
    """Train a sequence classifier for each task. On a CPU it first says how long that will take."""
    device = torch_device()
    predictions = []
    with torch_turn, torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        tokenizer, network = load_model(
            options.model,
            "AutoModelForSequenceClassification",
            num_labels=len(tasks[0].classes),
            ignore_mismatched_sizes=True,
        )
        for layer in network.modules():
            if isinstance(layer, torch.nn.Dropout):
                layer.p = options.dropout
        trainer = Trainer(network.to(device), tokenizer, chosen_precision(options.precision, options.allows_int8))
        tokens = partial(_tokens, tokenizer, min(options.max_tokens, tokenizer.model_max_length))
        posts = options.epochs * sum(len(task.train_rows) for task in tasks)
        if device.type == "cpu":
            _announce(trainer, tokens(tasks[0].posts.filter(tasks[0].posts["text"].is_valid())[:_TRIAL]), posts, seed)
        with bar("fine-tuning", posts) as advance:
            for task in tasks:
                torch.manual_seed(seed)
                predictions.append(_solve(trainer, tokens, task, options, seed, advance))
    return predictions


def _tokens(tokenizer: Any, limit: int, posts: pa.Table) -> list[dict]:
    texts = [text[: 32 * limit] for text in posts["text"].to_pylist()]
    encoded = tokenizer(texts, posts["target"].to_pylist(), truncation=True, max_length=limit)
    return [dict(zip(encoded, values, strict=True)) for values in zip(*encoded.values(), strict=True)]


def _announce(trainer: Trainer, sample: list[dict], posts: int, seed: int) -> None:
    start = time.perf_counter()
    trainer.fit([(sample, np.zeros(len(sample), int))], rate=0)
    log.warning(
        "Fine-tuning on a CPU will take about %s for seed %d alone. The frozen encoder takes minutes "
        "in all: use the feature roberta, or --text-feature roberta with a preset.",
        duration((time.perf_counter() - start) / len(sample) * posts),
        seed,
    )


def _solve(
    trainer: Trainer,
    tokens: Callable[[pa.Table], list[dict]],
    task: Task,
    options: FinetuneOptions,
    seed: int,
    advance: Callable[[int], None],
) -> Prediction:
    train, query = task.train, task.query
    known = train["text"].is_valid().to_numpy()
    covered = query["text"].is_valid().to_numpy() & known.any()
    probabilities = np.tile(task.prior, (len(query), 1))
    if not covered.any():
        return Prediction(probabilities, covered)
    texts, labels, rng = tokens(train.filter(known)), task.labels[known], np.random.default_rng(seed)

    def batches() -> Iterator[tuple[list[dict], np.ndarray]]:
        for _ in range(options.epochs):
            for rows in np.split(rng.permutation(len(texts)), range(options.batch, len(texts), options.batch)):
                yield [texts[row] for row in rows], labels[rows]
                advance(len(rows))

    trainer.fit(batches(), options.rate)
    probabilities[covered] = trainer.probabilities(tokens(query.filter(covered)))
    return Prediction(probabilities, covered)
