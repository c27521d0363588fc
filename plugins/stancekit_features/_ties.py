"""What the four ego features share."""

from typing import Annotated, Any

import pyarrow as pa
from msgspec import Meta

import stancekit as sk


class TieOptions(sk.GraphOptions, frozen=True):
    min_frequency: Annotated[float, Meta(ge=0)] = 1.0


def tie_graph(ties: pa.Table, apart: Any = False) -> sk.Graph:
    return sk.Graph.from_edges(ties["ego"], ties["alter"], ties["frequency"], apart=apart)
