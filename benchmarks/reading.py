"""`predict` with 300 labels, against `--read all`, from process start to exit and with an empty cache.

A corpus with authors has the default `--read`, and one without has 5,000.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
from sklearn.metrics import f1_score

import stancekit as sk
from benchmarks.common import Corpora, Row, timed_command

LABELS = 300
FURTHER_DRAWS = range(11, 16)  # Seeds of sheets, on which only F1 is compared.


def write_study(truth: pd.DataFrame, folder: Path, labels: int, **draw: int) -> None:
    """The posts without their labels, and a filled sheet."""
    posts = truth.drop(columns="stance")
    posts.to_parquet(folder / "posts.parquet")
    sheet = sk.sample(posts, labels, **draw).to_pandas().drop(columns="stance")
    sheet.merge(truth[["id", "target", "stance"]]).to_parquet(folder / "sheet.parquet")


def predicted(truth: pd.DataFrame, folder: Path, cache: str, *words: object) -> tuple[float, int, float]:
    """The seconds, the peak memory, and the mean of the targets' macro F1. `cache` names a folder in `folder`."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out/posts.csv")
        command = ["-m", "stancekit", "predict", folder / "posts.parquet", *words, "--labels", folder / "sheet.parquet"]
        seconds, peak = timed_command(*command, "--out", out, STANCEKIT_CACHE=str(folder / cache))
        found = pd.read_csv(out, dtype=str, usecols=["id", "target", "predicted"]).merge(
            truth[["id", "target", "stance"]]
        )
    scores = [f1_score(part["stance"], part["predicted"], average="macro") for _, part in found.groupby("target")]
    return seconds, peak, sum(scores) / len(scores)


def measure(corpora: Corpora) -> Iterator[Row]:
    for name, corpus in corpora.items():
        truth, budget = corpus.posts.to_pandas(), [] if "posts.user" in corpus.offers else ["--read", 5000]
        with tempfile.TemporaryDirectory() as scratch:
            folder, tables = Path(scratch), []
            write_study(truth, folder, LABELS)
            if corpus.kinds:
                tables = [folder / "interactions.parquet"]
                pq.write_table(corpus.sql("FROM interactions"), tables[0])
            seconds, _, f1 = predicted(truth, folder, "some", *tables, *budget)
            all_seconds, _, all_f1 = predicted(truth, folder, "all", *tables, "--read", "all")
            losses = []
            for seed in FURTHER_DRAWS:
                write_study(truth, folder, LABELS, seed=seed)
                some, every = (
                    predicted(truth, folder, "all", *tables, *read)[2] for read in (budget, ["--read", "all"])
                )
                losses.append(f"{every - some:.3f}")
        stage = " ".join(map(str, ["predict", *budget]))
        quality = f"F1 {f1:.3f}, against {all_f1:.3f}; other sheets lose {', '.join(losses)}"
        yield Row(stage, name, "--read all", all_seconds, seconds, quality)
