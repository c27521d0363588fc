"""The graph of all contacts, however rare."""

import stancekit as sk


def contact_graph(corpus: sk.Corpus) -> sk.Graph:
    edges = corpus.sql("SELECT user, alter, ln(1 + sum(count)::DOUBLE) AS weight FROM contacts GROUP BY ALL")
    return sk.Graph.from_edges(edges["user"], edges["alter"], edges["weight"])
