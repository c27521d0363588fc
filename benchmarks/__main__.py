"""Usage: python -m benchmarks CORPUS... [--rows circles,node2vec]"""

import argparse
from importlib import import_module
from pathlib import Path

import stancekit as sk
from stancekit import runtime

ROWS = ["circles", "node2vec"]

parser = argparse.ArgumentParser(description="Time stancekit beside its peers, and print a Markdown table.")
parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
parser.add_argument("--rows", default=",".join(ROWS), help="default: %(default)s")
arguments = parser.parse_args()

print("| stage | input | peer | peer, s | stancekit, s | ratio | quality |\n|---|---|---|--:|--:|--:|---|")
with runtime.using(cache=False):
    corpora = {path.resolve().name: sk.load(path) for path in arguments.corpora}
    for name in arguments.rows.split(","):
        for row in import_module(f"benchmarks.{name}").measure(corpora):
            print(row, flush=True)
