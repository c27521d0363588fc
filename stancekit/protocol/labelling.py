"""Labelling a corpus's posts from its own labels, with every post also predicted without its author."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stancekit.contract.task import Prediction
from stancekit.corpus.corpus import Corpus
from stancekit.corpus.names import DRAWN
from stancekit.protocol.engine import Question, answer
from stancekit.protocol.folds import FOLDS, fold_of
from stancekit.protocol.pool import Pool
from stancekit.registry.selection import Selection
from stancekit.scores.design import BY_POST, BY_USER, INFORMATIVE, WHOLE_USER, Design
from stancekit.votes.simple import VOTES
from stancekit.votes.stack import Stack


@dataclass(frozen=True, eq=False)
class Labelled:
    """One target. The predictions have a row for each of `rows`."""

    rows: np.ndarray
    design: Design
    full: Prediction  # From all labels.
    held_out: Prediction  # From the labels outside the author's fold.
    weights: dict[str, float]  # The stack's, if there is one.


def design_of(pool: Pool, rows: np.ndarray) -> Design:
    stated = pool.posts[DRAWN].take(rows).to_numpy() if DRAWN in pool.posts.column_names else np.full(len(rows), "")
    drawn = np.select(
        [stated == way for way in (BY_USER, INFORMATIVE, WHOLE_USER)], [BY_USER, INFORMATIVE, WHOLE_USER], BY_POST
    )
    return Design(np.unique(pool.authors[rows], return_inverse=True)[1], pool.labels[rows], drawn, len(pool.classes))


def _questions(pool: Pool, target: str, source_posts: int, seed: int) -> list[Question]:
    """The question with all labels, then one per fold. Without shots no source is used: it might be opposed."""
    here, labelled = pool.on(target), pool.labels >= 0
    rows, shots = np.flatnonzero(here), np.flatnonzero(here & labelled)
    train = np.r_[pool.shuffled(labelled & ~here, "source", seed)[: source_posts if len(shots) else 0], shots]
    questions = [Question(train, rows, target, seed)]
    for fold in range(FOLDS):
        held = rows[fold_of(pool, rows, seed) == fold]
        kept = (fold_of(pool, train, seed) != fold) & pool.unlike(train, held[labelled[held]])
        questions.append(Question(train[kept], held, target, seed))
    return questions


def label_targets(
    corpus: Corpus, pool: Pool, targets: Sequence[str], chosen: Selection, head: str, source_posts: int, seed: int
) -> dict[str, Labelled]:
    """Predictions for every post on some targets, by the last voting group, or by the only feature."""
    asked = {target: _questions(pool, target, source_posts, seed) for target in targets}
    found = answer(chosen.features, corpus, pool, [q for questions in asked.values() for q in questions], head)
    group = next(reversed(chosen.groups.values()), None)
    names = group.members if group else (chosen.features[0].name,)
    results = {}
    for position, (target, (whole, *folds)) in enumerate(asked.items()):
        first, order = position * (FOLDS + 1), np.argsort(np.concatenate([fold.query for fold in folds]))
        full = [found[name][first] for name in names]
        held_out = [Prediction.joined(found[name][first + 1 : first + 1 + FOLDS])[order] for name in names]
        design = design_of(pool, whole.query)
        if group and group.vote == "stack":
            results[target] = Labelled(
                whole.query, design, *_stacked(names, full, held_out, design, fold_of(pool, whole.query, seed))
            )
        else:
            vote = VOTES[group.vote if group else "soft"]
            results[target] = Labelled(whole.query, design, vote(full), vote(held_out), {})
    return results


def _stacked(
    names: Sequence[str], full: list[Prediction], held_out: list[Prediction], design: Design, folds: np.ndarray
) -> tuple[Prediction, Prediction, dict[str, float]]:
    """The stack's weights are cross-validated too, or the accuracy to expect would flatter it."""

    def fitted(rows: np.ndarray) -> Stack:
        return Stack.fit([member[rows] for member in held_out], design.labels[rows], design.authors[rows])

    labelled = design.labels >= 0
    parts = [fitted(labelled & (folds != fold))([m[folds == fold] for m in held_out]) for fold in range(FOLDS)]
    stack = fitted(labelled)
    order = np.argsort(np.argsort(folds, kind="stable"))
    return stack(full), Prediction.joined(parts)[order], dict(zip(names, stack.weights.tolist(), strict=True))
