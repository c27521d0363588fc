"""What the features on all contacts, however rare, share."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import stancekit as sk


def nodes(corpus: sk.Corpus) -> pa.Table:
    """Everyone's `name`, their number `node`, and whether they are an `author`. Numbers keep large results small."""
    names = corpus.users
    return pa.table(
        {"name": names, "node": np.arange(len(names), dtype=np.int32), "author": pc.is_in(names, corpus.posts["user"])}
    )


def contact_graph(corpus: sk.Corpus) -> sk.Graph:
    edges = corpus.sql(
        """SELECT a.node AS user, b.node AS alter, ln(1 + sum(count)::DOUBLE)::FLOAT AS weight
           FROM contacts c JOIN nodes a ON c.user = a.name JOIN nodes b ON c.alter = b.name GROUP BY ALL""",
        nodes=nodes(corpus),
    )
    users, alters = (pa.DictionaryArray.from_arrays(end.combine_chunks(), corpus.users) for end in edges.columns[:2])
    return sk.Graph.from_edges(users, alters, edges["weight"])
