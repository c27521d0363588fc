import pytest

import stancekit as sk
from dumps import comment, lines
from helpers import SMALL
from stancekit.limits import MAX_LINE, MAX_TEXT

DEEP = "[" * 200_000 + "]" * 200_000


@pytest.mark.parametrize("header", ["target,user,text", "user,alter,text"])
def test_a_text_at_the_limit_is_read_and_a_longer_one_refused(files, header):
    assert sk.load(files(a_csv=f"{header}\na,b,{'x' * MAX_TEXT}\n")).hashes
    with pytest.raises(sk.StancekitError, match="1,000,000 characters"):
        sk.load(files(a_csv=f"{header}\na,b,{'x' * (MAX_TEXT + 1)}\n"))


@pytest.mark.parametrize(
    ("name", "start", "end"), [("a_csv", "user,alter\na,", "\n"), ("a_jsonl", '{"user": "a", "alter": "', '"}\n')]
)
def test_an_endless_line_is_refused(files, name, start, end):
    with pytest.raises(sk.StancekitError, match="32 MB"):
        sk.load(files(**{name: start + "x" * (3 * MAX_LINE) + end}))


def test_deep_json_in_a_table_is_just_a_cell(files):
    assert sk.load(files(a_jsonl=f'{{"user": "a", "alter": "b", "extra": {DEEP}}}\n')).kinds == {"contact": 1}


def test_import_names_records_past_a_limit_and_keeps_the_rest(files):
    dump = lines(comment("a", "ann", "t3_x"), comment("b", "bo", "t3_x", "x" * (MAX_TEXT + 1)))
    folder = files(a_jsonl=dump + f'{{"extra": {DEEP}}}\n{"x" * 2 * MAX_LINE}\n' + lines(comment("c", "cy", "t3_x")))
    info = sk.import_files(folder, folder / "out", target="all=")
    [file] = info["files"].values()
    assert file["broken"] == ["line 3: it is nested too deeply", "line 4: it is longer than 32 MB"]
    assert (file["skipped"]["with a text of over 1,000,000 characters"], info["counts"]["posts"]) == (1, {"all": 2})


def test_a_job_too_large_for_memory_says_so_before_it_starts(demo):
    with pytest.raises(sk.StancekitError, match=r"node2vec.*GB of memory"):
        sk.run(demo, features="ego", set={"ego.dimensions": 10**10}, **SMALL)


def test_an_ego_with_very_many_alters():
    import numpy as np
    import pyarrow as pa

    counts = 1 + np.random.default_rng(0).pareto(1, 200_000)
    ties = sk.ties(
        sk.load(contacts=pa.table({"user": ["e"] * len(counts), "alter": np.arange(len(counts)), "count": counts}))
    )
    assert (len(ties), ties["circle"][-1].as_py()) == (200_000, 1)
    assert (np.diff(ties["circle"]) <= 0).all()
