"""`run`: features scored in the few-shot protocol."""

import json
import platform
import time
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from stancekit import runtime
from stancekit.contract.task import Prediction
from stancekit.corpus.corpus import Corpus
from stancekit.progress import log
from stancekit.protocol.engine import Question, answer
from stancekit.protocol.folds import author_folds
from stancekit.protocol.pool import Pool
from stancekit.protocol.splits import Cell, author_overlap, make_cells, resolve_pairs
from stancekit.registry.selection import Selection
from stancekit.scores.answers import CELL, Answers
from stancekit.store.codec import digest
from stancekit.timing import Span, recording
from stancekit.workflows.runs import BASELINE, Run, check_folder
from stancekit.workflows.settings import CorpusLike, PathLike, Settings, open_corpus, resolve, running, select_features
from stancekit.workflows.vote import with_votes

_LIBRARIES = "stancekit numpy scipy numba duckdb igraph csrgraph lightgbm torch transformers vaderSentiment"
_RESULT_OPTIONS = ("features", "pair", "shots", "source_posts", "seeds", "split", "classes", "head", "vote")


def run(corpus: CorpusLike = None, *, out: PathLike | None = None, **options: Unpack[Settings]) -> Run:
    """Score features in the few-shot protocol; with no corpus, on the synthetic demo.

    `out` is the run folder to write. `{id}` in it stands for a hash of the data and the options.
    """
    settings, started = resolve(options), time.perf_counter()
    with running(settings), recording() as spans:
        data = open_corpus(corpus, settings)
        chosen = select_features(data, settings)
        pool, cells = plan_cells(data, settings)
        info = _describe(data, settings, chosen, pool, cells)
        folder = None if out is None else Path(str(out).replace("{id}", info["id"][:8]))
        if folder:
            check_folder(folder, info["id"])
        if settings["split"] == "post":
            log.warning(
                "Split by post: %.0f%% of test posts have an author who is trained on, so a feature can score "
                "by recognising authors.",
                100 * info["author_overlap"],
            )
        questions = [Question(cell.train, cell.test, cell.destination, cell.seed) for cell in cells]
        folds = [list(author_folds(pool, question)) if chosen.stacks else [] for question in questions]
        asked = [*zip(cells, questions, strict=True)]
        asked += [(cell, fold) for cell, parts in zip(cells, folds, strict=True) for fold in parts]
        found = answer(chosen.features, data, pool, [question for _, question in asked], settings["head"])
        found[BASELINE] = [_commonest(pool, question) for _, question in asked]
    tests, held_out = (_gather(pool, asked, found, part) for part in (slice(len(cells)), slice(len(cells), None)))
    seconds = {"total": time.perf_counter() - started} | _seconds(spans)
    info["seconds"] = {name: round(value, 3) for name, value in seconds.items()}
    result = with_votes(Run(tests, held_out if chosen.stacks else None, info, folder), chosen.groups)
    if folder:
        result.save(folder)
    return result


def plan_cells(corpus: Corpus, settings: Settings) -> tuple[Pool, list[Cell]]:
    pool = Pool(corpus.posts, settings["classes"])
    pool.require_classes()
    pairs = resolve_pairs(pool, settings["pair"])
    return pool, make_cells(
        pool, pairs, settings["shots"], settings["source_posts"], settings["seeds"], settings["split"]
    )


def _commonest(pool: Pool, question: Question) -> Prediction:
    prior, size = question.task(pool).prior, len(question.query)
    return Prediction(np.tile(prior, (size, 1)), np.ones(size, bool))


def _gather(pool: Pool, asked: list[tuple[Cell, Question]], found: dict[str, list[Prediction]], part: slice) -> Answers:
    """Some of the questions, with their answers, as one table. It may have no rows."""
    keys = pa.table({name: [getattr(cell, name) for cell, _ in asked] for name in CELL})
    rows = [question.query for _, question in asked[part]]
    table = keys.take(np.repeat(np.arange(len(asked))[part], [len(query) for query in rows]))
    for name in ("id", "user", "stance"):
        table = table.append_column(name, pool.posts[name].take(np.concatenate([np.zeros(0, int), *rows])))
    nothing = found[BASELINE][0][:0]
    return Answers(
        table, pool.classes, {name: Prediction.joined([nothing, *each[part]]) for name, each in found.items()}
    )


def _describe(
    corpus: Corpus, settings: Settings, chosen: Selection, pool: Pool, cells: Sequence[Cell]
) -> dict[str, Any]:
    resolved: dict[str, Any] = dict(settings) | {
        "pair": list(dict.fromkeys(f"{cell.source}:{cell.destination}" for cell in cells)),
        "shots": sorted({cell.shots for cell in cells}),
        "classes": list(pool.classes),
        "jobs": runtime.current().jobs,
        "device": runtime.current().device,
    }
    described = {
        f.name: {"from": Path(f.origin.provider).name, "options": f.options.as_dict(), "versions": f.options.versions()}
        for f in chosen.features
    }
    versions = {name: metadata.version(name) for name in _LIBRARIES.split()}
    read_as = [corpus.posts[name].to_pylist() for name in ("id", "user", "target", "stance")]
    data = [sorted(corpus.hashes.values()), corpus.interactions_hash, settings["column"], json.dumps(read_as)]
    code = [versions["stancekit"], [feature.code_version for feature in chosen.features]]
    return {
        "id": digest(data, code, described, [resolved[name] for name in _RESULT_OPTIONS]),
        "options": resolved,
        "features": described,
        "groups": {},
        "stack_weights": {},
        "data": {
            "synthetic": corpus.synthetic,
            "sha256": dict(corpus.hashes),
            "posts": len(corpus.posts),
            "interactions": corpus.kinds,
        },
        "author_overlap": author_overlap(pool, cells),
        "versions": versions | {"python": platform.python_version()},
    }


def _seconds(spans: Sequence[Span]) -> dict[str, float]:
    """Time per stage, summed over threads."""
    totals: dict[str, float] = {}
    for span in spans:
        name = " / ".join(span.path)
        totals[name] = totals.get(name, 0) + span.end - span.start
    return totals
