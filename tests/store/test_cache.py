import subprocess
import sys

import igraph
import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

import stancekit as sk
from stancekit.store import codec
from stancekit.store.atomic import writing

calls = []


@sk.cached
def doubled(values, times=2):
    calls.append(values)
    return values * times


def test_a_step_runs_once_for_equal_arguments(empty_cache):
    calls.clear()
    assert [doubled(np.arange(3)).tolist(), doubled(np.arange(3), times=2).tolist()] == [[0, 2, 4]] * 2
    assert doubled(np.arange(3), 3).tolist() == [0, 3, 6]
    assert len(calls) == 2


@pytest.mark.parametrize(
    "damage", [lambda data: data[:50], lambda data: b"", lambda data: data[:900] + b"?" + data[901:]]
)
def test_a_damaged_entry_is_rebuilt(empty_cache, damage):
    doubled(np.arange(1000))
    [entry] = empty_cache.rglob("*.npz")
    entry.write_bytes(damage(entry.read_bytes()))
    assert (doubled(np.arange(1000)) == 2 * np.arange(1000)).all()


STEP = "import stancekit as sk, aide\n@sk.cached\ndef f():\n    print('ran')\n    return aide.N\n"


@pytest.mark.parametrize(("statement", "value"), [("lazy import aide", "aide.N"), ("lazy from aide import N", "N")])
def test_a_lazily_imported_helper_is_part_of_a_steps_key(files, statement, value):
    folder, printed = files(step_py=STEP.replace(", aide", f"\n{statement}").replace("aide.N", value)), []
    for helper in ("N = 1", "N = 1", "N = 22"):
        (folder / "aide.py").write_text(helper)
        printed += subprocess.check_output([sys.executable, "-c", "import step; print(step.f())"], cwd=folder).split()
    assert printed == [b"ran", b"1", b"1", b"ran", b"22"]


def test_editing_a_helper_that_a_step_imports_renews_it(files):
    folder = files(step_py=STEP, aide_py="N = 1")

    def call(before=""):
        code = f"import step; {before}print(step.f())"
        return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True).stdout.split()

    assert [call(), call()] == [["ran", "1"], ["1"]]
    (folder / "aide.py").write_text("N = 22")
    assert call() == ["ran", "22"]
    # Edited after it was imported: the old code's result must not be filed under the new code.
    assert call("import pathlib; pathlib.Path('aide.py').write_text('N = 333'); ") == ["ran", "22"]
    assert call() == ["ran", "333"]


@sk.cached_per_text
def lengths(texts, fail_at=None):
    for text in texts:
        if text in calls and fail_at:
            raise OSError
        calls.append(text)
        yield [len(text), 1]


def test_a_costly_function_pays_once_for_each_text_even_after_a_failure(empty_cache):
    calls[:] = ["broken"]
    with pytest.raises(OSError):
        lengths(["a", "bb", "a", "broken"], True)
    assert lengths(["ccc", "bb", "a"], True).tolist() == [[3, 1], [2, 1], [1, 1]]
    assert calls == ["broken", "a", "bb", "ccc"]


def test_plain_values_come_back_whole(tmp_path):
    network = igraph.Graph([(0, 1)], directed=True, vertex_attrs={"name": ["a", "b"]})
    value = {
        "t": pa.table({"a": ["x"]}),
        2: (sparse.eye_array(2).tocsc(), [None, 1.5]),
        "g": network,
        "o": np.array(["a"], object),
    }
    codec.save(value, tmp_path / "entry")
    back = codec.load(tmp_path / "entry")
    assert codec.digest(back) == codec.digest(value)
    assert (back["t"], back[2][0].format, back["g"].vs["name"]) == (value["t"], "csc", ["a", "b"])


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(sk.StancekitError, match="No space"), writing(tmp_path / "a") as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]
