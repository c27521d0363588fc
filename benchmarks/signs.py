"""Signs of the active ties, against vaderSentiment on each of their texts, in a process per core."""

import html
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pyarrow as pa
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import stancekit as sk
from benchmarks.common import Corpora, Row, timed
from stancekit.egonets.signs import signs_of
from stancekit.runtime import CORES

TEXTS = """SELECT c.user, c.alter, text, c.count::DOUBLE AS count FROM contacts c
    JOIN ties t ON c.user = t.ego AND c.alter = t.alter WHERE kind <> 'retweet' AND text IS NOT NULL"""


def negative(texts: list[str]) -> list[bool]:
    scores = SentimentIntensityAnalyzer().polarity_scores
    return [scores(html.unescape(t).replace("\u2019", "'").replace("\u2018", "'"))["compound"] <= -0.05 for t in texts]


def theirs(corpus: sk.Corpus, ties: pa.Table, pool: ProcessPoolExecutor) -> list[int]:
    rows, hostile = corpus.sql(TEXTS, ties=ties).to_pydict(), Counter()
    parts = [rows["text"][start : start + 5_000] for start in range(0, len(rows["text"]), 5_000)]
    verdicts = (verdict for part in pool.map(negative, parts) for verdict in part)
    for ego, alter, count, verdict in zip(rows["user"], rows["alter"], rows["count"], verdicts, strict=True):
        hostile[ego, alter] += count * verdict
    return [-1 if 100 * hostile[tie["ego"], tie["alter"]] > 17 * tie["count"] else 1 for tie in ties.to_pylist()]


def measure(corpora: Corpora) -> Iterator[Row]:
    sk.signed_ties(sk.demo())
    with ProcessPoolExecutor(CORES, get_context("fork")) as pool:
        list(pool.map(negative, [["warm"]] * CORES))
        for name, corpus in corpora.items():
            if "interactions.text" in corpus.offers:
                ties = sk.ties(corpus)
                (seconds, signs), (peer_seconds, expected) = (
                    timed(signs_of, corpus, ties),
                    timed(theirs, corpus, ties, pool),
                )
                same = f"same on {(signs == expected).sum():,} of {len(ties):,} ties"
                yield Row("signs", name, "vaderSentiment", peer_seconds, seconds, same)
