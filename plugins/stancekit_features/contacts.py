"""The contact profile: whom a user contacts, likes and follows, and who does so to them, kind by kind."""

import numpy as np
from scipy import sparse

import stancekit as sk
from stancekit_features._contacts import nodes

needs = ["posts.user", "interactions"]

_PAIRS = """SELECT a.node AS user, b.node AS alter, list_position($kinds, kind) - 1 AS kind, sum(count)::FLOAT AS count
    FROM interactions i JOIN nodes a ON i.user = a.name JOIN nodes b ON i.alter = b.name
    WHERE a.node <> b.node AND (a.author OR b.author) GROUP BY ALL"""


@sk.hookimpl
def build(corpus: sk.Corpus) -> sk.Vectors:
    everyone, kinds = nodes(corpus), sorted(corpus.kinds)
    with corpus.connect(nodes=everyone) as db:
        pairs = db.sql(_PAIRS, params={"kinds": kinds}).to_arrow_table()
    user, alter, kind, count = (column.to_numpy() for column in pairs.columns)
    size, author, blocks = len(everyone), everyone["author"].to_numpy(), []
    for rows, columns in ((user, alter), (alter, user)):
        for position in range(len(kinds)):
            cells = author[rows] & (kind == position)
            blocks.append(sparse.csr_array((count[cells], (rows[cells], columns[cells])), (size, size)))
    profiles = sparse.hstack(blocks, "csr")
    covered = np.flatnonzero(np.diff(profiles.indptr))
    if not len(covered):  # No author is in any row. Keep another user, so that the error can show that id.
        covered = np.flatnonzero(~author)[:1]
    return sk.Vectors.of_users(corpus.users.take(covered), sk.tfidf(profiles[covered]))
