"""A cheap student of a costly model: ridge regression to its log probabilities (Hinton et al. 2015).

It sees a text's n-grams, and its words: all of them, and those before and after a mention of the target. With vectors
for the words, what it learns of one word carries over to those like it.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import softmax

from stancekit.contract.task import Prediction
from stancekit.ids import batches
from stancekit.runtime import parallel_map
from stancekit.text.ngrams import ngrams
from stancekit.text.weighting import inverse_frequencies, weighted
from stancekit.text.words import Vocabulary

_VIEW_SCALES = (0.47, 0.3, 0.3)  # Of all words, and of those before and after the target, beside n-grams at 1.
_VECTOR_SCALE = 1.5  # Of a word's vector, beside the word itself at 1.
_DIMENSIONS, _COMMON_WORDS = 256, 8000  # So many principal components, of so many words.
_PENALTY = 1.0
_TOLERANCE = 1e-2  # Of the conjugate gradients.
_SMOOTHING = 1e-3  # Bounds the logarithm of a teacher that is certain.


@dataclass(frozen=True, eq=False)
class Lexicon:
    vocabulary: Vocabulary
    vectors: np.ndarray  # A row for each word. There may be no columns.

    @classmethod
    def of(cls, vocabulary: Vocabulary, vectors: np.ndarray) -> Lexicon:
        """With the vectors centred, at one length, and cut to their principal components."""
        shares = (vocabulary.counts / vocabulary.counts.sum()).astype(np.float32)
        vectors = vectors - shares @ vectors
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
        common = vectors[:_COMMON_WORDS] * np.sqrt(shares[:_COMMON_WORDS, None])
        _, components = np.linalg.eigh(common.T @ common)
        return cls(vocabulary, _VECTOR_SCALE * vectors @ components[:, -_DIMENSIONS:].copy())


class Student:
    """The student on one target. It keeps the inputs of the `near` texts, which it is taught and asked again."""

    def __init__(self, texts: pa.ChunkedArray, near: np.ndarray, target: str, lexicon: Lexicon) -> None:
        self._texts, self._near, self._target, self._lexicon = texts, near, target, lexicon
        counts = ngrams(texts.filter(near), characters=True)
        self._idf = inverse_frequencies([counts])
        self._inputs = self._blocks(texts.filter(near), counts)

    def imitate(self, teacher: Prediction, taught: np.ndarray, everywhere: bool = True) -> Prediction:
        """An answer for every text, from the teacher's for the mask `taught`, which lies among the near ones.

        Unless it is wanted `everywhere`, the other texts get the teacher's average.
        """
        has_text = self._texts.is_valid().to_numpy()
        if not (taught := taught & teacher.covered & has_text).any():
            return Prediction(teacher.probabilities, np.zeros_like(has_text))
        logits = np.log(teacher.probabilities[taught] + _SMOOTHING).astype(np.float32)
        logits -= logits[:, :1]
        mean = logits.mean(0)
        weights = self._fit([block[taught[self._near]] for block in self._inputs], logits - mean)

        def scores(blocks: list[sparse.csr_array]) -> np.ndarray:
            return np.sum([block @ part for block, part in zip(blocks, weights, strict=True)], axis=0)

        def far_scores(rows: np.ndarray) -> np.ndarray:
            texts = self._texts.take(rows)
            return scores(self._blocks(texts, ngrams(texts, characters=True)))

        found = np.zeros(teacher.probabilities.shape)
        found[self._near] = scores(self._inputs)
        if everywhere and len(far := np.flatnonzero(~self._near)):
            found[far] = np.concatenate(list(parallel_map(far_scores, (far[rows] for rows in batches(len(far))))))
        return Prediction(softmax(found + mean, axis=1), has_text)

    def _blocks(self, texts: pa.ChunkedArray, counts: sparse.csr_array) -> list[sparse.csr_array]:
        views = self._lexicon.vocabulary.views(texts, self._target)
        return [weighted(counts, self._idf), *(view * scale for view, scale in zip(views, _VIEW_SCALES, strict=True))]

    def _fit(self, blocks: list[sparse.csr_array], responses: np.ndarray) -> list[np.ndarray]:
        """Each block's weights, from the dual problem. Those of the words' vectors are folded into the words' own."""
        vectors, (grams, *views) = self._lexicon.vectors, blocks
        parts = [sparse.hstack(blocks, "csr"), np.hstack([view @ vectors for view in views])]

        def times_gram(dual: np.ndarray) -> np.ndarray:
            return sum(part @ (part.T @ dual) for part in parts) + _PENALTY * dual

        gram = LinearOperator((len(responses),) * 2, times_gram, dtype=np.float32)
        dual = np.column_stack([cg(gram, response, rtol=_TOLERANCE)[0] for response in responses.T])
        own = [view.T @ dual for view in views]
        return [grams.T @ dual, *(weights + vectors @ (vectors.T @ weights) for weights in own)]
