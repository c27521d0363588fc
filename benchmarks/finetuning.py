"""Cells of the paper's fine-tuning on a GPU, against the transformers `Trainer`: as it comes, and tuned for speed."""

import sys
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
lazy import transformers

import stancekit as sk
from benchmarks.common import Corpora, Row, timed
from benchmarks.quality import most_shots
from stancekit.scores.metrics import score

SEED = 24
TUNED = {
    "bf16": True,
    "train_sampling_strategy": "group_by_length",
    "max_grad_norm": 0,
    "logging_nan_inf_filter": False,
    "per_device_eval_batch_size": 256,
}
# Each peer's arguments besides the recipe, and how many cells it trains.
PEERS = {"Trainer, in bfloat16 on batches of like length": (TUNED, 3), "Trainer, with its defaults": ({}, 1)}


def theirs(task: sk.Task, options: sk.FinetuneOptions, settings: dict[str, Any]) -> np.ndarray:
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.model)
    dropout = dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), options.dropout)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        options.model, num_labels=len(task.classes), **dropout
    )
    train, query = (
        [dict(tokenizer(post["text"], post["target"], truncation=True, max_length=128)) for post in table.to_pylist()]
        for table in (task.train, task.query)
    )
    train = [row | {"label": int(label)} for row, label in zip(train, task.labels, strict=True)]
    recipe = {
        "learning_rate": options.rate,
        "lr_scheduler_type": "constant",
        "weight_decay": 0.01,
        "num_train_epochs": options.epochs,
        "per_device_train_batch_size": options.batch,
    }
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(folder, save_strategy="no", disable_tqdm=True, **recipe, **settings)
        padding = transformers.DataCollatorWithPadding(tokenizer, pad_to_multiple_of=16 if settings else None)
        trainer = transformers.Trainer(model, arguments, padding, train)
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
        return trainer.predict(query).predictions


def compare(name: str, corpus: sk.Corpus, options: sk.FinetuneOptions, peer: str) -> Row:
    settings, count = PEERS[peer]
    tasks, truths = zip(*most_shots(corpus, SEED)[SEED][:count], strict=True)

    def f1(answers: list[np.ndarray]) -> float:
        pairs = zip(truths, answers, strict=True)
        return float(np.mean([score(truth, x.argmax(1), tasks[0].classes)["macro_f1"] for truth, x in pairs]))

    # Neither side pays for imports, or for starting the device and its libraries.
    briefly = sk.FinetuneOptions(options.model, epochs=1)
    sk.finetune(tasks[:1], briefly, SEED)
    theirs(tasks[0], briefly, settings)
    seconds, ours = timed(sk.finetune, tasks, options, SEED)
    peer_seconds, logits = timed(lambda: [theirs(task, options, settings) for task in tasks])
    quality = f"F1 {f1([each.probabilities for each in ours]):.3f}, peer {f1(logits):.3f}"
    return Row(f"fine-tuning, cells: {len(tasks)}", name, peer, peer_seconds, seconds, quality)


def measure(corpora: Corpora) -> Iterator[Row]:
    if sk.torch_device().type != "cuda":
        print("Fine-tuning is measured on a GPU only, and there is none.", file=sys.stderr)
        return
    for peer in PEERS:
        yield compare(*next(iter(corpora.items())), sk.FinetuneOptions(), peer)
