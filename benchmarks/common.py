"""What the rows share: timing, the peers' environment, and graphs."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
lazy import torch
lazy from cpuinfo import get_cpu_info
lazy from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

import stancekit as sk
from stancekit.corpus.demo import synthetic_interactions
from stancekit.runtime import CORES

PEERS = Path(__file__).parent / "peers"
Corpora = dict[str, sk.Corpus]
# As LLVM names them. They decide the speed of the kernels and of the text models.
VECTORS = {
    "avx2": "AVX2",
    "avx512f": "AVX-512",
    "avx512vnni": "AVX-512 VNNI",
    "avx512bf16": "AVX-512 BF16",
    "amx-bf16": "AMX BF16",
    "neon": "NEON",
    "sve": "SVE",
}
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


@cache
def processor() -> str:
    features = get_host_cpu_features()
    vectors = ", ".join(name for flag, name in VECTORS.items() if features.get(flag)) or "none of the wide kinds"
    name = get_cpu_info().get("brand_raw", "Unnamed")
    return f"CPU: {name} ({get_host_cpu_name()}), {CORES} cores. Vector instructions: {vectors}."


def peer_precision() -> str:
    """bfloat16 if the CPU has it, and ONEDNN_MAX_CPU_ISA does not hide it."""
    return "bfloat16" if sk.has_bfloat16("cpu") and torch.ops.mkldnn._is_mkldnn_bf16_supported() else "float32"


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


def peers_folder() -> Path:
    """The graph peers' own environment: gensim needs an older Python, and PecanPy an older NumPy."""
    return Path(os.environ.get("STANCEKIT_PEERS", PEERS.parents[1] / ".venv-peers")).absolute()


def peers_python() -> Path:
    folder = peers_folder()
    if not (folder / "ready").exists():
        python = shutil.which(os.environ.get("STANCEKIT_PEERS_PYTHON", "python3.11"))
        if not python:
            raise RuntimeError("The graph peers need Python 3.11 or 3.12. Name one in STANCEKIT_PEERS_PYTHON.")
        subprocess.run([python, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", "-r", PEERS / "requirements.txt"], check=True, stdout=2)
        (folder / "ready").touch()
    return folder / "bin/python"


def run_peer(function: str, graph: sk.Graph, **settings: Any) -> dict[str, np.ndarray]:
    """Call a function of peers/graphs.py on a graph. It gives `seconds`, and any arrays."""
    with tempfile.TemporaryDirectory() as folder:
        sparse.save_npz(Path(folder, "graph.npz"), sparse.csr_matrix(graph.adjacency), compressed=False)
        arguments = json.dumps(settings | {"cores": CORES})
        timed_command(PEERS / "graphs.py", function, folder, arguments, python=peers_python())
        return dict(np.load(Path(folder, "result.npz")))


def timed_command(*words: object, python: Path | str = sys.executable, **environment: str) -> tuple[float, int]:
    """The wall time and the peak memory, in bytes, of a Python process. Its output goes to stderr."""
    return timed(run_process, [*map(str, [python, *words])], environment)


def run_process(command: list[str], environment: dict[str, str]) -> int:
    """The peak memory of a process, in bytes."""
    process = subprocess.Popen(command, stdout=2, env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
