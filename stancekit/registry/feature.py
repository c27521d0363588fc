"""A feature: a plugin's stages, completed by the defaults."""

from collections.abc import Mapping
from typing import Any

from stancekit.contract.options import GraphOptions
from stancekit.corpus.corpus import Corpus
from stancekit.registry.defaults import EmbedByNode2vec, PredictByHead
from stancekit.registry.find import Origin
from stancekit.registry.plugin import Plugin


class Feature(Plugin):
    def __init__(self, origin: Origin, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(origin, settings)
        self.needs: tuple[str, ...] = tuple(getattr(self.module, "needs", ()))
        self.wants: tuple[str, ...] = tuple(getattr(self.module, "wants", ()))
        self.zero_shot = bool(getattr(self.module, "zero_shot", False))
        self.costly = bool(getattr(self.module, "costly", False))
        self.batched = bool(getattr(self.module, "batched", False))
        if not self.has("predict"):
            self._manager.register(PredictByHead())
        if self.takes("predict", "vectors") and not self.has("embed"):
            self._manager.register(EmbedByNode2vec())
            self.default_options = GraphOptions
        for hook in ("embed", "predict"):
            if self.takes(hook, "built") and not self.has("build"):
                wanting = f"{hook} takes built" if self.implements(hook) else "predict takes vectors"
                raise self.faulty(f"{wanting}, which nothing makes. Add a build hook, or drop that parameter.")

    @property
    def uncached(self) -> set[str]:
        """The hooks whose results the core does not keep.

        Batched vectors are many, and quick to make or cached text by text. So are the answers of a costly feature that
        has no vectors, and a failure that has passed must not be kept with them.
        """
        own = {"embed": self.batched, "predict": self.costly and not self.has("embed")}
        return {hook for hook, keeps_its_own in own.items() if keeps_its_own}

    @property
    def is_of_authors(self) -> bool:
        return "posts.user" in self.needs

    def post_columns(self, corpus: Corpus) -> list[str]:
        given = [*self.needs, *(want for want in self.wants if want in corpus.offers)]
        return [name.removeprefix("posts.") for name in given if name.startswith("posts.")]

    def unmet(self, corpus: Corpus) -> list[str]:
        """A feature that has only wants needs one of them."""
        if not self.needs and corpus.offers.isdisjoint(self.wants):
            return list(self.wants[:1])
        return [need for need in self.needs if need not in corpus.offers]
