import numpy as np
from hypothesis import given, strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

import stancekit as sk


@given(st.lists(st.text("abC\u00e9#@ ,!", max_size=30), max_size=6))
def test_word_counts_equal_scikit_learns(texts):
    texts = [*texts, "a b"]
    ours, theirs = sk.ngrams(texts), CountVectorizer(token_pattern=r"[\w#@]+", ngram_range=(1, 2)).fit_transform(texts)
    assert ((ours @ ours.T).toarray() == (theirs @ theirs.T).toarray()).all()


@given(st.lists(st.text(max_size=40) | st.none(), min_size=1, max_size=5))
def test_any_text_gives_finite_rows(texts):
    assert np.isfinite(sk.tfidf(sk.ngrams(texts, characters=True)).data).all()


def test_character_runs_relate_inflections_and_emoji_are_words():
    plain, runs = (sk.ngrams(["voting", "voted", "yes\U0001f600", "\U0001f600"], flag) for flag in (False, True))
    assert (plain @ plain.T)[0, 1] == 0 < (runs @ runs.T)[0, 1]
    assert (plain @ plain.T)[2, 3] == 1


def test_tfidf_equals_scikit_learns_on_log_counts():
    counts = np.random.default_rng(0).poisson(0.7, (30, 12))
    np.testing.assert_allclose(
        sk.tfidf(counts).toarray(), TfidfTransformer().fit_transform(np.log1p(counts)).toarray(), atol=1e-6
    )
