"""What the rows share: timing, the peers' environment, and graphs."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

import stancekit as sk
from stancekit.corpus.demo import synthetic_interactions
from stancekit.runtime import CORES

PEERS = Path(__file__).parent / "peers"
Corpora = dict[str, sk.Corpus]
PATHS: dict[str, Path] = {}  # Where each corpus lies, for the rows that start a process.


@dataclass(frozen=True)
class Row:
    stage: str
    input: str
    peer: str
    peer_seconds: float
    seconds: float
    quality: str

    def __str__(self) -> str:
        figures = f"{self.peer_seconds:.3g} | {self.seconds:.3g} | {self.peer_seconds / self.seconds:,.1f}"
        return f"| {self.stage} | {self.input} | {self.peer} | {figures} | {self.quality} |"


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def ego_graphs(corpora: Corpora) -> Iterator[tuple[str, sk.Graph]]:
    for name, corpus in corpora.items():
        if "contacts" in corpus.offers:
            ties = sk.ties(corpus)
            yield name, sk.Graph.from_edges(ties["ego"], ties["alter"], ties["frequency"])


def synthetic_graph(users: int) -> sk.Graph:
    """Heavy-tailed, with some 50 edges a node. Even and odd users are two camps."""
    rows = synthetic_interactions(users, 60 * users, seed=0)
    return sk.Graph.from_edges(rows["user"], rows["alter"])


def peers_python() -> Path:
    """The peers get an environment of their own, since PecanPy needs an older NumPy."""
    folder = Path(os.environ.get("STANCEKIT_PEERS", PEERS.parents[1] / ".venv-peers"))
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", "-r", PEERS / "requirements.txt"], check=True, stdout=2)
        (folder / "ready").touch()
    return folder / "bin/python"


def run_peer(function: str, graph: sk.Graph, **settings: Any) -> dict[str, np.ndarray]:
    """Call a function of peers/graphs.py on a graph. It gives `seconds`, and any arrays."""
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(Path(folder, "graph.npz"), sparse.csr_matrix(graph.adjacency), compressed=False)
        command = [peers_python(), PEERS / "graphs.py", function, folder, json.dumps(settings | {"cores": CORES})]
        subprocess.run(command, check=True, stdout=2, cwd=folder)
        return dict(np.load(Path(folder, "result.npz")))


def timed_command(*words: object, python: Path | str = sys.executable, **environment: str) -> tuple[float, int]:
    """The wall time and the peak memory, in bytes, of a Python process. Its output goes to stderr."""
    start = time.perf_counter()
    process = subprocess.Popen([python, *map(str, words)], stdout=2, env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{words} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
