"""The ego network: active ties, weighted by contact frequency."""

import stancekit as sk
from stancekit_features._ties import TieOptions, tie_graph

needs = ["posts.user", "contacts"]
Options = TieOptions


@sk.hookimpl
def build(corpus: sk.Corpus, options: Options) -> sk.Graph:
    return tie_graph(sk.ties(corpus, options.min_frequency))
