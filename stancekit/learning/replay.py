"""CUDA graphs. A step of training is a thousand small kernels, which Python launches slower than a GPU runs them."""

from collections.abc import Callable
from typing import Any

import torch


class Replayed:
    """A function of tensors, recorded once for each set of shapes. It may only overwrite tensors that outlive it."""

    def __init__(self, function: Callable[..., None], device: Any) -> None:
        self._function, self._device = function, device
        self._stream, self._memory = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()
        self._recorded: dict[tuple, tuple[Any, dict[str, Any]]] = {}

    def __call__(self, **tensors: Any) -> None:
        shapes = tuple(tensor.shape for tensor in tensors.values())
        with torch.cuda.device(self._device):
            if shapes not in self._recorded:
                self._recorded[shapes] = self._record(tensors)
            graph, inputs = self._recorded[shapes]
            for name, tensor in tensors.items():
                inputs[name].copy_(tensor.pin_memory(), non_blocking=True)
            graph.replay()

    def _record(self, tensors: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        graph, inputs = torch.cuda.CUDAGraph(), {name: tensor.to(self._device) for name, tensor in tensors.items()}
        torch.cuda.synchronize()
        with torch.random.fork_rng([self._device]):  # So that dropout does not depend on which shapes came before.
            with torch.cuda.stream(self._stream):
                self._function(**inputs)  # Libraries choose and load their kernels on first use.
            with torch.cuda.graph(graph, self._memory, self._stream, capture_error_mode="thread_local"):
                self._function(**inputs)
        return graph, inputs
