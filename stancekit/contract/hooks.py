"""The four kinds of plugin, and their hooks. A hook takes any of the arguments named here."""

from typing import Any

import pluggy

hookspec = pluggy.HookspecMarker("stancekit")(firstresult=True)
hookimpl = pluggy.HookimplMarker("stancekit")


class FeatureHooks:
    """Posts to predictions, in three stages. A feature implements any of them."""

    @hookspec
    def build(self, corpus: Any, codebook: Any, options: Any) -> Any:
        """Read the corpus, whose posts carry no labels. Give a graph, table, array, sparse matrix or a dict of them."""

    @hookspec
    def embed(self, built: Any, posts: Any, codebook: Any, options: Any, seed: int) -> Any:
        """Give `Vectors`, or a matrix with one row per row of `posts`. By default, node2vec on the built graph."""

    @hookspec
    def predict(self, built: Any, vectors: Any, tasks: Any, head: Any, codebook: Any, options: Any, seed: int) -> Any:
        """Give a `Prediction`, or a matrix of probabilities, for each task. By default, the chosen head's."""

    @hookspec
    def embed_words(self, words: Any, options: Any) -> Any:
        """Optional, in a costly feature. Give a matrix with a row for each word, to help the feature's student."""


class HeadHooks:
    """A classifier of any feature's vectors."""

    @hookspec
    def classify(self, matrix: Any, problems: Any, options: Any, seed: int) -> Any:
        """Give a matrix of probabilities for each `Problem`, whose rows are rows of `matrix`."""


class VoteHooks:
    """Several features' predictions to one."""

    @hookspec
    def learn(self, members: Any, labels: Any, authors: Any, options: Any) -> Any:
        """Optional. Learn from each member's out-of-fold `Prediction` of the shots, which may be none."""

    @hookspec
    def combine(self, members: Any, learnt: Any, options: Any) -> Any:
        """Give a matrix of probabilities from each member's `Prediction`, and from what `learn` gave."""


class ImporterHooks:
    """One format of export."""

    @hookspec
    def recognise(self, record: Any) -> Any:
        """Whether a record, as a dict, is of this format."""

    @hookspec
    def read(self, record: Any, state: Any) -> Any:
        """Give a record's `Item`s, and a reason for each thing skipped. `state` is a dict that lasts for one file."""


KINDS: dict[str, type] = {"feature": FeatureHooks, "head": HeadHooks, "vote": VoteHooks, "importer": ImporterHooks}
HOOKS = {kind: [name for name in vars(hooks) if not name.startswith("_")] for kind, hooks in KINDS.items()}
REQUIRED = {"feature": [], "head": ["classify"], "vote": ["combine"], "importer": ["recognise", "read"]}
