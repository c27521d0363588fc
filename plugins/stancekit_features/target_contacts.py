"""A contact profile per target: each contact counts as far as its text is about that target."""

import numpy as np
import pyarrow as pa
from scipy import sparse, special

import stancekit as sk
from stancekit_features._contacts import nodes

needs = ["posts.user", "posts.text", "contacts", "interactions.text"]

_CONTACTS = """SELECT a.node AS user, b.node AS alter, text, count::DOUBLE AS count
    FROM contacts c JOIN nodes a ON c.user = a.name JOIN nodes b ON c.alter = b.name
    WHERE text IS NOT NULL AND (a.author OR b.author)"""


def _word_evidence(posts: pa.Table) -> sparse.csr_array:
    """Naive Bayes: how much each word speaks for each target. Posts tell their target without any label."""
    _, [target] = sk.number(posts["target"])
    counts = sparse.csr_array(np.eye(target.max() + 1)[target].T) @ sk.ngrams(posts["text"]).sign()
    used = np.unique(counts.indices)
    smoothed = counts[:, used].toarray()
    smoothed += smoothed.mean(0) / 10 + 0.3
    logs = np.log(smoothed / smoothed.sum(1, keepdims=True))
    spread = sparse.csr_array((np.ones(len(used)), (used, np.arange(len(used)))), (counts.shape[1], len(used)))
    return spread @ sparse.csr_array((logs - logs.mean(0)).T)


@sk.hookimpl
def build(corpus: sk.Corpus) -> sk.Vectors:
    everyone, evidence = nodes(corpus), _word_evidence(corpus.posts)
    size, targets = len(everyone), len(corpus.targets)
    weights = [sparse.csr_array((size, size), dtype=np.int64)] * targets
    with corpus.connect(nodes=everyone) as db:
        for batch in db.sql(_CONTACTS).to_arrow_reader(200_000):
            about = special.softmax((sk.ngrams(batch["text"]).sign() @ evidence).toarray() / 2, axis=1) ** 3
            # In whole thousandths, so that the sums do not depend on the order of the rows.
            amounts = np.rint(1000 * about.T * np.asarray(batch["count"])).astype(np.int64)
            ends = np.asarray(batch["user"]), np.asarray(batch["alter"])
            weights = [w + sparse.csr_array((a, ends), (size, size)) for w, a in zip(weights, amounts, strict=True)]
    authors = np.flatnonzero(everyone["author"])
    profiles = sparse.vstack([sparse.hstack([w, w.T], "csr")[authors] for w in weights], "csr")
    rows = np.flatnonzero(np.diff(profiles.indptr))
    users, names = everyone["name"].take(np.tile(authors, targets)[rows]), np.repeat(corpus.targets, len(authors))[rows]
    return sk.Vectors.of_users(users, sk.tfidf(profiles[rows] / 1000), names)
