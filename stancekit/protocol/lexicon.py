"""What the students of costly features share: the corpus's words, with the vectors that those features give them."""

from collections.abc import Sequence

import numpy as np

from stancekit.learning.student import Lexicon
from stancekit.protocol import stages
from stancekit.protocol.pool import Pool
from stancekit.registry.feature import Feature
from stancekit.text.words import Vocabulary

_WORDS, _POSTS = 40_000, 50_000  # So many words, the commonest in so many posts.


def lexicon_of(pool: Pool, features: Sequence[Feature]) -> Lexicon:
    sample = pool.shuffled(pool.posts["text"].is_valid().to_numpy(), "lexicon")[:_POSTS]
    vocabulary = Vocabulary(pool.posts["text"].take(sample), _WORDS)
    words = vocabulary.words.to_pylist()
    vectors = [stages.embed_words(feature, words) for feature in features if words and feature.has("embed_words")]
    return Lexicon.of(vocabulary, np.hstack([np.zeros((len(words), 0), np.float32), *vectors]))
