"""Usage: python -m benchmarks.scale FOLDER [SIZE...]. Time and peak memory on ever larger synthetic corpora."""

import shutil
import sys
from pathlib import Path

from benchmarks.common import timed_command

if __name__ == "__main__":
    print("| interactions | command | seconds | peak GB |\n|--:|---|--:|--:|")
    for size in map(int, map(float, sys.argv[2:] or ["1e6", "1e7", "1e8"])):
        folder = Path(sys.argv[1], str(size))
        folder.mkdir(parents=True)
        # In a process of its own: a child's peak memory is never below its parent's.
        writer = (
            "import sys, pathlib, stancekit.corpus.demo as d; d.write_synthetic(pathlib.Path(sys.argv[1]), "
            "int(sys.argv[2]))"
        )
        timed_command("-c", writer, folder / "corpus", size)
        for command, *more in (["egonet"], ["run", "--features", "ego,contacts", "--seeds", "24", "--shots", "100"]):
            words = ["-m", "stancekit", command, folder / "corpus", *more, "--out", folder / command]
            seconds, peak = timed_command(*words, STANCEKIT_CACHE=str(folder / f"{command} cache"))
            print(f"| {size:,} | `{command}` | {seconds:.1f} | {peak / 1e9:.2f} |", flush=True)
        shutil.rmtree(folder)
