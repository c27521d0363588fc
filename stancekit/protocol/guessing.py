"""Stances without labels: the features that need none guess, and the features of authors carry that to everyone."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np

from stancekit.contract.task import Prediction, Task
from stancekit.corpus.corpus import Corpus
from stancekit.learning.student import Student
from stancekit.protocol.carrying import Carrier
from stancekit.protocol.crossfit import CrossFit, cross_fit
from stancekit.protocol.engine import answer
from stancekit.protocol.lexicon import lexicon_of
from stancekit.protocol.pool import Pool
from stancekit.registry.groups import ZERO_SHOT
from stancekit.registry.selection import Selection
from stancekit.timing import stage

FEW_SHOTS = 50  # From so many labels on, the guesses add nothing to them.
_GUESSES = 2400  # Posts on each target. A weak text model needs as many to tell which camp is which.


def cross_fit_with_prior[Key](
    chosen: Selection,
    corpus: Corpus,
    pool: Pool,
    tasks: Mapping[Key, Task],
    held_out: Mapping[Key, np.ndarray],
    given: Mapping[str, Prediction],
) -> dict[Key, CrossFit]:
    """`cross_fit`, with the members that rest on no shot.

    Those are the `given` predictions of every post of the pool and, if any task has few shots, ZERO_SHOT.
    """
    few = {key: task for key, task in tasks.items() if task.shots.sum() < FEW_SHOTS and chosen.guesses}
    priors = _priors(chosen, corpus, pool, few, held_out, list(given.values())) if few else {}
    fits = cross_fit(chosen, corpus, pool, tasks, held_out)
    for key, task in tasks.items():
        members = dict(given)
        if few:
            members[ZERO_SHOT] = priors.get(key) or Prediction.abstaining(len(pool.labels), task.prior)
        answers, out_of_fold = ({n: p[rows] for n, p in members.items()} for rows in (task.query_rows, held_out[key]))
        fits[key] = fits[key].adding(answers, out_of_fold)
    return fits


def _priors[Key](
    chosen: Selection,
    corpus: Corpus,
    pool: Pool,
    tasks: Mapping[Key, Task],
    held_out: Mapping[Key, np.ndarray],
    given: list[Prediction],
) -> dict[Key, Prediction]:
    """For each task, a prediction with a row for every post of the pool. It rests on no label on the destination."""
    seed = next(task.seed for task in tasks.values())
    # Labels on other targets help where there are no shots. Tasks with shots use them directly, and share one prior.
    names = {key: key if len(task.labels) and not task.shots.any() else task.destination for key, task in tasks.items()}
    unlabelled, guessed = {}, {}
    for target in dict.fromkeys(task.destination for task in tasks.values()):
        guessed[target] = np.sort(guess_order(pool, target)[:_GUESSES])
        asked = [np.r_[task.query_rows, held_out[key]] for key, task in tasks.items() if task.destination == target]
        rows = np.unique(np.concatenate([guessed[target], *asked]))
        unlabelled[target] = pool.task(np.zeros(0, int), rows, target, seed)
    lessons: dict[Hashable, Task] = {}
    for key, task in tasks.items():
        source = slice(0 if task.shots.any() else None)
        rows, labels = task.train_rows[source], task.labels[source]
        lessons[names[key]] = replace(unlabelled[task.destination], train_rows=rows, labels=labels)

    readers = [feature for feature in chosen.features if feature.zero_shot]
    found = answer(readers, chosen.head, corpus, lessons, chosen.readable)
    texts, lexicon = {}, None
    for name, task in lessons.items():
        rows = task.query_rows
        text = Prediction.mean([each[name] for each in found.values()] + [each[rows] for each in given])
        if chosen.readable is not None and not chosen.readable[rows].all():
            unlabelled_rows = pool.labels[rows] < 0  # A labelled post was read for its label, and counts as unread.
            read, lexicon = text.covered & unlabelled_rows, lexicon or lexicon_of(pool, readers)
            with stage("student", items=len(rows), unit="posts"):
                student = Student(pool.posts["text"].take(rows), read, task.destination, lexicon)
                text = text.where(read, student.imitate(text, read))
        texts[name] = text.scattered(rows, len(pool.labels), task.prior)
    carrier = Carrier(replace(chosen, features=[f for f in chosen.features if f.is_of_authors]), corpus, pool)
    priors = carrier.carry(lessons, texts, guessed)
    return {key: priors[name] for key, name in names.items()}


def guess_order(pool: Pool, target: str) -> np.ndarray:
    """A target's posts, in the order in which they are read when nothing tells which matter most."""
    return pool.shuffled(pool.on(target), "guess")
