"""Every benchmark, on tiny inputs and tiny models.

The commands that they time run in this process, since starting each would take longer than its work. csrgraph and
igraph stand for the graph peers, and random vectors for gensim's. The others need an older Python, so they run only
where `scripts/benchmark` has made their environment.
"""

import logging
import re
import runpy
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest.mock import patch

import numpy as np
import pyarrow.parquet as pq
import pytest

import stancekit as sk
from benchmarks import common, finetuning, node2vec, quality
from benchmarks.__main__ import ROWS
from stancekit.corpus.demo import synthetic_interactions, synthetic_posts

FOLDER = Path(common.__file__).parent
F1 = r"F1 [01]\.\d{3}"
GOOD_F1 = r"F1 (0\.[6-9]|1\.0)\d\d"
BOTH = rf"{F1}, peer [01]\.\d{{3}}"
# For each row's module, the stage, peer and quality of lines that it must print.
LINES = {
    "walks": [("walks, p=1 q=1", "csrgraph|igraph", r"others: \w+ .* s"), ("walks, p=0.5 q=2", "csrgraph", "others: ")],
    "node2vec": [("node2vec, one seed", "csrgraph and gensim", ".*"), ("node2vec, 2 seeds", ".* gensim", BOTH)],
    "circles": [("circles", "scikit-learn", r"same on (?P<egos>\d+) of (?P=egos) egos")],
    "signs": [("signs", "vaderSentiment", r"same on (?P<ties>\d+) of (?P=ties) ties")],
    "head": [("head, 2 cells", "torch loop", BOTH)],
    "encoding": [("RoBERTa, float32", "sentence-transformers, float32", BOTH)],
    "entailment": [(r"nli, \d+ posts", "transformers, .* sorted batches .*", rf"{BOTH}; log odds correlate at .*")],
    "reading": [("predict", "--read all", rf"{GOOD_F1}, against [01]\.\d+; other sheets lose -?0\.\d+")],
    "million": [("predict, 300 posts", "transformers, .*", rf".* GB; {GOOD_F1} on synthetic posts")],
    "pipeline": [("the paper's whole grid", "the fastest at each stage", BOTH)],
}
# For each script, its arguments and a pattern of what it must print.
SCRIPTS = {
    "accuracy": (["tiny"], r"\| `auto` \| [01]\.\d+ / [01]\.\d+ \|(?s:.*)ego-outer - ego-inner: [+-]0\.\d+ \("),
    "auto": (["tiny", "--shots=0,20", "--seeds=1"], r"\| tiny \| 0 \| 0\.\d+ \|.*\n\| tiny \| 20 \| 0\.[6-9]"),
    "contrasts": (["tiny", "--draws=1", "--labels=30", "--features=contacts"], r"\| tiny \| all \| [01]\."),
    "importing": (["dump", "1e-6"], r"^200 comments in "),
    "kills": ([], "SIGKILL: 1 of 1 reruns"),
    "ppi": ([], r"\[0\.00\d+ +0\.00\d+ +0\.00\d+ *\]"),
    "scale": (["scale", "3000"], r"\| 3,000 \| `egonet` \|(?s:.*)\| an ego with 500 alters \| `run` \|"),
    "shares": (["tiny", "--draws=1", "--labels=30", "--features=ngrams", "--only=by post"], r"tiny, by post \| [01]\."),
    "sweep": (
        ["ego"],
        r"`ego`(?s:.*)--threads(?s:.*)--stances(?s:.*)--informative(?s:.*)--group-by(?s:.*)--read 50` \| \d",
    ),
}
TINY = {
    "importing.BATCH": 200,
    "kills.RUN": [
        sys.executable,
        "-m",
        "stancekit",
        "run",
        "--features=propagation",
        "--seeds=1",
        "--shots=20",
        "--out=run",
    ],
    "kills.WARM_UPS": 0,
    "kills.STOPS": {signal.SIGKILL: 1},
    "million.LABELS": 40,
    "million.POSTS": 300,
    "million.SAMPLE": 20,
    "node2vec.PEERS": {"csrgraph": node2vec.PEERS["csrgraph"]},
    "node2vec.SYNTHETIC_NODES": 60,
    "peers.graphs.LEAST_SECONDS": 0,
    "peers.pipeline.GRAPH_PEER": "csrgraph",
    "peers.pipeline.ROUNDS": 1,
    "ppi.DRAWS": 1,
    "quality.SPLITS": 2,
    "reading.FURTHER_DRAWS": [1],
    "reading.LABELS": 40,
    "scale.HUB_ALTERS": 500,
    "sweep.SIZES": {"small": (200, 2000)},
    "sweep.TURNS": ["cold"],
    "walks.PEERS": ("csrgraph", "igraph"),
    "walks.STARTS": (2, 16),
    "walks.SYNTHETIC_NODES": 60,
}


def run_module(name, *arguments):
    with patch.object(sys, "argv", [name, *map(str, arguments)]):
        if main := getattr(import_module(name), "main", None):
            main()
        else:
            runpy.run_path(import_module(name).__file__, run_name="__main__")


def run_here(command, environment=(), **_):
    """What `python -m stancekit ...` or `python PEER.py ...` would do, with its output on stderr."""
    _, first, *words = command
    name = "stancekit.cli" if first == "-m" else f"benchmarks.peers.{Path(first).stem}"
    kept = {key: value for key, value in dict(environment).items() if key != "NUMBA_CACHE_DIR"}  # No fresh compiling.
    with patch.dict("os.environ", kept), patch.object(sys, "stdout", sys.stderr):
        try:
            run_module(name, *words[first == "-m" :])
        except SystemExit as stop:
            if stop.code:
                raise subprocess.CalledProcessError(stop.code, command) from stop
    return 0


