"""The accounts whose posts each author likes."""

import stancekit as sk
from stancekit_features._accounts import account_graph

needs = ["posts.user", "kind.like"]


@sk.hookimpl
def build(corpus: sk.Corpus) -> sk.Graph:
    return account_graph(corpus, "like", author="user", account="alter")
