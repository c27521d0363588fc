"""Fine-tuning a transformer on the pair (text, target), from fresh weights for every task."""

import copy
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from stancekit.contract.options import Count, ModelOptions, Positive
from stancekit.contract.task import Prediction, Task
from stancekit.hardware import chosen_precision
from stancekit.progress import bar, duration, log
from stancekit.text.models import load_model, torch_device, torch_turn


class FinetuneOptions(ModelOptions, frozen=True):
    """The paper's recipe: AdamW at 3e-5, 40 epochs, batches of 128, dropout 0.2."""

    allows_int8: ClassVar[bool] = False
    epochs: Count = 40
    batch: Count = 128
    rate: Positive = 3e-5
    dropout: float = 0.2


@dataclass(frozen=True)
class _Trainer:
    tokenizer: Any
    device: Any
    options: FinetuneOptions

    def logits(self, network: Any, tokens: list[dict], rows: np.ndarray) -> Iterator[tuple[np.ndarray, Any]]:
        """The rows' logits, in parts of like length: less padding, and a batch that fits a laptop's memory."""
        import torch

        half = chosen_precision(self.options.precision, self.options.allows_int8) == "bfloat16"
        rows = rows[np.argsort([len(tokens[row]["input_ids"]) for row in rows], kind="stable")]
        for part in np.array_split(rows, -(-len(rows) // (16 if self.device.type == "cpu" else 64))):
            batch = self.tokenizer.pad([tokens[row] for row in part], return_tensors="pt").to(self.device)
            with torch.autocast(self.device.type, torch.bfloat16, enabled=half):
                logits = network(**batch).logits
            yield part, logits.float()

    def tokens(self, posts: pa.Table) -> list[dict]:
        limit = min(self.options.max_tokens, self.tokenizer.model_max_length)
        texts = [text[: 32 * limit] for text in posts["text"].to_pylist()]
        encoded = self.tokenizer(texts, posts["target"].to_pylist(), truncation=True, max_length=limit)
        return [dict(zip(encoded, values, strict=True)) for values in zip(*encoded.values(), strict=True)]

    def backward(self, network: Any, tokens: list[dict], labels: np.ndarray, batch: np.ndarray) -> None:
        import torch

        for part, logits in self.logits(network, tokens, batch):
            truth = torch.as_tensor(labels[part], dtype=torch.long, device=self.device)
            (torch.nn.functional.cross_entropy(logits, truth, reduction="sum") / len(batch)).backward()


def finetune(tasks: Sequence[Task], options: FinetuneOptions, seed: int) -> list[Prediction]:
    """Train a sequence classifier for each task. On a CPU it first says how long that will take."""
    import torch

    device = torch_device()
    predictions = []
    with torch_turn, torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        tokenizer, fresh = load_model(
            options.model,
            "AutoModelForSequenceClassification",
            num_labels=len(tasks[0].classes),
            ignore_mismatched_sizes=True,
        )
        for layer in fresh.modules():
            if isinstance(layer, torch.nn.Dropout):
                layer.p = options.dropout
        trainer = _Trainer(tokenizer, device, options)
        posts = options.epochs * sum(len(task.train_rows) for task in tasks)
        if device.type == "cpu":
            _announce(trainer, fresh, tasks, posts, seed)
        with bar("fine-tuning", posts) as advance:
            for task in tasks:
                torch.manual_seed(seed)
                predictions.append(_solve(trainer, copy.deepcopy(fresh).to(device), task, seed, advance))
    return predictions


def _announce(trainer: _Trainer, fresh: Any, tasks: Sequence[Task], posts: int, seed: int) -> None:
    sample = tasks[0].posts.filter(tasks[0].posts["text"].is_valid()).slice(0, 16)
    tokens, network, start = trainer.tokens(sample), copy.deepcopy(fresh).train(), time.perf_counter()
    trainer.backward(network, tokens, np.zeros(len(tokens), int), np.arange(len(tokens)))
    seconds = (time.perf_counter() - start) / len(tokens) * posts
    log.warning(
        "Fine-tuning on a CPU will take about %s for seed %d alone. The frozen encoder takes minutes "
        "in all: use the feature roberta, or --text-feature roberta with a preset.",
        duration(seconds),
        seed,
    )


def _solve(trainer: _Trainer, network: Any, task: Task, seed: int, advance: Any) -> Prediction:
    import torch

    options, train, query = trainer.options, task.train, task.query
    known = train["text"].is_valid().to_numpy()
    covered = query["text"].is_valid().to_numpy() & known.any()
    probabilities = np.tile(task.prior, (len(query), 1))
    if not covered.any():
        return Prediction(probabilities, covered)
    tokens, labels, rng = trainer.tokens(train.filter(known)), task.labels[known], np.random.default_rng(seed)
    optimiser = torch.optim.AdamW(
        network.train().parameters(), options.rate, fused=trainer.device.type in ("cpu", "cuda")
    )
    for _ in range(options.epochs):
        for batch in np.split(rng.permutation(len(tokens)), range(options.batch, len(tokens), options.batch)):
            trainer.backward(network, tokens, labels, batch)
            optimiser.step()
            optimiser.zero_grad()
            advance(len(batch))
    rows, tokens = np.flatnonzero(covered), trainer.tokens(query.filter(covered))
    with torch.inference_mode():
        for part, logits in trainer.logits(network.eval(), tokens, np.arange(len(rows))):
            probabilities[rows[part]] = logits.softmax(1).cpu().numpy()
    return Prediction(probabilities, covered)
