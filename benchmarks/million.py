"""The default `predict` on a million posts, against transformers reading each, scaled from a sample.

The posts are synthetic: each joins the halves of two real ones of the first corpus, with one target and stance. Their
authors and a million interactions say nothing of stance, so every member runs and `nli` reads its whole budget.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from benchmarks.common import Corpora, Row
from benchmarks.entailment import best_peer
from benchmarks.reading import LABELS, predicted, write_study
from stancekit.corpus.demo import synthetic_interactions
from stancekit_features.nli import Options

POSTS, SAMPLE, POSTS_PER_AUTHOR = 1_000_000, 1000, 5


def spliced(real: pd.DataFrame) -> pd.DataFrame:
    rng, parts = np.random.default_rng(0), []
    for (target, stance), group in real.groupby(["target", "stance"]):
        words = [text.split() for text in group["text"]]
        starts, ends = ([" ".join(w[: len(w) // 2]) for w in words], [" ".join(w[len(w) // 2 :]) for w in words])
        pairs = rng.integers(len(group), size=(round(POSTS * len(group) / len(real)), 2)).tolist()
        parts.append(
            pd.DataFrame({"target": target, "stance": stance, "text": [f"{starts[a]} {ends[b]}" for a, b in pairs]})
        )
    posts = pd.concat(parts, ignore_index=True)
    authors = (len(posts) // POSTS_PER_AUTHOR * rng.random(len(posts)) ** 2).astype(int)
    return posts.assign(id=[f"p{n}" for n in rng.permutation(len(posts))], user=[f"u{n}" for n in authors])


def measure(corpora: Corpora) -> Iterator[Row]:
    name, corpus = next(iter(corpora.items()))
    truth = spliced(corpus.posts.to_pandas())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_study(truth, folder, LABELS)
        pq.write_table(synthetic_interactions(POSTS // POSTS_PER_AUTHOR, POSTS, 0), folder / "interactions.parquet")
        seconds, peak, f1 = predicted(truth, folder, "cache", folder / "interactions.parquet")
    texts = truth["text"].sample(SAMPLE, random_state=0).tolist()
    hypothesis = Options().favor.replace("{target}", corpus.targets[0])
    peer, peer_seconds, _ = best_peer([(text, hypothesis) for text in texts])
    quality = f"{peak / 1e9:.1f} GB; F1 {f1:.3f} on synthetic posts"
    yield Row(f"predict, {len(truth):,} posts", name, peer, peer_seconds * len(truth) / SAMPLE, seconds, quality)
