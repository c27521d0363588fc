"""Whatever a result depends on renews it, and the id of its run."""

import subprocess
import sys

import pytest

import stancekit as sk
from helpers import SMALL_FLAGS
from stancekit import hardware


def test_a_file_that_changed_since_loading_is_never_read_under_its_old_hash(files, empty_cache):
    file = files(contacts_csv="user,alter\na,b\n") / "contacts.csv"
    corpus = sk.load(file)
    file.write_text("user,alter\na,c\n")
    with pytest.raises(sk.StancekitError, match="changed since"):
        sk.ties(corpus)
    file.write_text("user,alter\na,b\n")
    assert sk.ties(corpus)["alter"].to_pylist() == ["b"]


def test_files_within_lists_and_folders_are_stamped(tmp_path):
    class Options(sk.Options, frozen=True):
        places: list[str]

    (tmp_path / "inner").mkdir()
    options, seen = Options.parse("idea", {"places": [tmp_path]}), []
    for content in ("a", "bb"):
        (tmp_path / "inner/words.txt").write_text(content)
        seen.append(options.fingerprint)
    assert seen[0] != seen[1]


def test_the_encoders_key_holds_the_precision_that_it_chose(tiny_model, empty_cache, monkeypatch):
    monkeypatch.setattr(hardware, "has_int8", lambda _: False)
    for half, precision in ((True, "bfloat16"), (False, "float32")):
        monkeypatch.setattr(hardware, "has_bfloat16", lambda _, half=half: half)
        assert sk.ModelOptions(tiny_model).versions()["precision"] == precision
        assert (sk.encode(["a vote"], tiny_model) == sk.encode(["a vote"], tiny_model, precision=precision)).all()
    assert len(list(empty_cache.rglob("*.rows"))) == 2


def test_a_plugins_helper_is_part_of_the_run_id(files):
    source = "import aide, numpy as np, stancekit as sk\n@sk.hookimpl\ndef embed(posts): return np.ones(len(posts))\n"
    folder = files(idea_py=source)
    command = [sys.executable, "-m", "stancekit", "run", "--plugin", "idea.py", "--features", "idea", *SMALL_FLAGS]
    counts = []
    for helper in ("N = 1", "N = 1", "N = 22"):
        (folder / "aide.py").write_text(helper)
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        counts.append(len(list((folder / "runs").iterdir())))
    assert counts == [1, 1, 2]


def test_a_changed_importer_reads_a_file_again(files):
    source = """import stancekit as sk
@sk.hookimpl
def recognise(record): return "says" in record
@sk.hookimpl
def read(record): yield sk.Item("1", "ann", text=record["says"].{}())
"""
    folder, texts = files(a_jsonl='{"says": "Tram"}\n'), []
    for method in ("lower", "upper"):
        (folder / "mine.py").write_text(source.format(method))
        sk.import_files(folder / "a.jsonl", folder / "out", target="t=", plugin=folder / "mine.py")
        texts += sk.load(folder / "out").posts["text"].to_pylist()
    assert texts == ["tram", "TRAM"]
