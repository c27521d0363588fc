"""The paper's experiment from the fastest peer at each stage: python pipeline.py CORPUS CELLS OUT PEERS_PYTHON.

It uses pandas, scikit-learn, vaderSentiment, ensmallen, sentence-transformers and torch, and nothing of stancekit.
CELLS is a JSON file of the rows to train and test on, so that both sides are scored on the same posts.
"""

import html
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import MeanShift
lazy import pandas as pd
lazy import torch
lazy from scipy import sparse
lazy from sentence_transformers import SentenceTransformer
lazy from sklearn.linear_model import Ridge
lazy from sklearn.metrics import f1_score
lazy from threadpoolctl import threadpool_limits
lazy from torch import nn
lazy from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

MODEL = "FacebookAI/roberta-base"
GRAPH_PEER = "ensmallen"  # The fastest at node2vec.
ROUNDS = 10
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()


def torch_head(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, query: np.ndarray, classes: int, seed: int
) -> np.ndarray:
    torch.set_num_threads(1)  # On matrices this small, a second thread only slows it.
    torch.manual_seed(seed)
    x, weights, query = (torch.tensor(array, dtype=torch.float32) for array in (x, weights, query))
    y = torch.tensor(y, dtype=torch.long)
    layers = [nn.Linear(x.shape[1], 128), nn.ReLU(), nn.Dropout(0.2), nn.Linear(128, 64), nn.ReLU(), nn.Dropout(0.2)]
    model = nn.Sequential(*layers, nn.Linear(64, classes))
    optimiser = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9)
    for _ in range(100):
        for batch in torch.randperm(len(x)).split(128):
            optimiser.zero_grad()
            (
                nn.functional.cross_entropy(model(x[batch]), y[batch], reduction="none") * weights[batch]
            ).mean().backward()
            optimiser.step()
    with torch.no_grad():
        return model.eval()(query).softmax(1).numpy()


def graphs(rows: Any, authors: set[str]) -> dict[str, Any]:
    def circles(frequencies: Any) -> np.ndarray:
        model = MeanShift().fit(frequencies.to_numpy()[:, None])
        return np.argsort(np.argsort(-model.cluster_centers_[:, 0]))[model.labels_] + 1

    rows = rows[rows.user != rows.alter].assign(count=rows["count"].fillna(1) if "count" in rows else 1)
    contacts, scores = rows[~rows.kind.isin(["like", "follow"])], SentimentIntensityAnalyzer().polarity_scores
    texts = contacts.text.where(contacts.kind != "retweet").fillna("")
    contacts = contacts.assign(negative=[scores(html.unescape(text))["compound"] <= -0.05 for text in texts])
    ties = contacts.groupby(["user", "alter"], as_index=False).agg(
        count=("count", "sum"), first=("time", "min"), last=("time", "max"), negative=("negative", "mean")
    )
    floor = min(pd.Timedelta(days=182.625), contacts.time.max() - contacts.time.min())
    years = (ties.groupby("user")["last"].transform("max") - ties["first"]).clip(lower=floor) / pd.Timedelta(
        days=365.25
    )
    ties = ties.assign(weight=ties["count"] / years).query("weight >= 1")
    with threadpool_limits(1):  # On so few points, more threads only slow it.
        circle = ties.groupby("user").weight.transform(circles)

    def accounts(edges: Any) -> Any:
        return edges[edges.user.isin(authors)].assign(alter=lambda e: "account " + e.alter, weight=lambda e: e["count"])

    follows = rows[rows.kind == "follow"]
    return {
        "ego": ties,
        "ego-inner": ties[circle <= 2],
        "ego-outer": ties[circle > 2],
        "signed-ego": ties.assign(alter=ties.alter.where(ties.negative <= 0.17, "twin " + ties.alter)),
        "likes": accounts(rows[rows.kind == "like"]),
        "friends": accounts(follows),
        "followers": accounts(follows.rename(columns={"user": "alter", "alter": "user"})),
    }


