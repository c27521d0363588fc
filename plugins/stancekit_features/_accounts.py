"""What CT-TN's three graphs share."""

import stancekit as sk


def account_graph(corpus: sk.Corpus, kind: str, author: str, account: str) -> sk.Graph:
    """Join each author to accounts, which are nodes apart from the authors. A like counts each time; a follow once."""
    weight = "1" if kind == "follow" else "sum(count)"
    edges = corpus.sql(
        f"""SELECT {author} AS author, {account} AS account, {weight}::DOUBLE AS weight FROM interactions
            WHERE kind = '{kind}' AND user <> alter AND {author} IN (SELECT user FROM posts) GROUP BY 1, 2"""
    )
    if not len(edges):  # No author is in these rows. Keep one, so that the error can show its id.
        edges = corpus.sql(
            f"""SELECT min({author}) AS author, min({account}) AS account, 1 AS weight FROM interactions
                WHERE kind = '{kind}'"""
        )
    return sk.Graph.from_edges(edges["author"], edges["account"], edges["weight"], apart=True)
