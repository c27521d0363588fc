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
lazy from stancekit.text.screen import NEGATIVE_TEXT, UNDECIDED, screen
lazy from stancekit.text.vader import NEGATIVE, compound

NEGATIVE_PERCENT = 17  # About one in six: Gottman's ratio of five positive interactions to each negative one.
_MICRO = 1_000_000  # Counts are summed as integers, so that no order of rows changes a sign.
_TEXTS = f"""SELECT tie, text, (c.count * {_MICRO})::BIGINT AS weight FROM contacts c
    JOIN active a ON c.user = a.ego AND c.alter = a.alter WHERE kind <> 'retweet' AND text IS NOT NULL"""
_UNDECIDED_AT_ONCE = 1_000_000  # It bounds the memory that texts take while they wait for VADER.
_BATCH_ROWS = 32_768
_UNLIMITED = 2**62  # More than any weight, yet far from overflow.


def signed_ties(corpus: Corpus, min_frequency: float = 1.0) -> pa.Table:
    """`ties` with the column `sign`: -1 where over 17% of a tie's interactions are negative, else 1. Cached."""
    active = ties(corpus, min_frequency)
    return active.append_column("sign", pa.array(signs_of(corpus.without_posts(), active)))


@cached
def signs_of(corpus: Corpus, active: pa.Table) -> np.ndarray:
    total_weight = np.rint(active["count"].to_numpy() * _MICRO).astype(np.int64)
    # How much more negative weight each tie can take before it turns; below 0, it has turned.
    allowance = total_weight * NEGATIVE_PERCENT // 100
    if "interactions.text" in corpus.offers:
        with stage("signs", items=len(active), unit="ties"):
            _subtract_negatives(corpus, active, allowance)
    return np.where(allowance < 0, -1, 1).astype(np.int8)


def _subtract_negatives(corpus: Corpus, active: pa.Table, allowance: np.ndarray) -> None:
    """Take the weight of negative texts from `allowance`: first those that need no scoring, then the rest."""
    keys = active.select(["ego", "alter"]).append_column("tie", pa.array(np.arange(len(active), dtype=np.int32)))
    undecided: list[pa.RecordBatch] = []

    def screened(batch: pa.RecordBatch) -> tuple[pa.RecordBatch, np.ndarray]:
        batch = batch.filter(allowance[batch["tie"].to_numpy()] >= 0)
        texts = batch["text"].dictionary_encode()
        return batch, screen(texts.dictionary)[texts.indices.to_numpy()]

    with corpus.connect(active=keys) as db, bar("signs", None) as advance:
        db.execute("SET preserve_insertion_order = false")
        for batch, verdicts in parallel_map(screened, db.sql(_TEXTS).to_arrow_reader(_BATCH_ROWS)):
            advance(len(batch))
            negative = batch.filter(verdicts == NEGATIVE_TEXT)
            np.subtract.at(allowance, negative["tie"].to_numpy(), negative["weight"].to_numpy())
            undecided.append(batch.filter(verdicts == UNDECIDED))
            if sum(map(len, undecided)) > _UNDECIDED_AT_ONCE:
                _score(pa.Table.from_batches(undecided), allowance, last=False)
                undecided = []
    if undecided:
        _score(pa.Table.from_batches(undecided), allowance, last=True)


def _score(undecided: pa.Table, allowance: np.ndarray, last: bool) -> None:
    """Score texts whose tie is still open. With no more to come, a tie that they cannot turn is settled too."""
    score = lru_cache(maxsize=None)(compound)
    tie, weight = undecided["tie"].to_numpy(), undecided["weight"].to_numpy()
    unscored = np.zeros_like(allowance) if last else np.full_like(allowance, _UNLIMITED)
    np.add.at(unscored, tie, weight)
    still_open = (allowance[tie] >= 0) & (unscored[tie] > allowance[tie])
    for row in undecided.filter(still_open).to_pylist():
        if 0 <= allowance[row["tie"]] < unscored[row["tie"]]:
            unscored[row["tie"]] -= row["weight"]
            allowance[row["tie"]] -= row["weight"] * (score(row["text"]) <= NEGATIVE)
