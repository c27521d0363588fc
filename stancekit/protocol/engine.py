"""Running features on tasks: build once, embed once or per seed, predict per seed."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stancekit import runtime
from stancekit.contract.task import Prediction, Task
from stancekit.contract.vectors import Vectors
from stancekit.corpus.corpus import Corpus
from stancekit.errors import StancekitError
from stancekit.graph.graph import Graph
from stancekit.progress import bar, log
from stancekit.protocol.executors import executor
from stancekit.protocol.pool import Pool
from stancekit.registry.feature import Feature
from stancekit.store.codec import digest


@dataclass(frozen=True, eq=False)
class Question:
    """A task before any feature sees it. `train` and `query` are rows of the pool."""

    train: np.ndarray
    query: np.ndarray
    destination: str
    seed: int

    def task(self, pool: Pool) -> Task:
        return Task(pool.posts, self.train, pool.labels[self.train], self.query, self.destination, pool.classes)


@dataclass(frozen=True, eq=False)
class _Unit:
    """A feature's work for one seed. It holds plain values, so any thread or worker can do it."""

    feature: Feature
    built: Any
    built_key: str
    vectors: Vectors | None
    tasks: list[Task]
    seed: int
    head: str

    def embedded(self) -> "_Unit":
        posts = self.tasks[0].posts
        vectors = self.feature.embed(self.built, self.built_key, posts, self.seed)
        built = self.built if self.feature.takes("predict", "built") else None
        if vectors is not None and not len(vectors.keys):
            log.warning("%s finds nothing to embed in this corpus, and abstains on every post.", self.feature.name)
        elif vectors is not None and vectors.by == "user":
            _check_overlap(self.feature, vectors.keys, posts)
        return replace(self, built=built, vectors=vectors)

    def answer(self) -> list[Prediction]:
        unit = self if self.vectors is not None else self.embedded()
        return self.feature.predict(unit.built, self.built_key, unit.vectors, self.tasks, self.seed, self.head)


def _check_overlap(feature: Feature, users: pa.Array, posts: pa.Table) -> None:
    if len(users) and not pc.any(pc.is_in(users, posts["user"])).as_py():
        raise StancekitError(
            f"The feature {feature.name!r} covers no author. The posts have users such as "
            f"{posts['user'][0].as_py()!r}, and the interactions such as {users[0].as_py()!r}. Use the same kind of id "
            "in both tables."
        )


def make_tasks(feature: Feature, corpus: Corpus, pool: Pool, questions: Sequence[Question]) -> list[Task]:
    """Questions as a feature may see them: only the posts that they need, and only the training rows' labels."""
    needed = np.unique(np.concatenate([rows for question in questions for rows in (question.train, question.query)]))
    place = np.zeros(len(pool.labels), np.int64)
    place[needed] = np.arange(len(needed))
    posts = pool.posts.select(corpus.unlabelled(feature.post_columns).posts.column_names).take(needed).combine_chunks()
    return [replace(q.task(pool), posts=posts, train_rows=place[q.train], query_rows=place[q.query]) for q in questions]


def answer(
    features: Sequence[Feature], corpus: Corpus, pool: Pool, questions: Sequence[Question], head: str
) -> dict[str, list[Prediction]]:
    """Each feature's prediction for each question."""
    by_seed = defaultdict(list)
    for position, question in enumerate(questions):
        by_seed[question.seed].append(position)
    answers: dict[str, dict[int, Prediction]] = {feature.name: {} for feature in features}
    with executor() as submit, bar("features", len(features) * len(questions)) as advance:
        units = []
        for feature in features:
            tasks = make_tasks(feature, corpus, pool, questions)
            built = feature.build(corpus)
            if isinstance(built, Graph):
                _check_overlap(feature, built.users, tasks[0].posts)
            key = digest(built) if runtime.current().cache else ""
            whole = _Unit(feature, built, key, None, tasks, questions[0].seed, head)
            seeded = feature.takes("embed", "seed")
            whole = whole if seeded else submit(whole.embedded).result()
            feature.check_memory(built, min(len(by_seed), runtime.current().jobs))
            shares = by_seed if seeded or feature.takes("predict", "seed") else {whole.seed: list(range(len(tasks)))}
            units += [
                (replace(whole, tasks=[tasks[i] for i in rows], seed=seed), rows) for seed, rows in shares.items()
            ]
        pending = {submit(unit.answer): (unit.feature.name, rows) for unit, rows in units}
        for future in as_completed(pending):
            name, rows = pending[future]
            answers[name].update(zip(rows, future.result(), strict=True))
            advance(len(rows))
            if len(answers[name]) == len(questions):
                log.info("Finished %s.", name)
    return {name: [found[position] for position in range(len(questions))] for name, found in answers.items()}
