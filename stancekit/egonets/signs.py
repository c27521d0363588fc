"""Signs of ties, from as few VADER scores as will settle them."""

from functools import lru_cache

import numpy as np
import pyarrow as pa

from stancekit.corpus.corpus import Corpus
from stancekit.egonets.ties import ties
from stancekit.progress import bar
from stancekit.runtime import parallel_map
from stancekit.store.cache import cached
from stancekit.timing import stage

NEGATIVE_PERCENT = 17
_MICRO = 1_000_000  # Counts are summed as integers, so that no order of rows changes a sign.
_TEXTS = f"""SELECT tie, text, (c.count * {_MICRO})::BIGINT AS weight FROM contacts c
    JOIN active a ON c.user = a.ego AND c.alter = a.alter WHERE kind <> 'retweet' AND text IS NOT NULL"""
_DOUBTS_AT_ONCE = 1_000_000


def signed_ties(corpus: Corpus, min_frequency: float = 1.0) -> pa.Table:
    """`ties` with the column `sign`: -1 where over 17% of a tie's interactions are negative, else 1. Cached."""
    active = ties(corpus, min_frequency)
    return active.append_column("sign", pa.array(signs_of(corpus.without_posts(), active)))


@cached
def signs_of(corpus: Corpus, active: pa.Table) -> np.ndarray:
    # How much more negative weight each tie can take before it turns; below 0, it has turned.
    room = np.rint(active["count"].to_numpy() * _MICRO).astype(np.int64) * NEGATIVE_PERCENT // 100
    if "interactions.text" in corpus.offers:
        with stage("signs", items=len(active), unit="ties"):
            _spend(corpus, active, room)
    return np.where(room < 0, -1, 1).astype(np.int8)


def _spend(corpus: Corpus, active: pa.Table, room: np.ndarray) -> None:
    """Take the weight of negative texts from `room`: first those that need no scoring, then the rest."""
    from stancekit.text.screen import screen

    keys = active.select(["ego", "alter"]).append_column("tie", pa.array(np.arange(len(active), dtype=np.int32)))
    doubts: list[pa.RecordBatch] = []

    def screened(batch: pa.RecordBatch) -> tuple[pa.RecordBatch, np.ndarray]:
        batch = batch.filter(room[batch["tie"].to_numpy()] >= 0)
        texts = batch["text"].dictionary_encode()
        return batch, screen(texts.dictionary)[texts.indices.to_numpy()]

    with corpus.connect(active=keys) as db, bar("signs", None) as advance:
        db.execute("SET preserve_insertion_order = false")
        for batch, verdicts in parallel_map(screened, db.sql(_TEXTS).to_arrow_reader(32_768)):
            advance(len(batch))
            negative = batch.filter(verdicts == 1)
            np.subtract.at(room, negative["tie"].to_numpy(), negative["weight"].to_numpy())
            doubts.append(batch.filter(verdicts < 0))
            if sum(map(len, doubts)) > _DOUBTS_AT_ONCE:
                _score(pa.Table.from_batches(doubts), room, last=False)
                doubts = []
    if doubts:
        _score(pa.Table.from_batches(doubts), room, last=True)


def _score(doubts: pa.Table, room: np.ndarray, last: bool) -> None:
    """Score texts whose tie is still open. With no more to come, a tie that they cannot turn is settled too."""
    from stancekit.text.vader import NEGATIVE, compound

    score = lru_cache(maxsize=None)(compound)
    tie, weight = doubts["tie"].to_numpy(), doubts["weight"].to_numpy()
    left = np.zeros_like(room) if last else np.full_like(room, 2**62)
    np.add.at(left, tie, weight)
    for row in doubts.filter((room[tie] >= 0) & (left[tie] > room[tie])).to_pylist():
        if 0 <= room[row["tie"]] < left[row["tie"]]:
            left[row["tie"]] -= row["weight"]
            room[row["tie"]] -= row["weight"] * (score(row["text"]) <= NEGATIVE)
