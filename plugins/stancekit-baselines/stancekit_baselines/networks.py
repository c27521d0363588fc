"""The two networks. Each holds the inputs of all posts, and is called with row numbers."""

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster, ward
from torch import nn

_WIDTH = 64


def _classifier(inputs: int, classes: int) -> nn.Module:
    return nn.Sequential(nn.Dropout(0.3), nn.Linear(inputs, 128), nn.Tanh(), nn.Linear(128, classes))


class _BiLSTM(nn.Module):
    """Two LSTMs, the second on each row reversed within its length, so that padding reaches neither."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.sides = nn.ModuleList(nn.LSTM(inputs, _WIDTH, batch_first=True) for _ in range(2))

    def forward(self, x: torch.Tensor, lengths: torch.Tensor, starts: tuple = (None, None)) -> torch.Tensor:
        places, rows = torch.arange(x.shape[1], device=x.device), torch.arange(len(x), device=x.device)[:, None]
        mirror = torch.where(places < lengths[:, None], lengths[:, None] - 1 - places, places)
        ahead, back = self.sides[0](x, starts[0])[0], self.sides[1](x[rows, mirror], starts[1])[0]
        return torch.cat([ahead, back[rows, mirror]], 2)


class CrossNet(nn.Module):
    def __init__(self, words: np.ndarray, texts: list[list[int]], targets: list[list[int]], classes: int) -> None:
        super().__init__()
        self.texts, self.targets = texts, targets
        self.words = nn.Sequential(nn.Embedding.from_pretrained(torch.tensor(words)), nn.Dropout(0.2))
        self.target_reader = nn.LSTM(words.shape[1], _WIDTH, batch_first=True, bidirectional=True)
        self.text_reader = _BiLSTM(words.shape[1])
        self.attention = nn.Sequential(nn.Linear(2 * _WIDTH, _WIDTH), nn.Tanh(), nn.Linear(_WIDTH, 1))
        self.classifier = _classifier(2 * _WIDTH, classes)

    def _embedded(self, tokens: list[list[int]], rows: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        device = self.words[0].weight.device
        padded = nn.utils.rnn.pad_sequence([torch.tensor(tokens[row]) for row in rows], batch_first=True)
        return self.words(padded.to(device)), torch.tensor([len(tokens[row]) for row in rows], device=device)

    def forward(self, rows: np.ndarray) -> torch.Tensor:
        target, lengths = self._embedded(self.targets, rows)
        packed = nn.utils.rnn.pack_padded_sequence(target, lengths.cpu(), batch_first=True, enforce_sorted=False)
        hidden, cell = self.target_reader(packed)[1]
        text, lengths = self._embedded(self.texts, rows)
        states = self.text_reader(text, lengths, tuple((hidden[[side]], cell[[side]]) for side in range(2)))
        padding = torch.arange(states.shape[1], device=states.device) >= lengths[:, None]
        weights = self.attention(states).masked_fill(padding[..., None], -torch.inf).softmax(1)
        return self.classifier((weights * states).sum(1))


class TGANet(nn.Module):
    """`parts` has, for each post, the mean text vector, the idf-weighted one, then the target's tokens or zeros."""

    def __init__(self, parts: np.ndarray, train: np.ndarray, clusters: int, classes: int) -> None:
        super().__init__()
        present = parts[:, 2:].any(2)
        joined = np.hstack([parts[:, 1], parts[:, 2:].sum(1) / np.maximum(present.sum(1, keepdims=True), 1)])
        groups = fcluster(ward(joined[train]), clusters, "maxclust") if len(train) > 1 else np.ones(1)
        centroids = np.stack([joined[train][groups == group].mean(0) for group in np.unique(groups)])
        nearest = ((centroids**2).sum(1) - 2 * joined @ centroids.T).argmin(1)
        for name, value in {
            "parts": parts,
            "present": present,
            "topics": centroids[nearest].astype(np.float32),
        }.items():
            self.register_buffer(name, torch.as_tensor(value), persistent=False)
        self.query = nn.Linear(joined.shape[1], parts.shape[2], bias=False)
        self.classifier = _classifier(2 * parts.shape[2], classes)

    def forward(self, rows: np.ndarray) -> torch.Tensor:
        text, tokens = self.parts[rows, 0], self.parts[rows, 2:]
        scores = (tokens @ self.query(self.topics[rows])[..., None]) / tokens.shape[2] ** 0.5
        weights = scores.masked_fill(~self.present[rows, :, None], -1e9).softmax(1)
        return self.classifier(torch.cat([text, (weights * tokens).sum(1)], 1))
