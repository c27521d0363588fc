"""`run`: features scored in the few-shot protocol."""

import platform
import time
from collections.abc import Sequence
from dataclasses import asdict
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
from stancekit.protocol.pool import Pool
from stancekit.protocol.splits import Cell, author_overlap, make_cells, resolve_pairs
from stancekit.registry.feature import Feature
from stancekit.registry.find import Catalogue
from stancekit.registry.selection import check_needs, load_features, parse_groups
from stancekit.scores.answers import CELL, Answers
from stancekit.store.codec import digest
from stancekit.timing import Span, recording
from stancekit.workflows.runs import FORMAT, Run, check_folder
from stancekit.workflows.settings import CorpusLike, PathLike, Settings, open_corpus, resolve
from stancekit.workflows.vote import with_votes

_LIBRARIES = "stancekit numpy scipy numba duckdb igraph csrgraph lightgbm torch transformers vaderSentiment"
_RESULT_OPTIONS = ("features", "pair", "shots", "source_posts", "seeds", "split", "classes", "head", "vote")


def run(corpus: CorpusLike = None, *, out: PathLike | None = None, **options: Unpack[Settings]) -> Run:
    """Score features in the few-shot protocol; with no corpus, on the synthetic demo.

    `out` is the run folder to write. `{id}` in it stands for a hash of the data and the options.
    """
    settings, started = resolve(options), time.perf_counter()
    with runtime.using(jobs=settings["jobs"], device=settings["device"]), recording() as spans:
        names, groups = parse_groups(settings["features"], settings["vote"], settings["text_feature"])
        features = load_features(names, Catalogue(settings["plugin"]), settings["set"], settings["text_feature"])
        data = open_corpus(corpus, settings)
        check_needs(features, data)
        pool, cells = plan_cells(data, settings)
        info = _describe(data, settings, features, pool, cells)
        info["groups"] = {name: asdict(group) for name, group in groups.items()}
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
        found = answer(features, data, pool, questions, settings["head"])
        answers = with_votes(_gather(pool, cells, [cell.test for cell in cells], found), groups)
    seconds = {"total": time.perf_counter() - started} | _seconds(spans)
    result = Run(answers, info | {"seconds": {name: round(value, 3) for name, value in seconds.items()}}, folder)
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


def _gather(
    pool: Pool, cells: Sequence[Cell], rows: Sequence[np.ndarray], found: dict[str, list[Prediction]]
) -> Answers:
    keys = pa.table({name: [getattr(cell, name) for cell in cells] for name in CELL})
    table = keys.take(np.repeat(np.arange(len(cells)), [len(part) for part in rows]))
    for name in ("id", "user", "stance"):
        table = table.append_column(name, pool.posts[name].take(np.concatenate(rows)))
    return Answers(table, pool.classes, {name: Prediction.joined(parts) for name, parts in found.items()})


def _describe(
    corpus: Corpus, settings: Settings, features: Sequence[Feature], pool: Pool, cells: Sequence[Cell]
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
        for f in features
    }
    versions = {name: metadata.version(name) for name in _LIBRARIES.split()}
    data = [sorted(corpus.hashes.values()), corpus.fingerprint]
    code = [versions["stancekit"], [feature.code_version for feature in features]]
    return {
        "format": "stancekit run",
        "format_version": FORMAT,
        "id": digest(data, code, described, [resolved[name] for name in _RESULT_OPTIONS]),
        "options": resolved,
        "features": described,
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
