"""The contact profile: whom a user contacts, likes and follows, and who does so to them, kind by kind."""

import numpy as np
from scipy import sparse

import stancekit as sk

needs = ["posts.user", "interactions"]

_PROFILE = """
    WITH sides AS (
        SELECT user AS author, alter AS other, kind, true AS outward, count FROM interactions
        UNION ALL SELECT alter, user, kind, false, count FROM interactions),
    cells AS (
        SELECT author, other, kind, outward, sum(count)::FLOAT AS count FROM sides
        WHERE author <> other AND author IN (SELECT user FROM posts) GROUP BY ALL)
    SELECT author, (dense_rank() OVER (ORDER BY kind, outward, other) - 1)::INT AS place, count FROM cells"""


@sk.hookimpl
def build(corpus: sk.Corpus) -> sk.Vectors:
    cells = corpus.sql(_PROFILE)
    if not len(cells):  # No author is in any row. Keep one user, so that the error can show its id.
        cells = corpus.sql("SELECT min(user) AS author, 0 AS place, 1 AS count FROM interactions")
    users, [rows] = sk.number(cells["author"])
    counts = sparse.csr_array((np.asarray(cells["count"]), (rows, np.asarray(cells["place"]))))
    return sk.Vectors.of_users(users, sk.tfidf(counts))
