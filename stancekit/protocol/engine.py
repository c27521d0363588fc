"""Running features on tasks: build once, embed once or per seed, predict per seed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stancekit import runtime
from stancekit.contract.task import Prediction, Task
from stancekit.contract.vectors import Vectors
from stancekit.corpus.codebook import Codebook, for_classes
from stancekit.corpus.corpus import Corpus
from stancekit.errors import StancekitError
from stancekit.graph.graph import Graph
from stancekit.ids import batches
from stancekit.progress import bar, counted, log
from stancekit.protocol import stages
from stancekit.protocol.executors import Submit, executor
from stancekit.protocol.stages import Built
from stancekit.registry.feature import Feature
from stancekit.registry.head import Head


def answer[Key](
    features: Sequence[Feature],
    head: Head,
    corpus: Corpus,
    tasks: Mapping[Key, Task],
    readable: np.ndarray | None = None,
) -> dict[str, dict[Key, Prediction]]:
    """Each feature's prediction for each task. The tasks share their posts and classes.

    A costly feature abstains on the posts that are not `readable`.
    """
    first = next(iter(tasks.values()))
    codebook = for_classes(corpus.codebook, corpus.targets, first.classes)
    answers = {
        feature.name: {key: Prediction.abstaining(len(task.query_rows), task.prior) for key, task in tasks.items()}
        for feature in features
    }
    with executor() as submit:
        pieces = []
        for feature in counted("Features built", features):
            built = stages.build(feature, corpus, codebook)
            if isinstance(built.value, Graph):
                _check_overlap(feature, built.value.users, first.posts)
            for asked in _query_parts(feature, tasks, readable):
                part = {key: replace(tasks[key], query_rows=tasks[key].query_rows[rows]) for key, rows in asked.items()}
                for keys, work in _pieces(feature, built, as_seen_by(feature, corpus, part), head, codebook, submit):
                    pieces.append((work, feature.name, {key: asked[key] for key in keys}))

        running = {submit(work): (name, asked) for work, name, asked in pieces}
        unfinished = Counter(name for name, _ in running.values())
        with bar("features", None) as advance:
            for future in as_completed(running):
                name, asked = running.pop(future)
                for (key, rows), found in zip(asked.items(), future.result(), strict=True):
                    whole = answers[name][key]
                    whole.probabilities[rows], whole.covered[rows] = found.probabilities, found.covered
                advance(len(asked))
                unfinished[name] -= 1
                if not unfinished[name]:
                    log.info("Finished %s.", name)
    return answers


def _query_parts[Key](
    feature: Feature, tasks: Mapping[Key, Task], readable: np.ndarray | None
) -> Iterator[dict[Key, np.ndarray]]:
    """The positions in each task's query that a feature is asked about: at once, or a batch of posts at a time."""
    wanted = np.zeros(len(next(iter(tasks.values())).posts), bool)
    for task in tasks.values():
        wanted[task.query_rows] = True
    rows = np.flatnonzero(wanted & readable if feature.costly and readable is not None else wanted)
    for batch in batches(len(rows)) if feature.batched else [slice(None)]:
        inside = np.zeros(len(wanted), bool)
        inside[rows[batch]] = True
        positions = {key: np.flatnonzero(inside[task.query_rows]) for key, task in tasks.items()}
        if asked := {key: found for key, found in positions.items() if len(found)}:
            yield asked


def _pieces[Key](
    feature: Feature, built: Built, tasks: Mapping[Key, Task], head: Head, codebook: Codebook, submit: Submit
) -> Iterator[tuple[list[Key], Callable[[], list[Prediction]]]]:
    """The work for each seed, with the keys of its tasks. Vectors that the seeds share are made first."""
    first, by_seed, vectors = next(iter(tasks.values())), _by_seed(feature, tasks), None
    if len(by_seed) > 1 and not feature.takes("embed", "seed"):
        vectors = submit(partial(_embed, feature, built, first.posts, codebook, first.seed)).result()
        built = built if feature.takes("predict", "built") else replace(built, value=None)
    stages.check_memory(feature, built, min(len(by_seed), runtime.current().jobs))
    for own in by_seed:
        yield list(own), partial(_predict, feature, built, vectors, list(own.values()), head, codebook)


def as_seen_by[Key](feature: Feature, corpus: Corpus, tasks: Mapping[Key, Task]) -> dict[Key, Task]:
    """The tasks with only the posts that they need, and only the columns that the feature may see."""
    posts = next(iter(tasks.values())).posts
    needed = np.zeros(len(posts), bool)
    for task in tasks.values():
        needed[task.train_rows] = needed[task.query_rows] = True
    place = np.cumsum(needed) - 1
    posts = posts.select(corpus.unlabelled(feature.post_columns(corpus)).posts.column_names).combine_chunks()
    posts = posts if needed.all() else posts.filter(needed)
    return {
        key: replace(task, posts=posts, train_rows=place[task.train_rows], query_rows=place[task.query_rows])
        for key, task in tasks.items()
    }


def _by_seed[Key](feature: Feature, tasks: Mapping[Key, Task]) -> list[dict[Key, Task]]:
    """The tasks of each seed, or all together if the feature takes none."""
    seeded = feature.takes("embed", "seed") or feature.takes("predict", "seed")
    by_seed: dict[int, dict[Key, Task]] = defaultdict(dict)
    for key, task in tasks.items():
        by_seed[task.seed if seeded else 0][key] = task
    return list(by_seed.values())


def _embed(feature: Feature, built: Built, posts: pa.Table, codebook: Codebook, seed: int) -> Vectors | None:
    vectors = stages.embed(feature, built, posts, codebook, seed)
    if vectors is not None and not len(vectors.keys):
        log.warning("%s finds nothing to embed in this corpus, and abstains on every post.", feature.name)
    elif vectors is not None and vectors.by == "user":
        _check_overlap(feature, vectors.keys, posts)
    return vectors


def _predict(
    feature: Feature, built: Built, vectors: Vectors | None, tasks: list[Task], head: Head, codebook: Codebook
) -> list[Prediction]:
    """One piece of work. Its arguments are plain values, so any thread or worker can do it."""
    if vectors is None:
        vectors = _embed(feature, built, tasks[0].posts, codebook, tasks[0].seed)
    return stages.predict(feature, built, vectors, tasks, head, codebook)


def _check_overlap(feature: Feature, users: pa.Array, posts: pa.Table) -> None:
    if len(users) and not pc.any(pc.is_in(users, posts["user"])).as_py():
        raise StancekitError(
            f"The feature {feature.name!r} covers no author. The posts have users such as "
            f"{posts['user'][0].as_py()!r}, and the interactions such as {users[0].as_py()!r}. Use the same kind of id "
            "in both tables."
        )