def random_skip_gram(walks, size, seed, cores):
    assert {walk[0] for walk in walks} == set(range(size))
    return np.random.default_rng(seed).normal(size=(size, 128)).astype(np.float32)


@pytest.fixture
def tiny(tmp_path, monkeypatch, tiny_model):
    """A corpus in the folder `tiny`, and the tiny model in a folder under each default model's name."""
    import torch

    monkeypatch.chdir(tmp_path)
    Path("tiny").mkdir()
    pq.write_table(synthetic_posts(40, 0), "tiny/posts.parquet")
    pq.write_table(synthetic_interactions(40, 2000, 0), "tiny/interactions.parquet")
    for model in {Path(info.options["model"]) for info in sk.features() if info.options.get("model")}:
        model.parent.mkdir(exist_ok=True)
        model.symlink_to(tiny_model)
    for name, value in TINY.items():
        monkeypatch.setattr(f"benchmarks.{name}", value)
    monkeypatch.setitem(quality.GRID, "seeds", [1])
    monkeypatch.setitem(quality.GRID, "shots", [30])
    monkeypatch.setitem(sys.modules, "gensim", ModuleType("gensim"))
    monkeypatch.setattr("benchmarks.peers.graphs.skip_gram", random_skip_gram)
    monkeypatch.setattr(common, "run_process", run_here)
    monkeypatch.setattr("benchmarks.peers.pipeline.subprocess", SimpleNamespace(run=run_here))
    for module in ("common", "pipeline"):
        monkeypatch.setattr(f"benchmarks.{module}.peers_python", lambda: sys.executable)
    for module in ("peers.pipeline", "scale", "signs"):
        monkeypatch.setattr(f"benchmarks.{module}.ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    log, threads = logging.getLogger("stancekit"), torch.get_num_threads()
    with patch.dict(common.PATHS):
        yield Path("tiny")
    log.handlers, log.propagate, log.level = [], True, logging.NOTSET
    torch.set_num_threads(threads)


def test_no_benchmark_is_left_out():
    sources = {path.stem: path.read_text() for path in FOLDER.glob("[!_]*.py")}
    assert (
        {name for name, text in sources.items() if "def measure(corpora" in text} == {*ROWS} == {*LINES, "finetuning"}
    )
    assert {name for name, text in sources.items() if '"__main__"' in text} == {*SCRIPTS}


@pytest.mark.parametrize("name", LINES)
def test_a_row(name, tiny, capsys, monkeypatch):
    if name == "node2vec":  # It times the first seed apart from the others.
        monkeypatch.setitem(quality.GRID, "seeds", [1, 2])
    run_module("benchmarks.__main__", tiny, "--rows", name)
    printed = capsys.readouterr().out
    assert re.match(r"CPU: .+ Vector instructions: .+\n\n\| stage", printed)
    for stage, peer, words in LINES[name]:
        assert re.search(rf"(?m)^\| {stage} \| tiny \| ({peer}) \|( [\d.,e+-]+ \|){{3}} {words} \|$", printed), printed


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script(name, tiny, capsys):
    arguments, pattern = SCRIPTS[name]
    run_module(f"benchmarks.{name}", *arguments)
    printed = capsys.readouterr().out
    assert re.search(pattern, printed), printed


def test_fine_tuning_beside_the_trainer(tiny):
    row = finetuning.compare("tiny", sk.load(tiny), sk.FinetuneOptions(epochs=1), "Trainer, with its defaults")
    assert re.fullmatch(BOTH, row.quality)


def test_node2vec_gives_gensims_row_beside_a_faster_peers(monkeypatch):
    graph, seconds = common.synthetic_graph(20), {"csrgraph": 3.0, "pecanpy": 2.0, "ensmallen": 1.0}

    def peer(function, graph, peer, seeds, rounds):
        return {"seconds": np.full(len(seeds), seconds[peer]), "vectors": np.ones((len(seeds), len(graph.users), 2))}

    monkeypatch.setattr(node2vec, "run_peer", peer)
    rows = [(row.peer, row.peer_seconds) for row in node2vec.race("tiny", graph, 1, lambda vectors: 0)]
    assert rows == [("ensmallen", 1), ("ensmallen", 5), ("PecanPy and gensim", 2), ("PecanPy and gensim", 10)]


def test_a_failed_row_is_reported_after_the_later_ones(tiny, monkeypatch, capsys):
    monkeypatch.setattr("benchmarks.walks.PEERS", ("missing",))
    with pytest.raises(SystemExit, match=r"failed: walks\.$"):
        run_module("benchmarks.__main__", tiny, "--rows", "walks,signs")
    assert "| signs | tiny |" in capsys.readouterr().out


def test_a_real_process_gets_its_environment_and_is_measured():
    code = "import os; b'x' * int(os.environ['BYTES'])"
    assert common.timed_command("-c", code, BYTES="50000000")[1] > 50e6
    with pytest.raises(subprocess.CalledProcessError):
        common.timed_command("-c", code)


@pytest.mark.skipif(not (common.peers_folder() / "ready").exists(), reason="the peers' environment is not made")
@pytest.mark.parametrize("peer", ["csrgraph", "ensmallen", "pecanpy"])
def test_a_peer_in_its_own_environment(peer):
    graph = common.synthetic_graph(40)
    assert common.run_peer("walks", graph, peer=peer, p=0.5, q=2)["seconds"] > 0
    vectors = common.run_peer("node2vec", graph, peer=peer, seeds=[1], rounds=1)["vectors"]
    assert vectors.shape == (1, len(graph.users), 128)
    assert vectors.std() > 0
