import numpy as np
import pytest

import stancekit as sk
from helpers import PAIR, with_column
from stancekit.protocol.pool import Pool
from stancekit.protocol.splits import make_cells, resolve_pairs

PAIRS = [tuple(PAIR.split(":"))]


def test_shots_are_nested_and_share_one_test_set():
    pool = Pool(sk.demo(authors=900).posts)
    few, many = make_cells(pool, PAIRS, [100, 200], 1000, [1], "author")
    assert (len(few.train), len(many.train), len(few.test)) == (1100, 1200, 800)
    assert set(few.train) < set(many.train)
    assert (few.test == many.test).all()
    assert pool.on("Candidate Green")[many.train].sum() == 200


def test_the_test_set_does_not_depend_on_labels_or_the_source(demo):
    [cell] = make_cells(Pool(demo.posts), PAIRS, [50], 1000, [1], "author")
    labels = ["FAVOR" if row in cell.test or row % 2 else None for row in range(len(demo.posts))]
    [other] = make_cells(Pool(with_column(demo, "stance", labels).posts), [("", PAIRS[0][1])], [50], 0, [1], "author")
    assert (cell.test == other.test).all()
    authors = Pool(demo.posts).authors
    assert len(set(authors[cell.test])) == round(0.4 * len(set(authors[Pool(demo.posts).on(PAIRS[0][1])])))


def test_default_shots_that_do_not_fit_are_left_out_and_asked_ones_refused(demo, caplog):
    pool = Pool(demo.posts)
    assert [cell.shots for cell in make_cells(pool, PAIRS, None, 10, [1], "author")] == [100, 200]
    assert "Left out 300, 400 shots" in caplog.text
    with pytest.raises(sk.StancekitError, match=r"at most 2\d\d shots"):
        make_cells(pool, PAIRS, [400], 10, [1], "author")


def test_pairs(demo):
    colons = with_column(demo, "target", np.where(np.arange(len(demo.posts)) % 2, "Bill: one", "Bill two"))
    assert resolve_pairs(Pool(colons.posts), ["bill: ONE:bill two"]) == [("Bill: one", "Bill two")]
    assert resolve_pairs(Pool(with_column(demo, "target", ["only"] * len(demo.posts)).posts), []) == [("", "only")]
    with pytest.raises(sk.StancekitError, match="Did you mean 'Candidate Blue'"):
        resolve_pairs(Pool(demo.posts), ["Candidate Blu:Candidate Green"])
