"""The accounts that each author follows."""

import stancekit as sk
from stancekit_features._accounts import account_graph

needs = ["posts.user", "kind.follow"]


@sk.hookimpl
def build(corpus: sk.Corpus) -> sk.Graph:
    return account_graph(corpus, "follow", author="user", account="alter")
