"""Usage: python -m benchmarks.shares CORPUS... It hides a corpus's labels, draws some, and checks `predict`."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

import stancekit as sk
from stancekit.corpus.posts import replace_column
from stancekit.protocol.labelling import design_of
from stancekit.protocol.pool import Pool
from stancekit.scores.shares import author_shares, commonest

LABELS = 300  # For each target.


def keys(table: pa.Table) -> list[tuple[str, str]]:
    return list(zip(table["id"].to_pylist(), table["target"].to_pylist(), strict=True))


def labelled(corpus: sk.Corpus, drawn: dict[tuple[str, str], str]) -> sk.Corpus:
    ways = pa.array([drawn.get(key) for key in keys(corpus.posts)], pa.string())
    stances = pa.compute.if_else(ways.is_valid(), corpus.posts["stance"], None)
    return replace(corpus, posts=replace_column(corpus.posts, "stance", stances).append_column("drawn", ways))


def draw(corpus: sk.Corpus, way: str, seed: int, options: dict) -> sk.Corpus:
    drawn: dict[tuple[str, str], str] = {}
    rounds = [{"by": "post"}, {"informative": True}] if way == "half informative" else [{"by": way}]
    for how in rounds:
        sheet = sk.sample(
            labelled(corpus, drawn), LABELS * len(corpus.targets) // len(rounds), seed=seed, **how, **options
        )
        drawn |= zip(keys(sheet), sheet["drawn"].to_pylist(), strict=True)
    return labelled(corpus, drawn)


def trial(corpus: sk.Corpus, way: str, seed: int, options: dict) -> list[float]:
    """Promised and delivered accuracy; then coverage and width, with the model and from the labels alone."""
    partial, whole = draw(corpus, way, seed, options), Pool(corpus.posts)
    result, pool = sk.predict(partial, seeds=seed, **options), Pool(partial.posts, whole.classes)
    answers = dict(zip(keys(corpus.posts), corpus.posts["stance"].to_pylist(), strict=True))
    delivered = np.mean(
        [
            answers[key] == p
            for key, p in zip(keys(result.predictions), result.predictions["predicted"].to_pylist(), strict=True)
        ]
    )
    promised = np.average(
        result.accuracy["expected_accuracy"].to_numpy(), weights=result.accuracy["unlabelled"].to_numpy()
    )
    truth, alone = [], []
    for rows in (np.flatnonzero(whole.on(target)) for target in whole.targets):
        design = design_of(whole, rows)
        truth += list(commonest(design.counts(design.random)).mean(0))
        alone += [(share.low, share.high) for share in author_shares(design_of(pool, rows), None)]
    figures = [promised, delivered]
    for low, high in ((result.shares["low"].to_numpy(), result.shares["high"].to_numpy()), np.transpose(alone)):
        figures += [np.mean((low <= truth) & (truth <= high)), np.mean(high - low)]
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--features", default="auto")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    settings = {"features": arguments.features, "vote": "stack", "jobs": arguments.jobs}
    print("| corpus | drawn by | promised | delivered | coverage | width | coverage, labels alone | width |")
    for path in arguments.corpora:
        data = sk.load(path)
        for design_name in ("post", "user", "half informative"):
            means = np.mean([trial(data, design_name, 10_000 + seed, settings) for seed in range(arguments.draws)], 0)
            print(f"| {path.name} | {design_name} |", " | ".join(f"{mean:.3f}" for mean in means), "|", flush=True)
