"""Ties as GraphML, for Gephi."""

import re
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
import pyarrow as pa

from stancekit.corpus.workbooks import RESULT_MARK
from stancekit.store.atomic import writing

MOST_TIES = 2_000_000  # Well past what Gephi opens.
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_KEYS = {"weight": "double", "count": "double", "circle": "int", "sign": "int"}


def write_graphml(ties: pa.Table, path: Path) -> None:
    """A directed graph from ego to alter, whose `weight` is the frequency."""
    ego, alter = (ties[end].combine_chunks() for end in ("ego", "alter"))
    names = [quoteattr(_ILLEGAL.sub(lambda c: f"\\x{ord(c[0]):02x}", name)) for name in ego.dictionary.to_pylist()]
    columns = [ego.indices, alter.indices, *(ties[name] for name in ("frequency", "count", "circle", "sign"))]
    with writing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write(
            f'<?xml version="1.0" encoding="UTF-8"?>\n{RESULT_MARK}\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        )
        file.writelines(
            f'<key id="{key}" for="edge" attr.name="{key}" attr.type="{kind}"/>\n' for key, kind in _KEYS.items()
        )
        file.write('<graph edgedefault="directed">\n')
        file.writelines(f"<node id={names[node]}/>\n" for node in np.union1d(ego.indices, alter.indices))
        file.writelines(
            f'<edge source={names[a]} target={names[b]}><data key="weight">{frequency}</data><data '
            f'key="count">{count}</data>'
            f'<data key="circle">{circle}</data><data key="sign">{sign}</data></edge>\n'
            for a, b, frequency, count, circle, sign in zip(
                *(column.to_numpy().tolist() for column in columns), strict=True
            )
        )
        file.write("</graph>\n</graphml>\n")
