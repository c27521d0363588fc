import numpy as np
import pyarrow as pa

from stancekit import Prediction
from stancekit.scores.answers import Answers
from stancekit.scores.intervals import summary


def answers(repeats):
    """200 authors, each right or wrong as a whole, with `repeats` posts each."""
    rng = np.random.default_rng(0)
    truth, wrong = np.repeat(rng.integers(2, size=200), repeats), np.repeat(rng.random(200), repeats)
    cell = {"source": "s", "destination": "d", "shots": 1, "seed": 1}
    users = np.repeat(np.arange(200), repeats)
    rows = pa.Table.from_pylist([cell | {"user": str(u), "stance": "AB"[t]} for u, t in zip(users, truth, strict=True)])
    erring = {name: np.eye(2)[truth ^ (wrong < rate)] for name, rate in (("better", 0.2), ("worse", 0.26))}
    return Answers(rows, ("A", "B"), {name: Prediction(p, np.ones(len(p), bool)) for name, p in erring.items()})


def test_the_interval_is_the_binomial_one_of_authors_however_often_they_post():
    for repeats in (1, 20):
        row = summary(answers(repeats)).to_pylist()[0]
        expected = 2 * 1.96 * np.sqrt(row["mean"] * (1 - row["mean"]) / 200)
        assert 0.85 < (row["high"] - row["low"]) / expected < 1.15


def test_a_paired_difference_sees_what_overlapping_intervals_do_not():
    better, worse = summary(answers(1)).to_pylist()
    assert better["low"] < worse["high"]
    assert summary(answers(1), against="worse").to_pylist()[0]["low"] > 0