def node2vec(edges: Any, users: Any, seeds: list[int], python: Path) -> list[np.ndarray]:
    """For each seed, a row for each of `users`; NaN for those who are not in the graph."""
    codes, names = pd.factorize(pd.concat([edges.user, edges.alter]))
    matrix = sparse.csr_matrix((edges.weight.astype(np.float32), codes.reshape(2, -1)), (len(names),) * 2)
    settings = json.dumps({"peer": GRAPH_PEER, "seeds": seeds, "rounds": ROUNDS, "cores": CORES})
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(Path(folder, "graph.npz"), matrix + matrix.T, compressed=False)
        subprocess.run([python, Path(__file__).with_name("graphs.py"), "node2vec", folder, settings], check=True)
        matrices = np.load(Path(folder, "result.npz"))["vectors"]
    return [pd.DataFrame(vectors, names).reindex(users).to_numpy() for vectors in matrices]


def encode(texts: list[str]) -> np.ndarray:
    """In sorted batches, and in bfloat16 where the CPU has it."""
    precision = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    model = SentenceTransformer(MODEL, device="cpu", model_kwargs={"dtype": precision})
    model.max_seq_length = 128
    return model.encode(texts, batch_size=16)


def f1(x: np.ndarray, y: np.ndarray, cell: dict[str, Any]) -> float:
    """The head is told the target as stancekit's is: by the source's correlation with the shots."""
    train, test = np.array(cell["train"]), np.array(cell["test"])
    shots, known, covered = (
        np.arange(len(train)) >= len(train) - cell["shots"],
        ~np.isnan(x[train, 0]),
        ~np.isnan(x[test, 0]),
    )
    predicted = np.full(len(test), np.bincount(y[train[shots]]).argmax())
    train, shots = train[known], shots[known]
    x = (x - x[train].mean(0)) / x[train].std(0)
    scores = Ridge((~shots).sum()).fit(x[train[~shots]], y[train[~shots]]).predict(x[train[shots]])
    relation = np.corrcoef(scores, y[train[shots]])[0, 1]
    labels, weights = (
        np.where(~shots & (relation < 0), 1 - y[train], y[train]),
        np.where(shots, 1, abs(relation) * shots.sum() / (~shots).sum()),
    )
    inputs, query = np.column_stack([x[train], shots]), np.column_stack([x[test[covered]], np.ones(covered.sum())])
    predicted[covered] = torch_head(inputs, labels, weights / weights.mean(), query, 2, cell["seed"]).argmax(1)
    return f1_score(y[test], predicted, average="macro")


def experiment(corpus: Path, cells: list[dict[str, Any]], python: Path) -> dict[str, float]:
    posts = pd.read_parquet(corpus / "posts.parquet").sort_values(["target", "id"], ignore_index=True)
    y, needed = (
        (posts.stance == "AGAINST").to_numpy(int),
        sorted({row for c in cells for row in c["train"] + c["test"]}),
    )
    seeds, scores = sorted({cell["seed"] for cell in cells}), {}
    with ProcessPoolExecutor(CORES, get_context("spawn")) as processes:  # A cell on each core.

        def mean_f1(vectors: list[np.ndarray]) -> float:
            inputs = [vectors[seeds.index(cell["seed"])] for cell in cells]
            return np.mean(list(processes.map(f1, inputs, [y] * len(cells), cells)))

        for name, edges in graphs(pd.read_parquet(corpus / "interactions.parquet"), set(posts.user)).items():
            scores[name] = mean_f1(node2vec(edges, posts.user, seeds, python))
        text = pd.DataFrame(encode(posts.text[needed].tolist()), needed).reindex(posts.index).to_numpy()
        return scores | {"roberta": mean_f1([text] * len(seeds))}


def main() -> None:
    folder, cell_file, out, peers = map(Path, sys.argv[1:])
    out.write_text(json.dumps(experiment(folder, json.loads(cell_file.read_text()), peers)))


if __name__ == "__main__":
    main()
