"""A quick version of `python -m benchmarks.shares`."""

import pytest

from benchmarks.shares import repeated
from benchmarks.studies import STUDIES, by_user, one_sheet, town

WIDER = ("a second month, not sampled", "40% of one side skipped")


@pytest.mark.parametrize("title", STUDIES)
def test_the_intervals_cover_and_are_narrow(title):
    study, kind = STUDIES[title]
    found = repeated(study, *town(**kind), range(8))
    assert found["covers"].mean() >= 0.83
    assert found["width"].mean() < found["alone"].mean()
    if title not in WIDER:
        assert found["width"].mean() < (0.16 if "groups" in title else 0.11)
        assert (found["share"] - found["truth"]).groupby(found["stance"]).mean().abs().max() < 0.025


def test_intervals_allow_for_labelled_posts_that_predict_each_other():
    """Over 1,000 draws in this town, FAVOR's share errs by 0.024. The sample's own errors suggest 0.022."""
    found = repeated(one_sheet, *town(rare_words=True), range(8))
    assert 2 * 1.96 * 0.024 < found.loc[found["stance"] == "FAVOR", "width"].mean() < 0.115


@pytest.mark.parametrize("study", [one_sheet, by_user])
def test_the_promised_accuracy_is_delivered_among_irrelevant_posts(study):
    found = repeated(study, *town(irrelevant=0.3), range(25))
    assert abs((found["promised"] - found["delivered"]).mean()) < 0.03


def test_votes_per_post_are_another_estimand():
    per_author, per_post = (repeated(one_sheet, *town(), range(8), per) for per in ("author", "post"))
    assert abs(per_author["truth"].iloc[0] - per_post["truth"].iloc[0]) > 0.05
    assert per_post["covers"].mean() >= 0.83
