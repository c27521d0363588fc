"""The signs that the counts alone would give: a tie of many contacts passes the 17% rule otherwise than one of few."""

import numpy as np
import pyarrow as pa
from scipy.special import bdtrc

from stancekit.corpus.corpus import Corpus
from stancekit.egonets.signs import NEGATIVE_PERCENT
from stancekit.store.cache import cached
lazy from stancekit.text.screen import NEGATIVE_TEXT, UNDECIDED, screen
lazy from stancekit.text.vader import NEGATIVE, compound

_SAMPLE_ROWS = 20_000  # They give the rate of negative contacts to within a point.
_SAMPLE = """SELECT CASE WHEN kind <> 'retweet' THEN text END AS text, c.count::DOUBLE AS count
    FROM contacts c JOIN active a ON c.user = a.ego AND c.alter = a.alter
    WHERE hash(c.user, c.alter, time, text) % {step} = 0 ORDER BY ALL"""


def chance_of_negative(corpus: Corpus, ties: pa.Table) -> np.ndarray:
    """Each tie's, if every contact were negative at the same rate."""
    if "interactions.text" not in corpus.offers:
        return np.zeros(len(ties))
    rate = _negative_rate(corpus.without_posts(), ties.select(["ego", "alter", "count"]))
    counts, tie = np.unique(np.maximum(np.rint(ties["count"].to_numpy()), 1).astype(int), return_inverse=True)
    return bdtrc(counts * NEGATIVE_PERCENT // 100, counts, rate)[tie]


@cached
def _negative_rate(corpus: Corpus, ties: pa.Table) -> float:
    rows = min(sum(corpus.kinds.values()), int(ties["count"].to_numpy().sum()))
    sample = corpus.sql(_SAMPLE.format(step=max(rows // _SAMPLE_ROWS, 1)), active=ties)
    texts, counts = sample["text"].fill_null("").combine_chunks(), sample["count"].to_numpy()
    verdicts = screen(texts)
    negative, undecided = verdicts == NEGATIVE_TEXT, np.flatnonzero(verdicts == UNDECIDED)
    negative[undecided] = [compound(text) <= NEGATIVE for text in texts.take(undecided).to_pylist()]
    return float(counts @ negative / (counts.sum() or 1))
