"""TGA-Net: frozen BERT on (text, target), with attention over the target from the nearest topic cluster."""

import numpy as np
import pyarrow as pa

import stancekit as sk
from stancekit_baselines.training import fit_and_predict

needs = ["posts.text"]
_TARGET_TOKENS = 5


class Options(sk.ModelOptions, frozen=True):
    allows_int8 = False
    model: str = "google-bert/bert-base-uncased"
    clusters: int = 20
    epochs: int = 20


@sk.hookimpl
def embed(posts: pa.Table, options: Options) -> sk.Vectors:
    """For each post: the mean text vector, the idf-weighted one, and the target's first tokens."""
    import torch

    posts, device = posts.filter(posts["text"].is_valid()), sk.torch_device()
    tokenizer, encoder = sk.load_model(options.model)
    half = options.precision == "bfloat16" or (options.precision == "auto" and sk.has_bfloat16(device))
    encoder = encoder.to(device, torch.bfloat16 if half else torch.float32).eval()
    tokens = tokenizer(
        posts["text"].to_pylist(), posts["target"].to_pylist(), truncation=True, max_length=options.max_tokens
    )
    ids = tokens["input_ids"]
    idf = np.log((1 + len(ids)) / np.bincount(np.concatenate([np.unique(row) for row in ids])).clip(1))
    parts = np.zeros((len(ids), 2 + _TARGET_TOKENS, encoder.config.hidden_size), np.float32)
    for rows in np.array_split(np.argsort([len(row) for row in ids], kind="stable"), len(ids) // 32 + 1):
        batch = tokenizer.pad(
            [{name: values[row] for name, values in tokens.items()} for row in rows], return_tensors="pt"
        )
        with torch.inference_mode():
            states = encoder(**batch.to(device)).last_hidden_state.float().cpu().numpy()
        for row, state in zip(rows, states, strict=True):
            text, target = (np.flatnonzero(np.array(tokens.sequence_ids(row)) == side) for side in (0, 1))
            text, target = text if len(text) else np.array([0]), target[:_TARGET_TOKENS]
            parts[row, :2] = state[text].mean(0), np.average(state[text], 0, idf[np.array(ids[row])[text]])
            parts[row, 2 : 2 + len(target)] = state[target]
    return sk.Vectors.of_posts(posts, parts.reshape(len(ids), -1))


@sk.hookimpl
def predict(vectors: sk.Vectors, tasks: list[sk.Task], options: Options, seed: int) -> list[sk.Prediction]:
    from stancekit_baselines.networks import TGANet

    rows, classes = vectors.locate(tasks[0].posts), len(tasks[0].classes)
    parts = vectors.matrix[rows].reshape(len(rows), 2 + _TARGET_TOKENS, -1)
    return [
        fit_and_predict(
            task, rows >= 0, lambda train: TGANet(parts, train, options.clusters, classes), options.epochs, seed
        )
        for task in tasks
    ]
