import numpy as np
import pyarrow as pa
from hypothesis import given, settings, strategies as st
from vaderSentiment import vaderSentiment as vader

import stancekit as sk
from stancekit.text.screen import screen
from stancekit.text.vader import clean, compound

PLAIN = vader.SentimentIntensityAnalyzer()
RULES = "no not never so this without doubt least at very but BUT kind of sort or nor isn't isn\u2019t the a to for"
RATED = "good GOOD bad BAD! love hate ok meh cry. sorry fine REALLY barely :) :( <3 &lt;3 ??? !! \U0001f621 W\u0130N"
WORDS = [
    *RULES.split(),
    *RATED.split(),
    *vader.SPECIAL_CASES,
    "just enough",
    "\u00a0",
    "table",
    "chair",
    "x\U0001f600y",
    "\x1c",
]
texts = st.lists(
    st.sampled_from(WORDS) | st.sampled_from(sorted(PLAIN.lexicon)) | st.text(max_size=3), max_size=12
).map(" ".join)


def plain(text):
    return PLAIN.polarity_scores(clean(text))["compound"]


@settings(max_examples=300)
@given(texts)
def test_the_linear_time_scorer_gives_vaders_scores(text):
    assert compound(text) == plain(text)


@given(st.lists(texts, max_size=10))
def test_the_screen_never_contradicts_vader(batch):
    for text, verdict in zip(batch, screen(pa.array(batch, pa.string())), strict=True):
        assert verdict in (-1, plain(text) <= -0.05)


def test_the_screen_is_right_and_useful_on_dense_rule_words():
    rng = np.random.default_rng(0)
    batch = [" ".join(rng.choice(WORDS, rng.integers(1, 7))) for _ in range(20_000)]
    verdicts, negative = screen(pa.array(batch)), np.array([plain(text) <= -0.05 for text in batch])
    assert (verdicts == negative)[verdicts >= 0].all()
    assert (verdicts >= 0).mean() > 0.3


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("abc"), texts, st.integers(1, 6)), min_size=1, max_size=25))
def test_signs_equal_those_from_scoring_every_text(rows):
    alters, bodies, counts = zip(*rows, strict=True)
    table = pa.table({"user": ["e"] * len(rows), "alter": alters, "text": bodies, "count": counts})
    for tie in sk.signed_ties(sk.load(replies=table)).to_pylist():
        negative = sum(count for alter, text, count in rows if alter == tie["alter"] and plain(text) <= -0.05)
        assert tie["sign"] == (-1 if 100 * negative > 17 * tie["count"] else 1)


def test_a_huge_text_is_scored_whole():
    """Plain vaderSentiment needs hours for this."""
    assert compound("not good but " + "very nice \U0001f600 " * 20_000 + "awful " * 80_000) == -1
