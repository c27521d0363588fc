"""AdamW on a sequence classifier. The network computes in its own precision, and its weights are kept in float32."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from stancekit.learning.classifiers import TEXTS, Lined, Tokens, classifier_of
from stancekit.learning.replay import Replayed
from stancekit.simd import padded


class Trainer:
    """All weights lie in one vector, so that a step updates them in one pass."""

    def __init__(self, network: Any, tokenizer: Any, precision: str) -> None:
        self._network, self._device = network, network.device
        self._pretrained = parameters_to_vector(network.parameters()).detach()
        self._rounded = self._pretrained.to(getattr(torch, precision), copy=True)
        vector_to_parameters(self._rounded, network.parameters())
        self._gradient = torch.empty_like(self._pretrained)
        self._pieces = self._gradient.split([parameter.numel() for parameter in network.parameters()])
        self._classifier = classifier_of(network, tokenizer)
        replays = self._device.type == "cuda" and isinstance(self._classifier, Lined)
        self._backward: Callable[..., None] = (
            Replayed(self._differentiate, self._device) if replays else self._differentiate
        )

    def fit(self, batches: Iterable[tuple[list[Tokens], np.ndarray]], rate: float) -> None:
        """From the pretrained weights, a step for each batch of texts and labels."""
        weights, total = self._pretrained.clone(), torch.empty_like(self._pretrained)
        optimiser = torch.optim.AdamW([weights], rate, fused=self._device.type in ("cpu", "cuda"))
        self._network.train()
        self._rounded.copy_(weights)
        for texts, labels in batches:
            parts = list(self._classifier.parts(texts))
            weights.grad = self._gradient if len(parts) == 1 else total.zero_()
            for rows, part in parts:
                shares = np.zeros((padded(len(rows), TEXTS), self._network.config.num_labels), np.float32)
                shares[np.arange(len(rows)), labels[rows]] = 1 / len(texts)
                self._backward(shares=torch.from_numpy(shares), **part)
                if len(parts) > 1:
                    total += self._gradient
            optimiser.step()
            self._rounded.copy_(weights)

    def probabilities(self, texts: list[Tokens]) -> np.ndarray:
        found = np.empty((len(texts), self._network.config.num_labels))
        self._network.eval()
        with torch.no_grad():
            for rows, part in self._classifier.parts(texts):
                found[rows] = self._logits(part)[: len(rows)].softmax(1).cpu().numpy()
        return found

    def _logits(self, part: dict[str, Any]) -> Any:
        return self._classifier(**{name: tensor.to(self._device) for name, tensor in part.items()}).float()

    def _differentiate(self, shares: Any, **part: Any) -> None:
        """The cross-entropy's gradient. `shares` has each text's part of the loss, in the column of its label."""
        logits = self._logits(part)
        loss = torch.nn.functional.cross_entropy(logits, shares[: len(logits)].to(self._device), reduction="sum")
        gradients = torch.autograd.grad(loss, list(self._network.parameters()), materialize_grads=True)
        torch._foreach_copy_(self._pieces, [gradient.flatten() for gradient in gradients])
