"""Machines unlike the one that the tests run on."""

import builtins
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import stancekit as sk
from helpers import SMALL, SMALL_FLAGS
from stancekit import runtime

ROOT = Path(__file__).parents[1]


def test_a_downloaded_model_loads_with_no_request(tiny_model, tmp_path):
    repository, commit = tmp_path / "models--some--model", "a" * 40
    shutil.copytree(tiny_model, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    code = """import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
import stancekit as sk
print(sk.encode(["a vote"], "some/model").shape)"""
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment).strip() == b"(1, 32)"


def test_kernels_run_where_numba_can_write_neither_beside_them_nor_at_home(tmp_path):
    shutil.copytree(ROOT / "stancekit", tmp_path / "stancekit", ignore=shutil.ignore_patterns("__pycache__"))
    # Files in the way of its folders stop even the superuser.
    for blocked in (tmp_path / "stancekit/text/__pycache__", tmp_path / "stancekit/__pycache__", tmp_path / "home"):
        blocked.touch()
    home = {
        "HOME": str(tmp_path / "home"),
        "XDG_CACHE_HOME": str(tmp_path / "home"),
        "STANCEKIT_CACHE": str(tmp_path / "c"),
    }
    command = [
        sys.executable,
        "-c",
        "import stancekit as sk; print(sk.ngrams(['a b']).nnz, *sk.cache_usage().values())",
    ]
    grams, *_, kernels = subprocess.check_output(command, cwd=tmp_path, env=os.environ | home).split()
    assert (grams, int(kernels) > 0) == (b"3", True)


def test_apples_gpu_gets_one_thread():
    with runtime.using(device="mps", jobs=8):
        assert runtime.current().jobs == 1


def test_setup_refuses_an_old_python_before_it_makes_anything(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    old = tmp_path / "old"
    old.write_text(f'#!/bin/sh\nexec {sys.executable} -c "import sys; sys.version_info = (3, 14); $2"\n')
    old.chmod(0o755)
    done = subprocess.run([tmp_path / "scripts/setup"], env=os.environ | {"PYTHON": str(old)}, capture_output=True)
    assert (done.returncode, b"3.15" in done.stderr, (tmp_path / ".venv").exists()) == (2, True, False)


def test_lightgbm_without_openmp_says_what_to_install(demo, monkeypatch, empty_cache):
    def refusing(name, *arguments, real=builtins.__import__, **keywords):
        if name == "lightgbm":
            raise OSError("Library not loaded: @rpath/libomp.dylib")
        return real(name, *arguments, **keywords)

    monkeypatch.setattr(builtins, "__import__", refusing)
    with pytest.raises(sk.StancekitError, match="brew install libomp"):
        sk.run(demo, features="contacts", head="lightgbm", **SMALL)


def test_times_become_text_without_a_database_of_time_zones():
    import pyarrow as pa

    from stancekit.ids import strings

    assert strings(pa.array([0], pa.timestamp("s", "No/Such_Zone"))).to_pylist() == ["1970-01-01 00:00:00"]


def test_a_command_with_a_text_model_ends_on_its_own_words(tiny_model, tmp_path):
    """Where torch is built for CUDA, it loads triton, which reports at exit what was never collected."""
    words = ["run", "--features", "roberta", "--set", f"roberta.model={tiny_model}", *SMALL_FLAGS]
    printed = subprocess.check_output(
        [sys.executable, "-m", "stancekit", *words], cwd=tmp_path, stderr=subprocess.STDOUT
    )
    assert printed.splitlines()[-1].startswith(b"Written to")
