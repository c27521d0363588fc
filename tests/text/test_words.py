import numpy as np
import pyarrow as pa
import pytest

import stancekit as sk
from stancekit.contract.task import Prediction
from stancekit.learning.student import Lexicon, Student
from stancekit.text.words import Vocabulary


def texts(*values):
    return pa.chunked_array([values], pa.string())


def test_words_weigh_by_their_side_of_a_mention_and_stay_in_their_text():
    posts = texts("Far, near #TeamBiden2020! close distant", None, "nothing here", "", "BIDEN wins")
    vocabulary = Vocabulary(posts, 100)
    words = np.array(vocabulary.words.to_pylist())
    every, before, after = (
        [words[np.argsort(-row)[: np.count_nonzero(row)]].tolist() for row in view.toarray()]
        for view in vocabulary.views(posts, "Joe Biden")
    )
    assert [len(row) for row in every] == [5, 0, 2, 0, 2]
    assert before == [["#teambiden2020", "near", "far"], [], [], [], ["biden"]]
    assert after == [["#teambiden2020", "close", "distant"], [], [], [], ["biden", "wins"]]


def imitation(posts, teacher, taught, near):
    vocabulary = Vocabulary(posts, 1000)
    lexicon = Lexicon.of(vocabulary, np.zeros((len(vocabulary.words), 0), np.float32))
    return Student(posts, near, "Ann", lexicon).imitate(Prediction(teacher, np.ones(len(posts), bool)), taught)


def test_the_student_tells_who_is_praised_from_the_order_of_the_same_words():
    rng = np.random.default_rng(0)
    sides = rng.integers(2, size=400)
    fill = [" ".join(map(str, rng.integers(3, size=n))) for n in [1, 9, 1] * 400]
    posts = texts(
        *(
            f"Ann {fill[3 * n]} {('good', 'bad')[side]} {fill[3 * n + 1]} Bob {fill[3 * n + 2]} {('bad', 'good')[side]}"
            for n, side in enumerate(sides)
        )
    )
    rows = np.arange(400)
    found = imitation(posts, 0.1 + 0.8 * np.eye(2)[sides], rows < 200, rows < 300)
    assert (found.probabilities.argmax(1) == sides)[200:].mean() > 0.95


@pytest.mark.parametrize("values", [("", " ", "?!", None), ("\u4e2d" * 99, "a", "b", None)])
def test_the_student_answers_texts_that_have_no_words(values):
    first = np.arange(4) < 2
    found = imitation(texts(*values), np.tile([0.8, 0.2], (4, 1)), first, first)
    np.testing.assert_allclose(found.probabilities, np.tile([0.8, 0.2], (4, 1)), atol=0.01)
    assert found.covered.tolist() == [True, True, True, False]


def test_a_words_vector_is_the_mean_of_its_tokens(tiny_model):
    a, b, both, nothing = sk.word_vectors(["vote", "the", "vote the", ""], tiny_model)
    np.testing.assert_allclose(both, (a + b) / 2, atol=1e-6)
    assert (np.linalg.norm(a), nothing.any()) == (pytest.approx(1), False)
