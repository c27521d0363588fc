"""A costly feature reads only what can change the answer. Its stand-in knows words that a few labels cannot teach."""

import numpy as np
import pytest

import stancekit as sk
from benchmarks.shares import repeated
from benchmarks.studies import COSTLY, Trial, mostly_unread, town
from helpers import SMALL
from stancekit import ids, progress, runtime
from stancekit.store.cache import read_entry

SPY = """
import os
original = [predict]
@sk.hookimpl
def predict(tasks):
    with open(os.environ["READ"], "a") as file:
        file.writelines(post + "\\n" for task in tasks for post in task.query["id"].to_pylist())
    return original[0](tasks)
"""


@pytest.fixture
def trial(files, tmp_path, monkeypatch):
    monkeypatch.setenv("READ", str(tmp_path / "read"))
    model = {
        "features": "ngrams+costly",
        "vote": "stack",
        "plugin": files(costly_py=COSTLY.read_text() + SPY) / "costly.py",
    }
    trial = Trial(*town(rare_words=True), tmp_path, 1, labels=80, model=model)
    trial.give(trial.draw())
    return trial


def outcome(trial, **options):
    """The accuracy, and how many unlabelled posts were read."""
    (trial.folder / "read").write_text("")
    result = sk.predict(trial.corpus, **trial.model | trial.options | options)
    found = result.predictions.to_pandas().merge(trial.truth)
    read = found["id"].isin((trial.folder / "read").read_text().split()).sum()
    assert sum(result.info["read"].values()) == read
    return (found["predicted"] == found["stance"]).mean(), read


def test_a_budget_is_kept_and_the_student_gains_far_more_than_the_posts_read(trial):
    (none, _), (some, read), (everything, all_read) = (outcome(trial, read=n) for n in (0, "500", "all"))
    assert (read, all_read) == (500, len(trial.truth) - 80)
    assert some - none > 2 * read / all_read * (everything - none) > 0.1


def test_reading_stops_where_the_costly_feature_adds_nothing(trial):
    trial.give(trial.truth[["id", "stance"]], "scores")
    assert outcome(trial) == (pytest.approx(1, abs=0.01), 0)


def test_without_labels_a_costly_feature_alone_answers_every_post_within_its_budget(trial):
    accuracy, read = outcome(trial, labels=None, features="costly", classes="favor,against,none", read=400)
    assert (accuracy > 0.65, read) == (True, 400)


def test_shares_cover_and_the_promised_accuracy_holds_when_most_posts_are_unread():
    found = repeated(mostly_unread, *town(rare_words=True), range(24))
    assert found["covers"].mean() >= 0.85
    # The labelled posts would promise more if they counted as read, and less if their words steered the reading.
    assert found["promised"].mean() == pytest.approx(found["delivered"].mean(), abs=0.015)


def test_with_nothing_to_guide_it_the_first_round_reads_even_and_lopsided_targets_alike(trial):
    number = trial.truth.index
    lopsided = (number % 2 == 0) & ((trial.truth["stance"] == "FAVOR") | (number % 8 == 0))
    posts = trial.truth.assign(target=np.where(lopsided, "b", "a"), stance=trial.truth["stance"].where(number % 5 == 0))
    sk.predict(posts, **trial.model | {"features": "costly"}, read=600)
    read = posts.set_index("id").loc[(trial.folder / "read").read_text().split()]
    first = read[read["stance"].isna() & ~read.index.duplicated()][:100]
    assert (first["target"] == "b").mean() == pytest.approx(lopsided.mean(), abs=0.12)


def test_batches_of_posts_give_the_same_predictions(demo, monkeypatch):
    def probabilities():
        with runtime.using(cache=False):
            return sk.run(demo, features="ngrams,conversation", **SMALL).predictions["p_favor"].to_numpy()

    whole = probabilities()
    monkeypatch.setattr(ids, "_BATCH_ROWS", 50)
    np.testing.assert_allclose(probabilities(), whole, atol=1e-5)


def test_long_work_says_how_long_it_will_take_and_then_how_far_it_is(monkeypatch, caplog):
    caplog.set_level("INFO")
    now = [0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    with progress.bar("Reading", 600) as advance:
        for now[0] in range(1, 35):
            advance(1)
    assert caplog.messages == ["Reading: 0% done, and about 10 min to go.", "Reading: 6% done, and about 9 min to go."]


def test_in_rounds_the_time_left_is_that_of_them_all(monkeypatch, caplog):
    caplog.set_level("INFO")
    now = [0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    with progress.in_round(1, 4), progress.bar("Reading", 60) as advance:
        now[0] = 30
        advance(15)
    assert caplog.messages == ["Reading: 31% done, and about 6 min to go."]


WORDS = """
@sk.hookimpl
def embed_words(words):
    return np.eye(3)[[int(word) % 3 for word in words]]
"""


def test_vectors_for_words_let_the_student_answer_for_words_that_were_never_read(trial, files):
    plain, _ = outcome(trial, read=60)
    plugin = files(costly_py=COSTLY.read_text() + SPY + WORDS) / "costly.py"
    assert plain < 0.8 < 0.97 < outcome(trial, read=60, plugin=plugin)[0]


def test_faulty_vectors_for_words_name_the_hook(trial, files):
    plugin = files(costly_py=COSTLY.read_text() + WORDS.replace("in words]", "in words[1:]]")) / "costly.py"
    with pytest.raises(sk.PluginError, match="failed in embed_words: it gave shape"):
        outcome(trial, read=60, plugin=plugin)


def test_a_feature_that_is_not_costly_may_have_a_helper_of_that_name(files):
    source = """
import stancekit as sk
def embed_words(texts):
    return sk.ngrams(texts)
@sk.hookimpl
def embed(posts):
    return embed_words(posts["text"])
"""
    assert sk.check_plugin(files(mine_py=source) / "mine.py").coverage == 1


def test_nli_reads_each_post_once_whatever_the_round(demo, tiny_model, empty_cache):
    posts = demo.posts.to_pandas().query("target == @demo.targets[0]")
    posts = posts.assign(stance=posts["stance"].where(np.arange(len(posts)) < 60))
    result = sk.predict(posts, features="nli", set=f"nli.model={tiny_model}", read=120)
    texts = sum(len(read_entry(index)[0]) for index in empty_cache.rglob("*.index"))
    assert sum(result.info["read"].values()) == 120
    assert texts <= 120 + 2 * 60  # The labelled posts meet both hypotheses.
