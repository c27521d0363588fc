"""The training loop that both baselines share."""

from collections.abc import Callable
from typing import Any

import numpy as np

import stancekit as sk


def fit_and_predict(
    task: sk.Task, usable: np.ndarray, make: Callable[[np.ndarray], Any], epochs: int, seed: int
) -> sk.Prediction:
    """Train with Adam. `make` gets the training rows of `task.posts`, and gives a module from rows to logits."""
    import torch

    known, covered = usable[task.train_rows], usable[task.query_rows]
    rows, probabilities = task.train_rows[known], np.tile(task.prior, (len(covered), 1))
    if not len(rows) or not covered.any():
        return sk.Prediction(probabilities, np.zeros_like(covered))
    device, rng = sk.torch_device(), np.random.default_rng(seed)
    torch.manual_seed(seed)
    model = make(rows).to(device)
    labels = torch.as_tensor(task.labels[known], dtype=torch.long, device=device)
    loss = torch.nn.CrossEntropyLoss(1 / torch.bincount(labels, minlength=len(task.classes)).clamp(min=1).float())
    optimiser = torch.optim.Adam(model.parameters(), 1e-3)
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(len(rows)), len(rows) // 64 + 1):
            optimiser.zero_grad()
            loss(model(rows[batch]), labels[batch]).backward()
            optimiser.step()
    with torch.inference_mode():
        parts = np.array_split(task.query_rows[covered], covered.sum() // 256 + 1)
        probabilities[covered] = torch.cat([model.eval()(part) for part in parts]).softmax(1).cpu().numpy()
    return sk.Prediction(probabilities, covered)
