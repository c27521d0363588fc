"""A text's words as sparse rows: all of them, and those on either side of where it names a target."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from stancekit.text.passages import stems
from stancekit.text.weighting import unit_rows

_PUNCTUATION = "!\"$%&'()*+,-./:;<=>?[\\]^_`{|}~\u2018\u2019\u201c\u201d\u2026\xa1\xbf"  # Not # or @.
_LONGEST = 40  # Characters.
_REACH = 4  # Words from a mention, over which the weight falls to 1/e.


def _words(texts: Any) -> tuple[pa.Array, np.ndarray]:
    """Every word in order, and the row of its text."""
    parts = pc.utf8_split_whitespace(pc.utf8_lower(texts.combine_chunks()))
    return pc.utf8_trim(parts.flatten(), _PUNCTUATION), pc.list_parent_indices(parts).to_numpy()


class Vocabulary:
    """The `size` commonest words of some texts."""

    def __init__(self, texts: pa.ChunkedArray, size: int) -> None:
        words, _ = _words(texts)
        lengths = pc.utf8_length(words).to_numpy()
        counted = words.filter((lengths > 0) & (lengths <= _LONGEST)).value_counts()
        commonest = counted.take(np.argsort(-counted.field("counts").to_numpy(), kind="stable")[:size])
        self.words, self.counts = commonest.field("values"), commonest.field("counts").to_numpy()
        self._idf = np.log1p(len(texts) / self.counts).astype(np.float32)

    def views(self, texts: pa.ChunkedArray, target: str) -> Iterator[sparse.csr_array]:
        """All words, those before a mention of the target, and those after one: by rarity, in rows of length 1."""
        words, rows = _words(texts)
        columns = pc.index_in(words, self.words).fill_null(-1).to_numpy()
        rows, columns = rows[columns >= 0], columns[columns >= 0]
        names = np.zeros(len(self.words), bool)
        for stem in stems(target):  # Anywhere in a word, as in a hashtag.
            names |= pc.match_substring(self.words, stem).to_numpy(zero_copy_only=False)
        mentions = names[columns]
        for weights in np.ones(len(rows)), _nearness(mentions[::-1], rows[::-1])[::-1], _nearness(mentions, rows):
            kept = weights > 0
            entries = weights[kept] * self._idf[columns[kept]], (rows[kept], columns[kept])
            yield unit_rows(sparse.coo_array(entries, (len(texts), len(self.words))))


def _nearness(mentions: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each word's weight by its distance from the last mention in its text; 0 if there has been none."""
    places = np.arange(len(rows))
    last = np.maximum.accumulate(np.where(mentions, places, 0))
    return np.exp((last - places) / _REACH) * (mentions[last] & (rows[last] == rows))
